## The one Makefile. Each folder lists its files in its own local.mk; docs/contributing.md explains how.

warnings = -Wall -Wextra
if WERROR
warnings += -Werror
endif
if SANITIZERS
sanitizers = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

## No fused multiply-add unless the source asks for one: results must not depend on the host's compiler.
host_flags = $(warnings) -ffp-contract=off -pthread
shared_flags = -fPIC -fvisibility=hidden
kernel_cppflags = -I$(srcdir)/include -I$(srcdir)/kernels -I$(srcdir)/src

DEFS = -D_GNU_SOURCE
AM_CPPFLAGS = -I$(srcdir)/include -I$(srcdir)/src $(SQLITE_CPPFLAGS) $(ZLIB_CPPFLAGS) $(CMOCKA_CPPFLAGS)
## The harness is also linked into lib/modules/python.so.
AM_CFLAGS = -std=c17 $(host_flags) $(sanitizers) $(shared_flags)
## All C++ for the host is kernel source or the emulator, whose ptx/ hides kernels/ptx/.
AM_CXXFLAGS = -std=c++17 -I$(srcdir)/kernels/emulator $(kernel_cppflags) $(host_flags) $(sanitizers) \
    $(shared_flags) -fno-gnu-unique -fno-strict-aliasing -Wno-unknown-pragmas -Wno-psabi
harness_libs = libharness.a $(SQLITE_LIBS) $(ZLIB_LIBS) -ldl -lm
LDADD = $(harness_libs) $(CMOCKA_LIBS)
ARFLAGS = cr

nvcc_flags = -std=c++17 -O3 -lineinfo --expt-relaxed-constexpr -Xfatbin=-compress-all -Xptxas=-v \
    -Xcompiler=-fPIC,-fvisibility=hidden,-fno-gnu-unique,-Wall,-Wextra
if WERROR
nvcc_flags += -Werror=all-warnings
endif
if PTXAS_CHECK
ptxas_check = strict
endif
if ONE_CONFIG
family_flags = -DRL_ONE_CONFIG
endif

pkgexecdir = $(pkglibdir)
pkgexec_PROGRAMS = ridgeline
ridgeline_SOURCES = src/cli/main.c
ridgeline_LDADD = $(harness_libs)

noinst_LIBRARIES = libharness.a libemulator.a
libharness_a_SOURCES =
nodist_libharness_a_SOURCES = generated/build_info.c generated/embedded.c
libemulator_a_SOURCES =

embedded_files =
kernel_archives =
kernel_families =
cuda_archives =
cuda_plugins =
emulated_plugins =
host_plugins =
check_PROGRAMS =

include src/case/local.mk
include src/check/local.mk
include src/cli/local.mk
include src/code/local.mk
include src/compare/local.mk
include src/device/local.mk
include src/edge/local.mk
include src/export/local.mk
include src/import/local.mk
include src/library/local.mk
include src/measure/local.mk
include src/number/local.mk
include src/ops/local.mk
include src/plugin/local.mk
include src/profile/local.mk
include src/project/local.mk
include src/python/local.mk
include src/report/local.mk
include src/run/local.mk
include src/snapshot/local.mk
include src/source/local.mk
include src/store/local.mk
include src/util/local.mk
include kernels/baselines/local.mk
include kernels/core/local.mk
include kernels/emulator/local.mk
include kernels/groupwise/local.mk
include kernels/int4_weights/local.mk
include kernels/interpreter/local.mk
include kernels/selftest/local.mk
include kernels/simt/local.mk
include kernels/sm70/local.mk
include kernels/sm75/local.mk
include kernels/sm80/local.mk
include kernels/sm90/local.mk
include kernels/tiny_batch/local.mk
include kernels/warp/local.mk
include kernels/yardsticks/local.mk
include examples/local.mk
include python/local.mk
include tests/plugins/local.mk
include tests/local.mk
include tests/kernels/local.mk

generated/embedded.c: $(embedded_files) scripts/embed Makefile
	$(AM_V_GEN)$(MKDIR_P) generated && \
	    $(srcdir)/scripts/embed $(addprefix $(srcdir)/,$(embedded_files)) >$@.new && mv $@.new $@

generated/build_info.c: FORCE
	@$(MKDIR_P) generated && $(srcdir)/scripts/build-info $@ 'version=$(VERSION)' \
	    'kernel_families=$(kernel_families)' \
	    "c_compiler=`$(CC) --version | sed 1q`" 'c_flags=$(AM_CFLAGS) $(CFLAGS)' \
	    'cuda_compiler=$(if $(NVCC),nvcc $(CUDA_VERSION))' 'cuda_archs=$(DEVICE_ARCHS)' \
	    'cuda_flags=$(if $(NVCC),$(nvcc_flags) $(family_flags) $(NVCCFLAGS))'

## A copy, not a link, so that the build folder can be moved.
suites:
	@diff -r $(srcdir)/suites share/suites >/dev/null 2>&1 || \
	    { rm -rf share/suites && $(MKDIR_P) share && cp -R $(srcdir)/suites share/ && chmod -R u+w share; }

all-local: host device ridgeline.1
.PHONY: FORCE suites harness host device

dist_bin_SCRIPTS = scripts/ridgeline-slurm
pkginclude_HEADERS = include/ridgeline/kernel.h include/ridgeline/ridgeline.h
nodist_man_MANS = ridgeline.1
pkgconfigdir = $(datadir)/pkgconfig
pkgconfig_DATA = ridgeline.pc
completiondir = $(datadir)/bash-completion/completions
EXTRA_DIST = .clang-format .clang-tidy mypy.ini pyproject.toml ruff.toml benchmarks environment.yml examples kernels python run-suite run-tests scripts src suites tests

install-exec-hook: install-parts
uninstall-local: uninstall-parts
clean-local: clean-parts
dist-hook: dist-parts
distclean-local:
	rm -rf stamp autoreconf.log build.log

## Rules made by GNU make's functions, which Automake must not read.
-include $(srcdir)/scripts/plugins.mk
-include $(srcdir)/scripts/tests.mk
-include $(srcdir)/scripts/install.mk
