libharness_a_SOURCES += src/profile/counters.c src/profile/findings.c src/profile/ncu.c
