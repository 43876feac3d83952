# draw.gp loads this for each format. To look at it alone: gnuplot -p speedup.gp
set encoding utf8
set termoption noenhanced
set border lc rgb '#777777'
set tics nomirror textcolor rgb '#222222' scale 0.5
set grid lt 1 lc rgb '#e6e6e6'
set key below Left reverse samplen 2 height 0.8
set title 'Speed-up over the fastest correct baseline, with 95% intervals'
set yrange [37.6:0.4]
set ytics () font ',11'
set lmargin 49.11
set ytics add ('gemm m=4096 n=4096 k=4096' 1)
set ytics add ('gemm m=4096 n=4096 k=4096 layout=nn' 2)
set ytics add ('gemm m=4096 n=4096 k=4096 layout=tn' 3)
set ytics add ('gemm m=4096 n=4096 k=4096 layout=tt' 4)
set ytics add ('gemm m=8192 n=8192 k=8192' 5)
set ytics add ('gemm m=8192 n=8192 k=8192 type=bf16' 6)
set ytics add ('gemm m=5120 n=5120 k=4096' 7)
set ytics add ('gemm m=4096 n=14336 k=4096 type=bf16' 8)
set ytics add ('gemm m=1024 n=1024 k=1024' 9)
set ytics add ('gemm m=2048 n=2048 k=2048' 10)
set ytics add ('gemm m=4096 n=1024 k=4096' 11)
set ytics add ('gemm m=4096 n=3072 k=1024 beta=1 bias=vector act=relu' 12)
set ytics add ('gemm m=1760 n=7000 k=1760' 13)
set ytics add ('gemm m=1024 n=1024 k=8192 layout=tn' 14)
set ytics add ('gemm m=1 n=4096 k=4096' 15)
set ytics add ('gemm m=16 n=4096 k=4096' 16)
set ytics add ('gemm m=64 n=4096 k=4096' 17)
set ytics add ('gemm m=256 n=4096 k=4096' 18)
set ytics add ('gemm m=16 n=14336 k=4096' 19)
set ytics add ('gemm m=64 n=4096 k=14336' 20)
set ytics add ('gemm m=128 n=128 k=32768' 21)
set ytics add ('gemm m=256 n=256 k=65536' 22)
set ytics add ('gemm m=64 n=64 k=262144' 23)
set ytics add ('gemm m=64 n=64 k=262144 layout=tn' 24)
set ytics add ('gemm m=512 n=512 k=16384' 25)
set ytics add ('gemm m=512 n=512 k=64 batch=128' 26)
set ytics add ('gemm m=512 n=512 k=64 batch=128 batching=pointers' 27)
set ytics add ('gemm m=512 n=64 k=512 layout=nn batch=128' 28)
set ytics add ('gemm m=512 n=64 k=512 layout=tn batch=128' 29)
set ytics add ('gemm m=128 n=128 k=64 batch=1024' 30)
set ytics add ('gemm m=4095 n=4097 k=4093' 31)
set ytics add ('gemm m=4096 n=50257 k=768' 32)
set ytics add ('gemm m=35 n=8457 k=2560' 33)
set ytics add ('gemm m=1000 n=999 k=1001' 34)
set ytics add ('gemm m=2048 n=2048 k=2048 type=f32' 35)
set ytics add ('gemm m=4096 n=4096 k=4096 type=f32' 36)
set ytics add ('gemm m=4096 n=4096 k=4096 layout=nn type=f32' 37)
set xlabel 'speed-up; below 1 is a loss'
set arrow from 1, graph 0 to 1, graph 1 nohead dt 2 lc rgb 'black'
set xrange [0.875882:6.92145]
set logscale x
set xtics ()
set xtics add ('1' 1)
set xtics add ('1.5' 1.5)
set xtics add ('2' 2)
set xtics add ('3' 3)
set xtics add ('5' 5)
set xtics add ('7' 7)
set ylabel ''
plot 'speedup.dat' index 0 using 1:2:($3-$1):($4-$2) with vectors nohead lc rgb '#0072b2' title '', \
     'speedup.dat' index 1 using 1:2:4 with labels hypertext point lc rgb '#0072b2' pt 7 ps 1.1 title 'best of ours'
unset arrow
unset label
