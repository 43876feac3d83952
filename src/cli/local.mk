libharness_a_SOURCES += src/cli/check.c src/cli/code.c src/cli/command.c src/cli/compare.c src/cli/describe.c \
    src/cli/doctor.c src/cli/export.c src/cli/import.c src/cli/list.c src/cli/merge.c src/cli/new.c \
    src/cli/profile.c src/cli/query.c src/cli/report.c src/cli/run.c src/cli/run_name.c src/cli/run_options.c \
    src/cli/selftest.c src/cli/selftest_python.c src/cli/selftest_score.c src/cli/worker.c
