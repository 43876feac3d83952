# draw.gp loads this for each format. To look at it alone: gnuplot -p speedup.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set title 'Speed-up over the fastest correct baseline, with 95% intervals'
set yrange [9.6:0.4]
set ytics () font ',11'
set lmargin 56.94
set ytics add ('b2b m=81920 k0=576 n0=64 n1=128 act0=relu act1=relu' 1)
set ytics add ('b2b m=81920 k0=576 n0=64 n1=256 act0=relu act1=relu' 2)
set ytics add ('b2b m=81920 k0=64 n0=256 n1=6...act0=relu beta1=1 bias1=vector' 3)
set ytics add ('b2b m=262144 k0=128 n0=128 n1...bias0=vector act0=relu beta1=1' 4)
set ytics add ('b2b m=65536 k0=96 n0=384 n1=96 beta0=1 bias0=vector act0=gelu' 5)
set ytics add ('b2b m=512 k0=64 n0=512 n1=64 batch=96' 6)
set ytics add ('b2b m=10 k0=576 n0=64 n1=128 act0=relu' 7)
set ytics add ('b2b m=10 k0=768 n0=256 n1=128 act0=relu' 8)
set ytics add ('b2b m=1 k0=64 n0=256 n1=128 beta0=1 act0=relu beta1=1' 9)
set xlabel 'speed-up; below 1 is a loss'
set arrow from 1, graph 0 to 1, graph 1 nohead dt 2 lc rgb 'black'
set xrange [0.203508:2.61409]
set logscale x
set xtics ()
set xtics add ('0.3' 0.3)
set xtics add ('0.5' 0.5)
set xtics add ('0.7' 0.7)
set xtics add ('1' 1)
set xtics add ('1.5' 1.5)
set xtics add ('2' 2)
set xtics add ('3' 3)
set xtics add ('5' 5)
set xtics add ('7' 7)
set ylabel ''
plot 'speedup.dat' index 0 using 1:2:($3-$1):($4-$2) with vectors nohead lc rgb '#0072b2' title '', \
     'speedup.dat' index 1 using 1:2:($3-$1):($4-$2) with vectors nohead lc rgb '#009e73' title '', \
     'speedup.dat' index 2 using 1:2:($3-$1):($4-$2) with vectors nohead lc rgb '#56b4e9' title '', \
     'speedup.dat' index 3 using 1:2:($3-$1):($4-$2) with vectors nohead lc rgb '#cc79a7' title '', \
     'speedup.dat' index 4 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'sm90', \
     'speedup.dat' index 5 using 1:2:4 with labels hypertext point lc rgb '#009e73' pt 9 ps 1.1 title 'sm80', \
     'speedup.dat' index 6 using 1:2:4 with labels hypertext point lc rgb '#56b4e9' pt 13 ps 1.1 title 'sm75', \
     'speedup.dat' index 7 using 1:2:4 with labels hypertext point lc rgb '#cc79a7' pt 11 ps 1.1 title 'unfused'
unset arrow
unset label
