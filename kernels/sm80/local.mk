kernel_families += sm80
sm80_least_arch = 80
sm80_archives = groupwise int4_weights tiny_batch warp core
sm80_sources = kernels/sm80/b2b.cu kernels/sm80/conv.cu kernels/sm80/conv_bf16.cu kernels/sm80/conv_f16.cu \
    kernels/sm80/conv_f16_sum.cu kernels/sm80/gemm_bf16.cu kernels/sm80/gemm_f16.cu \
    kernels/sm80/gemm_f16_sum.cu kernels/sm80/family.cu kernels/sm80/plugin.cu \
    kernels/sm80/general/general.cu kernels/sm80/int4_gemm.cu kernels/sm80/thin_input.cu \
    kernels/sm80/thin_output.cu kernels/sm80/thin_phases.cu
