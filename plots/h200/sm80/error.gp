# draw.gp loads this for each format. To look at it alone: gnuplot -p error.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set multiplot title 'Error against the fp64 reference' \
    layout 1,2
set bmargin 8
set key below maxrows 4 vertical height 0 font ',10'
set xlabel 'K, the length of the sum'
set xrange [44.3009:144975]
set logscale x
set xtics ()
set xtics add ('64' 64)
set xtics add ('256' 256)
set xtics add ('1024' 1024)
set xtics add ('4096' 4096)
set xtics add ('16384' 16384)
set xtics add ('65536' 65536)
set ylabel 'relative L2 error'
set yrange [0.000182419:0.00265731]
set logscale y
set ytics ()
set ytics add ('0.0002' 0.0002)
set ytics add ('0.0003' 0.0003)
set ytics add ('0.0005' 0.0005)
set ytics add ('0.0007' 0.0007)
set ytics add ('0.001' 0.001)
set ytics add ('0.0015' 0.0015)
set ytics add ('0.002' 0.002)
set ytics add ('0.003' 0.003)
set ytics add ('0.005' 0.005)
set ytics add ('0.007' 0.007)
plot 'error.dat' index 0 using 1:2:4 with labels hypertext point lc rgb '#aa4499' pt 12 ps 0.9 title 'cublas', \
     'error.dat' index 1 using 1:2:4 with labels hypertext point lc rgb '#e69f00' pt 8 ps 0.9 title 'cublaslt', \
     'error.dat' index 2 using 1:2:4 with labels hypertext point lc rgb '#444444' pt 6 ps 0.9 title 'cudnn', \
     'error.dat' index 3 using 1:2:4 with labels hypertext point lc rgb '#d55e00' pt 4 ps 0.9 title 'im2col', \
     'error.dat' index 4 using 1:2:4 with labels hypertext point lc rgb '#cc79a7' pt 11 ps 0.6 title 'unfused', \
     'error.dat' index 5 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 0.6 title 'sm80'
unset arrow
unset label
set xlabel 'K, the length of the sum'
set xrange [44.3009:144975]
set logscale x
set xtics ()
set xtics add ('64' 64)
set xtics add ('256' 256)
set xtics add ('1024' 1024)
set xtics add ('4096' 4096)
set xtics add ('16384' 16384)
set xtics add ('65536' 65536)
set ylabel 'error score; above 1 fails'
set arrow from graph 0, first 1 to graph 1, first 1 nohead dt 2 lc rgb 'black'
set yrange [3.95233e-06:1.80839]
set logscale y
set ytics ()
set ytics add ('1e-05' 1e-05)
set ytics add ('0.0001' 0.0001)
set ytics add ('0.001' 0.001)
set ytics add ('0.01' 0.01)
set ytics add ('0.1' 0.1)
set ytics add ('1' 1)
plot 'error.dat' index 6 using 1:2:4 with labels hypertext point lc rgb '#aa4499' pt 12 ps 0.9 title 'cublas', \
     'error.dat' index 7 using 1:2:4 with labels hypertext point lc rgb '#e69f00' pt 8 ps 0.9 title 'cublaslt', \
     'error.dat' index 8 using 1:2:4 with labels hypertext point lc rgb '#444444' pt 6 ps 0.9 title 'cudnn', \
     'error.dat' index 9 using 1:2:4 with labels hypertext point lc rgb '#d55e00' pt 4 ps 0.9 title 'im2col', \
     'error.dat' index 10 using 1:2:4 with labels hypertext point lc rgb '#cc79a7' pt 11 ps 0.6 title 'unfused', \
     'error.dat' index 11 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 0.6 title 'sm80'
unset arrow
unset label
unset multiplot
