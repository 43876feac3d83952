#include "sm80/conv.cuh"

rl::warp::conv::ImplicitKernels rl::sm80::f16_conv_kernels(conv::Form form) {
#ifdef RL_ONE_CONFIG
    return conv::tensor_core_kernels<Mainloops<RL_F16, RL_F32>, SquareConvTile, TileList<SquareConvTile>>(
        form);
#else
    return conv::tensor_core_kernels<
        Mainloops<RL_F16, RL_F32>, SquareConvTile, TileList<LargeConvTile, SquareConvTile, TallConvTile>,
        TileList<SquareConvTile, FlatConvTile>, TileList<SquareConvTile, TallConvTile, LongConvTile>>(form);
#endif
}
