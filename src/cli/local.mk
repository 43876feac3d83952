libharness_a_SOURCES += src/cli/command.c src/cli/describe.c
libharness_a_SOURCES += src/cli/compare.c src/cli/export.c src/cli/merge.c src/cli/query.c src/cli/report.c \
    src/cli/run_name.c
libharness_a_SOURCES += src/cli/list.c
libharness_a_SOURCES += src/cli/import.c
libharness_a_SOURCES += src/cli/doctor.c src/cli/run.c src/cli/run_options.c src/cli/worker.c
libharness_a_SOURCES += src/cli/selftest.c
libharness_a_SOURCES += src/cli/check.c src/cli/new.c
libharness_a_SOURCES += src/cli/selftest_python.c
libharness_a_SOURCES += src/cli/code.c
