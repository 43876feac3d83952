libharness_a_SOURCES += src/compare/comparison.c src/compare/exit_status.c src/compare/judge.c \
    src/compare/side.c src/compare/times.c src/compare/variation.c
embedded_files += src/compare/drop_bystanders.sql src/compare/side.sql src/compare/times.sql
