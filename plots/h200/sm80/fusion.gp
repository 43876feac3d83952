# draw.gp loads this for each format. To look at it alone: gnuplot -p fusion.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set title 'Whether fusing pays, with 95% intervals'
set xlabel 'n0, the width of the intermediate'
set xrange [59.7141:274.374]
set logscale x
set xtics ()
set xtics add ('64' 64)
set xtics add ('128' 128)
set xtics add ('256' 256)
set ylabel 'unfused time over fused; above 1 pays'
set arrow from graph 0, first 1 to graph 1, first 1 nohead dt 2 lc rgb 'black'
set yrange [0.969419:1.91979]
unset logscale y
set ytics autofreq
set format y '%g'
plot 'fusion.dat' index 0 using 1:2:($3-$1):($4-$2) with vectors nohead lc rgb '#444444' title '', \
     'fusion.dat' index 1 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'b2b', \
     'fusion.dat' index 2 using 1:2:4 with labels hypertext point lc rgb '#009e73' pt 9 ps 1.1 title 'small'
unset arrow
unset label
