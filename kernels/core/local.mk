kernel_archives += core
core_sources = kernels/core/b2b/operands.cu kernels/core/b2b/options.cu \
    kernels/core/b2b/two_gemms.cu kernels/core/channels_last.cu \
    kernels/core/convert.cu kernels/core/family.cu kernels/core/repack.cu
core_sources += kernels/core/relocation.cu
