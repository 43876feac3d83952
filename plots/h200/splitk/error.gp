# draw.gp loads this for each format. To look at it alone: gnuplot -p error.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set title 'Error against the fp64 reference'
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
set yrange [0.000166707:0.0113831]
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
set ytics add ('0.01' 0.01)
set ytics add ('0.015' 0.015)
set ytics add ('0.02' 0.02)
set ytics add ('0.03' 0.03)
set ytics add ('0.05' 0.05)
set ytics add ('0.07' 0.07)
plot 'error.dat' index 0 using 1:2:4 with labels hypertext point lc rgb '#d55e00' pt 4 ps 0.9 title 'fastest baseline', \
     'error.dat' index 1 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 0.6 title 'best of ours'
unset arrow
unset label
