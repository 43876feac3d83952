#include "simt/gemm.cuh"

rl::warp::GemmKernels rl::simt::bf16_gemm_kernels(rl_layout layout) {
    return gemm_kernels<NarrowMainloops<RL_BF16>>(layout, NarrowGemmTiles{});
}
