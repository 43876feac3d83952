libharness_a_SOURCES += src/report/document.c src/report/folder.c src/report/formats/columns.c \
    src/report/formats/escape.c src/report/formats/html.c src/report/formats/markdown.c \
    src/report/formats/terminal.c src/report/plot/annotations.c src/report/plot/axis.c \
    src/report/plot/figure_set.c src/report/plot/label_layout.c src/report/plot/panel_groups.c \
    src/report/plot/plot.c src/report/plot/ratio_plot.c src/report/plot/svg.c src/report/report.c \
    src/report/sections/accumulation.c src/report/sections/changes.c src/report/sections/correctness.c \
    src/report/sections/coverage.c src/report/sections/details.c src/report/sections/failures.c \
    src/report/sections/fusion.c src/report/sections/headline.c src/report/sections/history.c \
    src/report/sections/roofline.c src/report/sections/skips.c src/report/sections/slow_cases.c \
    src/report/sections/speed.c src/report/sections/split_sweeps.c src/report/sections/sweeps.c \
    src/report/sections/int4.c src/report/sections/packing.c src/report/sections/uneven_groups.c \
    src/report/sections/verdict.c src/report/sections/warnings.c src/report/sections/workloads.c
embedded_files += src/report/context.sql src/report/formats/page.css src/report/formats/page.js \
    src/report/plot/ratio_plot.sql src/report/sections/accumulation.sql src/report/sections/changes.sql \
    src/report/sections/correctness.sql src/report/sections/coverage.sql src/report/sections/details.sql \
    src/report/sections/failures.sql src/report/sections/fusion.sql src/report/sections/headline.sql \
    src/report/sections/history.sql src/report/sections/roofline.sql src/report/sections/skips.sql \
    src/report/sections/slow_cases.sql src/report/sections/speed.sql src/report/sections/split_sweeps.sql \
    src/report/sections/sweeps.sql src/report/sections/verdict.sql src/report/sections/warnings.sql \
    src/report/sections/int4.sql src/report/sections/packing.sql src/report/sections/uneven_groups.sql \
    src/report/sections/workloads.sql
