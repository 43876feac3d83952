libharness_a_SOURCES += src/plugin/candidates.c src/plugin/interpretation.c src/plugin/label.c \
    src/plugin/launcher.c src/plugin/packing.c src/plugin/plugin.c src/plugin/watch.c
