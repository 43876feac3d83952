# draw.gp loads this for each format. To look at it alone: gnuplot -p split-gemm-3.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set multiplot title 'sm90 on gemm m=64 n=64 k=4096' \
    layout 1,3
set bmargin 8
set key below maxrows 4 vertical height 0 font ',10'
set xlabel 'splits'
set xrange [0.840896:38.0546]
set logscale x
set xtics ()
set xtics add ('1' 1)
set xtics add ('2' 2)
set xtics add ('4' 4)
set xtics add ('8' 8)
set xtics add ('16' 16)
set xtics add ('32' 32)
set ylabel 'time, us'
set yrange [5.81769:15.3503]
unset logscale y
set ytics autofreq
set format y '%g'
plot 'split-gemm-3.dat' index 0 using 1:2 with lines lc rgb '#0072b2' title '', \
     'split-gemm-3.dat' index 1 using 1:2 with lines lc rgb '#009e73' title '', \
     'split-gemm-3.dat' index 2 using 1:2 with lines lc rgb '#cc79a7' title '', \
     'split-gemm-3.dat' index 3 using 1:2 with lines lc rgb '#332288' title '', \
     'split-gemm-3.dat' index 4 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'parallel', \
     'split-gemm-3.dat' index 5 using 1:2:4 with labels hypertext point lc rgb '#009e73' pt 9 ps 1.1 title 'serial', \
     'split-gemm-3.dat' index 6 using 1:2:4 with labels hypertext point lc rgb '#cc79a7' pt 11 ps 1.1 title 'stream', \
     'split-gemm-3.dat' index 7 using 1:2:4 with labels hypertext point lc rgb '#332288' pt 5 ps 1.1 title 'unsplit', \
     'split-gemm-3.dat' index 8 using 1:2 with lines dt 2 lw 1.5 lc rgb '#d55e00' title 'cublas'
unset arrow
unset label
set xlabel 'splits'
set xrange [0.840896:38.0546]
set logscale x
set xtics ()
set xtics add ('1' 1)
set xtics add ('2' 2)
set xtics add ('4' 4)
set xtics add ('8' 8)
set xtics add ('16' 16)
set xtics add ('32' 32)
set ylabel 'relative L2 error'
set yrange [-8.09726e-06:0.000222675]
unset logscale y
set ytics autofreq
set format y '%g'
plot 'split-gemm-3.dat' index 9 using 1:2 with lines lc rgb '#0072b2' title '', \
     'split-gemm-3.dat' index 10 using 1:2 with lines lc rgb '#009e73' title '', \
     'split-gemm-3.dat' index 11 using 1:2 with lines lc rgb '#cc79a7' title '', \
     'split-gemm-3.dat' index 12 using 1:2 with lines lc rgb '#332288' title '', \
     'split-gemm-3.dat' index 13 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'parallel', \
     'split-gemm-3.dat' index 14 using 1:2:4 with labels hypertext point lc rgb '#009e73' pt 9 ps 1.1 title 'serial', \
     'split-gemm-3.dat' index 15 using 1:2:4 with labels hypertext point lc rgb '#cc79a7' pt 11 ps 1.1 title 'stream', \
     'split-gemm-3.dat' index 16 using 1:2:4 with labels hypertext point lc rgb '#332288' pt 5 ps 1.1 title 'unsplit', \
     'split-gemm-3.dat' index 17 using 1:2 with lines dt 2 lw 1.5 lc rgb '#d55e00' title 'cublas'
unset arrow
unset label
set xlabel 'splits'
set xrange [0.840896:38.0546]
set logscale x
set xtics ()
set xtics add ('1' 1)
set xtics add ('2' 2)
set xtics add ('4' 4)
set xtics add ('8' 8)
set xtics add ('16' 16)
set xtics add ('32' 32)
set ylabel 'workspace, MiB'
set yrange [-1.81019:49.7803]
unset logscale y
set ytics autofreq
set format y '%g'
plot 'split-gemm-3.dat' index 18 using 1:2 with lines lc rgb '#0072b2' title '', \
     'split-gemm-3.dat' index 19 using 1:2 with lines lc rgb '#009e73' title '', \
     'split-gemm-3.dat' index 20 using 1:2 with lines lc rgb '#cc79a7' title '', \
     'split-gemm-3.dat' index 21 using 1:2 with lines lc rgb '#332288' title '', \
     'split-gemm-3.dat' index 22 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'parallel', \
     'split-gemm-3.dat' index 23 using 1:2:4 with labels hypertext point lc rgb '#009e73' pt 9 ps 1.1 title 'serial', \
     'split-gemm-3.dat' index 24 using 1:2:4 with labels hypertext point lc rgb '#cc79a7' pt 11 ps 1.1 title 'stream', \
     'split-gemm-3.dat' index 25 using 1:2:4 with labels hypertext point lc rgb '#332288' pt 5 ps 1.1 title 'unsplit', \
     'split-gemm-3.dat' index 26 using 1:2 with lines dt 2 lw 1.5 lc rgb '#d55e00' title 'cublas'
unset arrow
unset label
unset multiplot
