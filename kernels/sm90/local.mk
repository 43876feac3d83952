kernel_families += sm90
sm90_least_arch = 90
sm90_most_arch = 90
sm90_archives = groupwise int4_weights tiny_batch core
sm90_sources = kernels/sm90/b2b/b2b.cu kernels/sm90/b2b/cluster.cu kernels/sm90/b2b/plan.cu \
    kernels/sm90/b2b/tiles_bf16.cu kernels/sm90/b2b/tiles_f16.cu \
    kernels/sm90/b2b/tiles_f16_accumulator.cu kernels/sm90/conv/conv.cu kernels/sm90/conv/halo.cu \
    kernels/sm90/conv/implicit.cu kernels/sm90/conv/pointwise.cu kernels/sm90/conv/tiles_large.cu \
    kernels/sm90/conv/tiles_small.cu kernels/sm90/conv/window.cu kernels/sm90/gemm/gemm.cu \
    kernels/sm90/gemm/tiles_f16_accumulator.cu kernels/sm90/gemm/tiles_general.cu \
    kernels/sm90/gemm/tiles_lean_bf16.cu kernels/sm90/gemm/tiles_lean_f16.cu kernels/sm90/gemm/tiny.cu \
    kernels/sm90/gemm/tiles_float_results.cu kernels/sm90/gemm/gated.cu \
    kernels/sm90/grouped/grouped.cu kernels/sm90/grouped/ragged_k.cu \
    kernels/sm90/grouped/ragged_m.cu kernels/sm90/grouped/tiles_general.cu \
    kernels/sm90/grouped/tiles_lean_bf16.cu kernels/sm90/grouped/tiles_lean_f16.cu \
    kernels/sm90/low_precision/cost_model.cu kernels/sm90/low_precision/gemm.cu \
    kernels/sm90/low_precision/operands.cu kernels/sm90/low_precision/results.cu \
    kernels/sm90/low_precision/tiles_direct.cu kernels/sm90/low_precision/tiles_grouped.cu \
    kernels/sm90/low_precision/tiles_promoted.cu kernels/sm90/low_precision/tiles_unscaled.cu \
    kernels/sm90/plan/cost_model.cu kernels/sm90/plan/plan.cu kernels/sm90/plan/search.cu \
    kernels/sm90/family.cu kernels/sm90/plugin.cu kernels/sm90/int4_weights/gemm.cu
