# The rules for shared objects. A local.mk adds FOLDER/NAME to one of three lists, and gets lib/FOLDER/NAME.so:
#
#     cuda_plugins      .cu by nvcc and .c by cc, with the static CUDA runtime
#     emulated_plugins  .cu by the C++ compiler, with the emulator
#     host_plugins      .c by cc
#
# It sets FOLDER_NAME_sources, and may set _flags, _libs and _archs (a part of DEVICE_ARCHS).
# A name in kernel_families stands for both cuda/NAME and host/NAME. It sets NAME_sources, and may set
# NAME_flags (for both), NAME_nvcc_flags, NAME_least_arch, NAME_most_arch and NAME_archives.
# The last are names in kernel_archives: sources that families share, compiled once for all DEVICE_ARCHS.
# Other plug-ins share a FOLDER/NAME in cuda_archives, as obj/FOLDER/NAME.a in their _archives.

setting = $($(subst /,_,$1)_$2)
plugin_files = $(patsubst %,lib/%.so,$1)
objects_of = $(patsubst %,obj/$1/%.o,$(call setting,$1,sources))

# 90 means sm_90a: wgmma and TMA exist only there. ptx75 means PTX alone, for the driver of any later card to compile.
gencode = $(foreach arch,$(patsubst 90,90a,$1),-gencode=arch=compute_$(arch:ptx%=%),code=$(patsubst sm_ptx%,compute_%,sm_$(arch)))
archs_between = $(filter $(shell seq $(or $1,0) $(or $2,999)),$(DEVICE_ARCHS))

define both_targets
cuda_$1_archs := $(call archs_between,$($1_least_arch),$($1_most_arch))
cuda_$1_sources = $($1_sources)
cuda_$1_flags = $($1_flags) $($1_nvcc_flags) $(family_flags)
cuda_$1_ptxas = $(ptxas_check)
cuda_$1_archives = $($1_archives:%=obj/cuda/%.a)
host_$1_sources = $($1_sources)
host_$1_flags = $($1_flags) $(family_flags)
host_$1_archives = $($1_archives:%=obj/host/%.a)
endef
$(foreach name,$(kernel_archives) $(kernel_families),$(eval $(call both_targets,$(name))))
cuda_plugins += $(foreach name,$(kernel_families),$(if $(cuda_$(name)_archs),cuda/$(name)))
emulated_plugins += $(kernel_families:%=host/%)

dependency_flags = -MMD -MP -MT $@ -MF $(@:.o=.d)
compile_c = $(CC) -std=c17 $(DEFS) $(kernel_cppflags) $(CPPFLAGS) $(host_flags) $(shared_flags)
# --exclude-libs keeps the static runtime private to each plug-in.
link_flags = -shared -pthread -Wl,--exclude-libs,ALL $(LDFLAGS)
# For a build that is copied to a machine whose toolkit is elsewhere.
usual_cuda_path = -Wl,--enable-new-dtags,-rpath,/usr/local/cuda/lib64
announce = $(if $(filter false,$(AM_V_P)),@printf '  %-8s %s\n' $1 $@;) $(MKDIR_P) $(@D);

# Objects depend on a file that holds their flags and changes only with them.
define common_rules
obj/$1/flags: FORCE
	@$(MKDIR_P) $$(@D); echo '$2 $(foreach part,flags archs libs ptxas,$(call setting,$1,$(part))) $(LDFLAGS)' >$$@.new; \
	    if cmp -s $$@.new $$@; then rm $$@.new; else mv $$@.new $$@; fi
obj/$1.a: $(call objects_of,$1)
	$$(call announce,AR) rm -f $$@ && $(AR) crs $$@ $$^
-include $(patsubst %.o,%.d,$(call objects_of,$1))
endef

define cuda_rules
$(call common_rules,$1,$(NVCC) $(CUDA_VERSION) $(nvcc_flags) $(NVCCFLAGS) $(DEVICE_ARCHS) $(compile_c) $(CFLAGS))
obj/$1/%.cu.o: $(srcdir)/%.cu obj/$1/flags
	$$(call announce,NVCC) $(CCACHE) $(NVCC) $(nvcc_flags) $(kernel_cppflags) $(call setting,$1,flags) \
	    $(call gencode,$(or $(call setting,$1,archs),$(DEVICE_ARCHS))) $(NVCCFLAGS) $$(dependency_flags) \
	    -c $$< -o $$@ 2>$$(@:.o=.log); status=$$$$?; \
	    $(srcdir)/scripts/check-ptxas $$(@:.o=.log) $(call setting,$1,ptxas) && exit $$$$status
obj/$1/%.c.o: $(srcdir)/%.c obj/$1/flags
	$$(call announce,CC) $(compile_c) $(CUDA_CPPFLAGS) $(call setting,$1,flags) $(CFLAGS) \
	    $$(dependency_flags) -c $$< -o $$@
