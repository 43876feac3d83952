# draw.gp loads this for each format. To look at it alone: gnuplot -p accumulation.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set multiplot title 'What fp16 accumulation gains in time and loses in accuracy' \
    layout 1,2
set bmargin 8
set key below maxrows 4 vertical height 0 font ',10'
set xlabel 'K, the length of the sum'
set xrange [51.9842:5042.77]
set logscale x
set xtics ()
set xtics add ('64' 64)
set xtics add ('256' 256)
set xtics add ('1024' 1024)
set xtics add ('4096' 4096)
set ylabel 'time with fp32 over time with fp16'
set arrow from graph 0, first 1 to graph 1, first 1 nohead dt 2 lc rgb 'black'
set yrange [0.690791:1.08432]
unset logscale y
set ytics autofreq
set format y '%g'
plot 'accumulation.dat' index 0 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'sm80', \
     'accumulation.dat' index 1 using 1:2:4 with labels hypertext point lc rgb '#009e73' pt 9 ps 1.1 title 'sm80, batched', \
     'accumulation.dat' index 2 using 1:2:4 with labels hypertext point lc rgb '#d55e00' pt 4 ps 1.65 title 'fastest baseline', \
     'accumulation.dat' index 3 using 1:2:4 with labels hypertext point lc rgb '#444444' pt 6 ps 1.65 title 'fastest baseline, batched'
unset arrow
unset label
set xlabel 'K, the length of the sum'
set xrange [51.9842:5042.77]
set logscale x
set xtics ()
set xtics add ('64' 64)
set xtics add ('256' 256)
set xtics add ('1024' 1024)
set xtics add ('4096' 4096)
set ylabel 'relative L2 error'
set yrange [0.000182924:0.00265696]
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
plot 'accumulation.dat' index 4 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'sm80, fp32', \
     'accumulation.dat' index 5 using 1:2:4 with labels hypertext point lc rgb '#56b4e9' pt 13 ps 1.1 title 'sm80, fp16', \
     'accumulation.dat' index 6 using 1:2:4 with labels hypertext point lc rgb '#d55e00' pt 4 ps 1.65 title 'fastest baseline, fp32', \
     'accumulation.dat' index 7 using 1:2:4 with labels hypertext point lc rgb '#e69f00' pt 8 ps 1.65 title 'fastest baseline, fp16'
unset arrow
unset label
unset multiplot
