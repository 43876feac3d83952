#include "sm80/conv.cuh"

rl::warp::conv::ImplicitKernels rl::sm80::bf16_conv_kernels(conv::Form form) {
    return conv::tensor_core_kernels<Mainloops<RL_BF16, RL_F32>, SquareConvTile, TileList<SquareConvTile>>(
        form);
}
