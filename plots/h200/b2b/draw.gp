# Draws every figure as SVG and as PNG. In this folder: gnuplot draw.gp
png = strstrt(GPVAL_TERMINALS, 'pngcairo') ? 'pngcairo fontscale 0.75' : 'png'
reset; set terminal svg size 1000,440 font 'DejaVu Sans,12' background 'white'; set output 'speedup.svg'; load 'speedup.gp'
reset; set terminal @png size 1000,440 font 'DejaVu Sans,12' background 'white'; set output 'speedup.png'; load 'speedup.gp'
reset; set terminal svg size 1000,600 font 'DejaVu Sans,12' background 'white'; set output 'roofline.svg'; load 'roofline.gp'
reset; set terminal @png size 1000,600 font 'DejaVu Sans,12' background 'white'; set output 'roofline.png'; load 'roofline.gp'
reset; set terminal svg size 1000,480 font 'DejaVu Sans,12' background 'white'; set output 'error.svg'; load 'error.gp'
reset; set terminal @png size 1000,480 font 'DejaVu Sans,12' background 'white'; set output 'error.png'; load 'error.gp'
reset; set terminal svg size 1000,480 font 'DejaVu Sans,12' background 'white'; set output 'fusion.svg'; load 'fusion.gp'
reset; set terminal @png size 1000,480 font 'DejaVu Sans,12' background 'white'; set output 'fusion.png'; load 'fusion.gp'
unset output
