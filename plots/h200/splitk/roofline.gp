# draw.gp loads this for each format. To look at it alone: gnuplot -p roofline.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set title 'Roofline: NVIDIA H200, cold'
set arrow from 196.746, 921.77 to 1222.62, 921.77 nohead lw 1.5 lc rgb '#333333'
set label 'wgmma 922' at graph 1.01, graph 0.955
set arrow from 136.448, 639.268 to 1222.62, 639.268 nohead lw 1.5 lc rgb '#333333'
set label 'mma.m16n8k16 639' at graph 1.01, graph 0.915
set arrow from 102.369, 479.604 to 1222.62, 479.604 nohead lw 1.5 lc rgb '#333333'
set label 'mma.m16n8k8 480' at graph 1.01, graph 0.875
set rmargin 24
set arrow from 17.5927, 82.4231 to 196.746, 921.77 nohead lw 1.5 lc rgb '#333333'
set label 'DRAM 4685 GB/s' at 84.5096, 395.933 right offset -1, 0.6
set xlabel 'FLOPs per byte that the problem must move'
set xrange [17.5927:1222.62]
set logscale x
set xtics ()
set xtics add ('20' 20)
set xtics add ('30' 30)
set xtics add ('50' 50)
set xtics add ('70' 70)
set xtics add ('100' 100)
set xtics add ('150' 150)
set xtics add ('200' 200)
set xtics add ('300' 300)
set xtics add ('500' 500)
set xtics add ('700' 700)
set xtics add ('1000' 1000)
set xtics add ('1500' 1500)
set xtics add ('2000' 2000)
set xtics add ('3000' 3000)
set xtics add ('5000' 5000)
set xtics add ('7000' 7000)
set ylabel 'TFLOP/s'
set yrange [0.0685447:1449.52]
set logscale y
set ytics ()
set ytics add ('0.1' 0.1)
set ytics add ('1' 1)
set ytics add ('10' 10)
set ytics add ('100' 100)
set ytics add ('1000' 1000)
plot 'roofline.dat' index 0 using 1:2:4 with labels hypertext point lc rgb '#d55e00' pt 4 ps 0.9 title 'fastest baseline', \
     'roofline.dat' index 1 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 0.6 title 'best of ours'
unset arrow
unset label
