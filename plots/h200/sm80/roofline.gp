# draw.gp loads this for each format. To look at it alone: gnuplot -p roofline.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set title 'Roofline: NVIDIA H200, cold'
set arrow from 197.695, 925.441 to 4055.95, 925.441 nohead lw 1.5 lc rgb '#333333'
set label 'wgmma 925' at graph 1.01, graph 0.955
set arrow from 136.429, 638.642 to 4055.95, 638.642 nohead lw 1.5 lc rgb '#333333'
set label 'mma.m16n8k16 639' at graph 1.01, graph 0.915
set rmargin 24
set arrow from 0.672921, 3.15004 to 197.695, 925.441 nohead lw 1.5 lc rgb '#333333'
set label 'DRAM 4681 GB/s' at 27.0511, 126.63 right offset -1, 0.6
set xlabel 'FLOPs per byte that the problem must move'
set xrange [0.672921:4055.95]
set logscale x
set xtics ()
set xtics add ('1' 1)
set xtics add ('10' 10)
set xtics add ('100' 100)
set xtics add ('1000' 1000)
set ylabel 'TFLOP/s'
set yrange [0.132622:1410.53]
set logscale y
set ytics ()
set ytics add ('1' 1)
set ytics add ('10' 10)
set ytics add ('100' 100)
set ytics add ('1000' 1000)
plot 'roofline.dat' index 0 using 1:2:4 with labels hypertext point lc rgb '#d55e00' pt 4 ps 1.65 title 'fastest baseline', \
     'roofline.dat' index 1 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'sm80'
unset arrow
unset label