lib/$1.so: $(call objects_of,$1) $(call setting,$1,archives)
	$$(call announce,LINK) $(CXX) $(link_flags) -Wl,--no-undefined,--as-needed -o $$@ $$^ \
	    $(call setting,$1,libs) $(CUDA_LIBS) $$(usual_cuda_path) -lm
endef

define emulated_rules
$(call common_rules,$1,$(CXX) $(AM_CXXFLAGS) $(CPPFLAGS) $(CXXFLAGS))
obj/$1/%.o: $(srcdir)/% obj/$1/flags
	$$(call announce,CXX) $(CXX) $(AM_CXXFLAGS) $(CPPFLAGS) $(CXXFLAGS) $(call setting,$1,flags) \
	    $$(dependency_flags) -x c++ -c $$< -o $$@
lib/$1.so: $(call objects_of,$1) $(call setting,$1,archives) libemulator.a
	$$(call announce,LINK) $(CXX) $(sanitizers) $(link_flags) -Wl,--no-undefined -o $$@ \
	    $$(filter %.o,$$^) $$(filter %.a,$$^) $(call setting,$1,libs)
endef

define host_rules
$(call common_rules,$1,$(compile_c) $(sanitizers) $(CFLAGS))
obj/$1/%.o: $(srcdir)/% obj/$1/flags
	$$(call announce,CC) $(compile_c) $(sanitizers) $(CFLAGS) $(call setting,$1,flags) \
	    $$(dependency_flags) -c $$< -o $$@
lib/$1.so: $(call objects_of,$1)
	$$(call announce,LINK) $(CC) $(sanitizers) $(link_flags) -o $$@ $$^ $(call setting,$1,libs) -lm
endef

device_plugins := $(if $(NVCC),$(cuda_plugins))
$(foreach name,$(device_plugins) $(if $(NVCC),$(cuda_archives) $(kernel_archives:%=cuda/%)),$(eval $(call cuda_rules,$(name))))
$(foreach name,$(emulated_plugins) $(kernel_archives:%=host/%),$(eval $(call emulated_rules,$(name))))
$(foreach name,$(host_plugins),$(eval $(call host_rules,$(name))))

# For tests/gpu/sm70.bats, and built only by name: each older family as PTX for its own generation of cards, or for the
# oldest that the toolkit knows. One configuration each, but all of sm70, which a build for a later card lacks.
oldest_ptx = ptx$(if $(filter 12.%,$(CUDA_VERSION)),$1,75)
older_simt_archs = $(call oldest_ptx,61)
older_sm70_archs = $(call oldest_ptx,70)
older_sm75_archs = ptx75
older_sm80_archs = ptx80
older_shared_archs = $(older_simt_archs)
older_shared_sources = $(int4_weights_sources) $(tiny_batch_sources) $(warp_sources) $(core_sources)
older_families = simt sm70 sm75 sm80
define older_family
older_$1_sources = $($1_sources) $(if $(filter groupwise,$($1_archives)),$(groupwise_sources))
older_$1_flags = $($1_flags) $(if $(filter sm70,$1),,-DRL_ONE_CONFIG)
older_$1_archives = obj/older/shared.a
endef
$(foreach name,$(older_families),$(eval $(call older_family,$(name))))
$(foreach name,$(if $(NVCC),$(older_families) shared),$(eval $(call cuda_rules,older/$(name))))
older-families: $(call plugin_files,$(older_families:%=older/%))
.PHONY: older-families

# The worker as a library, for a Python interpreter to load; and the callable library.
lib/modules/python.so lib/libridgeline.so: libharness.a
$(eval $(call common_rules,harness,$(CC) $(AM_CFLAGS) $(CFLAGS)))
$(libharness_a_OBJECTS): obj/harness/flags

# Plug-ins in lib/tests/ are built for the tests alone.
harness: ridgeline suites python-package lib/modules/python.so $(call plugin_files,$(filter host/% selftest/%,$(host_plugins)))
host: harness $(call plugin_files,$(filter-out tests/%,$(emulated_plugins) $(host_plugins)))
device: $(call plugin_files,$(filter-out tests/%,$(device_plugins)))
test_plugins := $(call plugin_files,$(filter tests/%,$(device_plugins) $(emulated_plugins) $(host_plugins)))

# ./run-suite --against calls these in other commits, so they, FAMILIES and kernel_families must keep their names.
FAMILIES = $(kernel_families)
cuda-families: $(call plugin_files,$(filter $(FAMILIES:%=cuda/%),$(device_plugins)))
host-families: $(call plugin_files,$(FAMILIES:%=host/%))
cuda-gemm-families: $(call plugin_files,$(filter-out cuda/unfused,$(filter $(FAMILIES:%=cuda/%),$(device_plugins))))
host-gemm-families: $(call plugin_files,$(filter-out host/unfused,$(kernel_families:%=host/%)))
.PHONY: cuda-families host-families cuda-gemm-families host-gemm-families

# An object that failed the check of its ptxas log must not count as built.
.DELETE_ON_ERROR:
