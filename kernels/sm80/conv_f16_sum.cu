#include "sm80/conv.cuh"

rl::warp::conv::ImplicitKernels rl::sm80::f16_sum_conv_kernels(conv::Form form) {
    return conv::tensor_core_kernels<Mainloops<RL_F16, RL_F16>, SquareConvTile, TileList<SquareConvTile>>(
        form);
}
