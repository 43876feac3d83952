# draw.gp loads this for each format. To look at it alone: gnuplot -p speedup.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set title 'Speed-up over the fastest correct baseline, with 95% intervals'
set xrange [0.5:11.5]
set grid noxtics
set xtics () scale 0 rotate by 30 right
set xtics add ('b2b' 11)
set arrow from 11.5, graph 0 to 11.5, graph 1 nohead lc rgb '#bbbbbb'
set xtics add ('batched' 6)
set arrow from 6.5, graph 0 to 6.5, graph 1 nohead lc rgb '#bbbbbb'
set xtics add ('bert' 5)
set arrow from 5.5, graph 0 to 5.5, graph 1 nohead lc rgb '#bbbbbb'
set xtics add ('conv' 10)
set arrow from 10.5, graph 0 to 10.5, graph 1 nohead lc rgb '#bbbbbb'
set xtics add ('layout' 3)
set arrow from 3.5, graph 0 to 3.5, graph 1 nohead lc rgb '#bbbbbb'
set xtics add ('ragged' 8)
set arrow from 8.5, graph 0 to 8.5, graph 1 nohead lc rgb '#bbbbbb'
set xtics add ('skinny' 7)
set arrow from 7.5, graph 0 to 7.5, graph 1 nohead lc rgb '#bbbbbb'
set xtics add ('small' 1)
set arrow from 1.5, graph 0 to 1.5, graph 1 nohead lc rgb '#bbbbbb'
set xtics add ('splitk' 9)
set arrow from 9.5, graph 0 to 9.5, graph 1 nohead lc rgb '#bbbbbb'
set xtics add ('square' 2)
set arrow from 2.5, graph 0 to 2.5, graph 1 nohead lc rgb '#bbbbbb'
set xtics add ('waves' 4)
set arrow from 4.5, graph 0 to 4.5, graph 1 nohead lc rgb '#bbbbbb'
set xlabel 'cases, sorted within each tag'
set ylabel 'speed-up; below 1 is a loss'
set arrow from graph 0, first 1 to graph 1, first 1 nohead dt 2 lc rgb 'black'
set yrange [0.242982:3.93144]
set logscale y
set ytics ()
set ytics add ('0.3' 0.3)
set ytics add ('0.5' 0.5)
set ytics add ('0.7' 0.7)
set ytics add ('1' 1)
set ytics add ('1.5' 1.5)
set ytics add ('2' 2)
set ytics add ('3' 3)
set ytics add ('5' 5)
set ytics add ('7' 7)
plot 'speedup.dat' index 0 using 1:2:($3-$1):($4-$2) with vectors nohead lc rgb '#0072b2' title '', \
     'speedup.dat' index 1 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'sm80'
unset arrow
unset label
