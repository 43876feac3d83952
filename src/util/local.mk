libharness_a_SOURCES += src/util/clock.c src/util/csv.c src/util/failure.c src/util/files.c src/util/hash.c \
    src/util/memory.c src/util/own_files.c src/util/program.c src/util/text.c src/util/word_list.c
