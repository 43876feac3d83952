#include "sm70/conv.cuh"

#include "core/arithmetic.cuh"
#include "sm70/mainloop.cuh"

namespace rl::sm70 {

namespace {

// At 128 x 128 the loaders of windows would spill.
// clang-format off
//                     m    n    k  warps  stages  blocks an SM
using TallTile = Tile<128,  64,  32,  2, 2,  2,  2>;
// clang-format on

conv::ImplicitKernels kernels_for(const rl_problem &problem, conv::Form form) {
    switch (arithmetic_of(problem)) {
    case Arithmetic::f16:
        return conv::tensor_core_kernels<Mainloops<RL_F32>, TallTile, TileList<TallTile>>(form);
    case Arithmetic::f16_accumulator:
        return conv::tensor_core_kernels<Mainloops<RL_F16>, TallTile, TileList<TallTile>>(form);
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

} // namespace rl::sm70
