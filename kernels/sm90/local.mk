kernel_families += sm90
sm90_least_arch = 90
sm90_most_arch = 90
sm90_sources = kernels/common/repack.cu kernels/sm90/cost_model.cu kernels/sm90/gemm.cu kernels/sm90/plan.cu \
    kernels/sm90/plugin.cu kernels/sm90/search.cu kernels/sm90/tiles_f16_accumulator.cu \
    kernels/sm90/tiles_general.cu kernels/sm90/tiles_lean_bf16.cu kernels/sm90/tiles_lean_f16.cu \
    kernels/sm90/tiny.cu
sm90_sources += kernels/common/conv/channels_last.cu kernels/sm90/conv/conv.cu kernels/sm90/conv/implicit.cu \
    kernels/sm90/conv/pointwise.cu kernels/sm90/conv/tiles_large.cu kernels/sm90/conv/tiles_small.cu \
    kernels/sm90/conv/window.cu kernels/sm90/conv/halo.cu
sm90_sources += $(b2b_kernel_sources) kernels/sm90/b2b/b2b.cu kernels/sm90/b2b/cluster.cu kernels/sm90/b2b/plan.cu \
    kernels/sm90/b2b/tiles_f16.cu kernels/sm90/b2b/tiles_bf16.cu kernels/sm90/b2b/tiles_f16_accumulator.cu
