#include "sm75/conv.cuh"

#include "core/arithmetic.cuh"
#include "sm75/mainloop.cuh"

namespace rl::sm75 {

namespace {

// clang-format off
//                      m    n    k  warps  stages  blocks an SM
using SquareTile = Tile<128, 128,  32,  2, 2,  2,  2>;
using SmallTile  = Tile< 64,  64,  64,  2, 2,  2,  3>;
#ifdef RL_ONE_CONFIG
using Tiles = TileList<SquareTile>;
#else
using Tiles = TileList<SquareTile, SmallTile>;
#endif
// clang-format on

conv::ImplicitKernels kernels_for(const rl_problem &problem, conv::Form form) {
    switch (arithmetic_of(problem)) {
    case Arithmetic::f16:
        return conv::tensor_core_kernels<Mainloops<RL_F32>, SmallTile, Tiles>(form);
    case Arithmetic::f16_accumulator:
        return conv::tensor_core_kernels<Mainloops<RL_F16>, SmallTile, TileList<SquareTile>>(form);
    case Arithmetic::bf16:
        break;
    }
    no_kernels_for(problem);
}

} // namespace

conv::Methods conv_methods(int least_capability) {
    return {least_capability,
            {kernels_for, true},
            {conv::depthwise_path(), conv::depthwise_gradient_path(), conv::few_channels_path(true)}};
}

} // namespace rl::sm75
