libharness_a_SOURCES += src/plugin/interpretation.c src/plugin/launcher.c src/plugin/packing.c src/plugin/plugin.c src/plugin/watch.c
