#include "simt/gemm.cuh"

rl::warp::GemmKernels rl::simt::f16_gemm_kernels(rl_layout layout) {
    return gemm_kernels<NarrowMainloops<RL_F16>>(layout, NarrowGemmTiles{});
}
