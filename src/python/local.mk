host_plugins += modules/python
modules_python_sources = src/python/details.c src/python/bridge.c
modules_python_libs = $(ZLIB_LIBS) -ldl -Wl,--no-undefined
