# draw.gp loads this for each format. To look at it alone: gnuplot -p roofline.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set title 'Roofline: NVIDIA H200, cold'
set arrow from 187.966, 880.508 to 514.189, 880.508 nohead lw 1.5 lc rgb '#333333'
set label 'wgmma 881' at graph 1.01, graph 0.955
set arrow from 136.822, 640.929 to 514.189, 640.929 nohead lw 1.5 lc rgb '#333333'
set label 'mma.m16n8k16 641' at graph 1.01, graph 0.915
set arrow from 100.468, 470.634 to 514.189, 470.634 nohead lw 1.5 lc rgb '#333333'
set label 'mma.m16n8k8 471' at graph 1.01, graph 0.875
set arrow from 13.9904, 65.5368 to 514.189, 65.5368 nohead lw 1.5 lc rgb '#333333'
set label 'ffma 66' at graph 1.01, graph 0.752
set rmargin 24
set arrow from 0.733835, 3.43758 to 187.966, 880.508 nohead lw 1.5 lc rgb '#333333'
set label 'DRAM 4684 GB/s' at 26.9842, 126.405 right offset -1, 0.6
set xlabel 'FLOPs per byte that the problem must move'
set xrange [0.733835:514.189]
set logscale x
set xtics ()
set xtics add ('1' 1)
set xtics add ('2' 2)
set xtics add ('5' 5)
set xtics add ('10' 10)
set xtics add ('20' 20)
set xtics add ('50' 50)
set xtics add ('100' 100)
set xtics add ('200' 200)
set xtics add ('500' 500)
set ylabel 'TFLOP/s'
set yrange [0.00424478:1577.31]
set logscale y
set ytics ()
set ytics add ('0.01' 0.01)
set ytics add ('0.1' 0.1)
set ytics add ('1' 1)
set ytics add ('10' 10)
set ytics add ('100' 100)
set ytics add ('1000' 1000)
plot 'roofline.dat' index 0 using 1:2:4 with labels hypertext point lc rgb '#d55e00' pt 4 ps 1.65 title 'cublaslt', \
     'roofline.dat' index 1 using 1:2:4 with labels hypertext point lc rgb '#cc79a7' pt 11 ps 1.1 title 'unfused', \
     'roofline.dat' index 2 using 1:2:4 with labels hypertext point lc rgb '#56b4e9' pt 13 ps 1.1 title 'sm75', \
     'roofline.dat' index 3 using 1:2:4 with labels hypertext point lc rgb '#009e73' pt 9 ps 1.1 title 'sm80', \
     'roofline.dat' index 4 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'sm90'
unset arrow
unset label
