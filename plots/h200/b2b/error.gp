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
set xrange [57.68:568.1]
set logscale x
set xtics ()
set xtics add ('64' 64)
set xtics add ('128' 128)
set xtics add ('256' 256)
set xtics add ('512' 512)
set ylabel 'relative L2 error'
set yrange [6.68609e-05:0.000668609]
set logscale y
set ytics ()
set ytics add ('7e-05' 7e-05)
set ytics add ('0.0001' 0.0001)
set ytics add ('0.00015' 0.00015)
set ytics add ('0.0002' 0.0002)
set ytics add ('0.0003' 0.0003)
set ytics add ('0.0005' 0.0005)
set ytics add ('0.0007' 0.0007)
plot 'error.dat' index 0 using 1:2:4 with labels hypertext point lc rgb '#d55e00' pt 4 ps 1.65 title 'cublaslt', \
     'error.dat' index 1 using 1:2:4 with labels hypertext point lc rgb '#cc79a7' pt 11 ps 1.1 title 'unfused', \
     'error.dat' index 2 using 1:2:4 with labels hypertext point lc rgb '#56b4e9' pt 13 ps 1.1 title 'sm75', \
     'error.dat' index 3 using 1:2:4 with labels hypertext point lc rgb '#009e73' pt 9 ps 1.1 title 'sm80', \
     'error.dat' index 4 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'sm90'
unset arrow
unset label
set xlabel 'K, the length of the sum'
set xrange [57.68:568.1]
set logscale x
set xtics ()
set xtics add ('64' 64)
set xtics add ('128' 128)
set xtics add ('256' 256)
set xtics add ('512' 512)
set ylabel 'error score; above 1 fails'
set arrow from graph 0, first 1 to graph 1, first 1 nohead dt 2 lc rgb 'black'
set yrange [5.10774e-05:1.60092]
set logscale y
set ytics ()
set ytics add ('0.0001' 0.0001)
set ytics add ('0.001' 0.001)
set ytics add ('0.01' 0.01)
set ytics add ('0.1' 0.1)
set ytics add ('1' 1)
plot 'error.dat' index 5 using 1:2:4 with labels hypertext point lc rgb '#d55e00' pt 4 ps 1.65 title 'cublaslt', \
     'error.dat' index 6 using 1:2:4 with labels hypertext point lc rgb '#cc79a7' pt 11 ps 1.1 title 'unfused', \
     'error.dat' index 7 using 1:2:4 with labels hypertext point lc rgb '#56b4e9' pt 13 ps 1.1 title 'sm75', \
     'error.dat' index 8 using 1:2:4 with labels hypertext point lc rgb '#009e73' pt 9 ps 1.1 title 'sm80', \
     'error.dat' index 9 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'sm90'
unset arrow
unset label
unset multiplot
