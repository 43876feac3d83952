# draw.gp loads this for each format. To look at it alone: gnuplot -p split-conv-3.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set multiplot title 'sm90 on conv pass=wgrad n=4 c=16 h=14 w=14 k=16 r=3 s=3 pad_h=1 pad_w=1' \
    layout 1,3
set bmargin 8
set key below maxrows 4 vertical height 0 font ',10'
set xlabel 'splits'
set xrange [0.933033:4.28709]
set logscale x
set xtics ()
set xtics add ('1' 1)
set xtics add ('2' 2)
set xtics add ('4' 4)
set ylabel 'time, us'
set yrange [6.37096:10.8859]
unset logscale y
set ytics autofreq
set format y '%g'
plot 'split-conv-3.dat' index 0 using 1:2 with lines lc rgb '#0072b2' title '', \
     'split-conv-3.dat' index 1 using 1:2 with lines lc rgb '#009e73' title '', \
     'split-conv-3.dat' index 2 using 1:2 with lines lc rgb '#332288' title '', \
     'split-conv-3.dat' index 3 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'parallel', \
     'split-conv-3.dat' index 4 using 1:2:4 with labels hypertext point lc rgb '#009e73' pt 9 ps 1.1 title 'serial', \
     'split-conv-3.dat' index 5 using 1:2:4 with labels hypertext point lc rgb '#332288' pt 5 ps 1.1 title 'unsplit', \
     'split-conv-3.dat' index 6 using 1:2 with lines dt 2 lw 1.5 lc rgb '#d55e00' title 'cudnn'
unset arrow
unset label
set xlabel 'splits'
set xrange [0.933033:4.28709]
set logscale x
set xtics ()
set xtics add ('1' 1)
set xtics add ('2' 2)
set xtics add ('4' 4)
set ylabel 'relative L2 error'
set yrange [-8.13173e-06:0.000223623]
unset logscale y
set ytics autofreq
set format y '%g'
plot 'split-conv-3.dat' index 7 using 1:2 with lines lc rgb '#0072b2' title '', \
     'split-conv-3.dat' index 8 using 1:2 with lines lc rgb '#009e73' title '', \
     'split-conv-3.dat' index 9 using 1:2 with lines lc rgb '#332288' title '', \
     'split-conv-3.dat' index 10 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'parallel', \
     'split-conv-3.dat' index 11 using 1:2:4 with labels hypertext point lc rgb '#009e73' pt 9 ps 1.1 title 'serial', \
     'split-conv-3.dat' index 12 using 1:2:4 with labels hypertext point lc rgb '#332288' pt 5 ps 1.1 title 'unsplit', \
     'split-conv-3.dat' index 13 using 1:2 with lines dt 2 lw 1.5 lc rgb '#d55e00' title 'cudnn'
unset arrow
unset label
set xlabel 'splits'
set xrange [0.933033:4.28709]
set logscale x
set xtics ()
set xtics add ('1' 1)
set xtics add ('2' 2)
set xtics add ('4' 4)
set ylabel 'workspace, MiB'
set yrange [-0.0250989:0.69022]
unset logscale y
set ytics autofreq
set format y '%g'
plot 'split-conv-3.dat' index 14 using 1:2 with lines lc rgb '#0072b2' title '', \
     'split-conv-3.dat' index 15 using 1:2 with lines lc rgb '#009e73' title '', \
     'split-conv-3.dat' index 16 using 1:2 with lines lc rgb '#332288' title '', \
     'split-conv-3.dat' index 17 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'parallel', \
     'split-conv-3.dat' index 18 using 1:2:4 with labels hypertext point lc rgb '#009e73' pt 9 ps 1.1 title 'serial', \
     'split-conv-3.dat' index 19 using 1:2:4 with labels hypertext point lc rgb '#332288' pt 5 ps 1.1 title 'unsplit', \
     'split-conv-3.dat' index 20 using 1:2 with lines dt 2 lw 1.5 lc rgb '#d55e00' title 'cudnn'
unset arrow
unset label
unset multiplot
