kernel_families += simt
simt_archives = tiny_batch warp core
simt_sources = kernels/simt/conv.cu kernels/simt/gemm_bf16.cu kernels/simt/gemm_f16.cu kernels/simt/gemm_f32.cu \
    kernels/simt/general.cu kernels/simt/family.cu kernels/simt/plugin.cu
