# draw.gp loads this for each format. To look at it alone: gnuplot -p roofline.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set title 'Roofline: NVIDIA H200, cold'
set arrow from 197.276, 924.12 to 4055.95, 924.12 nohead lw 1.5 lc rgb '#333333'
set label 'wgmma 924' at graph 1.01, graph 0.955
set arrow from 137.037, 641.936 to 4055.95, 641.936 nohead lw 1.5 lc rgb '#333333'
set label 'mma.m16n8k16 642' at graph 1.01, graph 0.899
set arrow from 100.468, 470.634 to 4055.95, 470.634 nohead lw 1.5 lc rgb '#333333'
set label 'mma.m16n8k8 471' at graph 1.01, graph 0.852
set arrow from 13.9904, 65.5368 to 4055.95, 65.5368 nohead lw 1.5 lc rgb '#333333'
set label 'ffma 66' at graph 1.01, graph 0.551
set rmargin 24
set arrow from 0.672921, 3.15224 to 197.276, 924.12 nohead lw 1.5 lc rgb '#333333'
set label 'DRAM 4684 GB/s' at 27.0138, 126.544 right offset -1, 0.6
set xlabel 'FLOPs per byte that the problem must move'
set xrange [0.672921:4055.95]
set logscale x
set xtics ()
set xtics add ('1' 1)
set xtics add ('10' 10)
set xtics add ('100' 100)
set xtics add ('1000' 1000)
set ylabel 'TFLOP/s'
set yrange [1.76056:1245.25]
set logscale y
set ytics ()
set ytics add ('2' 2)
set ytics add ('5' 5)
set ytics add ('10' 10)
set ytics add ('20' 20)
set ytics add ('50' 50)
set ytics add ('100' 100)
set ytics add ('200' 200)
set ytics add ('500' 500)
set ytics add ('1000' 1000)
set ytics add ('2000' 2000)
set ytics add ('5000' 5000)
plot 'roofline.dat' index 0 using 1:2:4 with labels hypertext point lc rgb '#d55e00' pt 4 ps 1.65 title 'fastest baseline', \
     'roofline.dat' index 1 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'best of ours'
unset arrow
unset label
