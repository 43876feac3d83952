## It takes the case grammar from the harness's archive; --no-undefined proves that SQLite does not come with it.
host_plugins += libridgeline
libridgeline_sources = src/library/entry.c src/library/library.c src/library/plan.c src/library/run.c \
    src/library/winners.c
libridgeline_libs = libharness.a $(ZLIB_LIBS) -ldl -Wl,--no-undefined,-soname,libridgeline.so
