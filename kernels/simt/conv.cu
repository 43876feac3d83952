#include "simt/conv.cuh"

#include "simt/mainloop.cuh"

#include <type_traits>

namespace rl::simt {

namespace {

// clang-format off
//                       m    n    k  warps  stages  blocks an SM
using SmallTile = Tile< 64,  64,   8,  2, 2,  2,  2>;
#ifdef RL_ONE_CONFIG
using SweepTiles = TileList<SmallTile>;
using PlanarTiles = TileList<SmallTile>;
using GradientTiles = TileList<SmallTile>;
#else
// On Volta, four warps spill.
using SweepTiles = TileList<SmallTile, std::conditional_t<ptx::builds_for(70),
                  Tile<128, 128,   8,  4, 2,  2,  1>,
                  Tile<128, 128,   8,  2, 2,  2,  2>>>;
// On Pascal, the taller tile spills.
using PlanarTiles = TileList<SmallTile, std::conditional_t<ptx::builds_for(61),
                  Tile<128, 128,   8,  4, 2,  2,  1>,
                  Tile<256, 128,   8,  4, 2,  2,  1>>,
                  Tile< 64, 128,  16,  2, 2,  2,  2>,
                  Tile< 32,  64,  16,  2, 2,  2,  2>>;
using GradientTiles = TileList<SmallTile,
                  Tile<128,  64,   8,  2, 2,  2,  2>>;
#endif
// clang-format on

// 16-bit operands are widened first, so there are only fp32 kernels.
conv::ImplicitKernels kernels_for(const rl_problem &, conv::Form form) {
    using conv::Form, conv::implicit_kernels;
    switch (form) {
    case Form::sweep:
        return implicit_kernels<Mainloops<RL_F32>, Form::sweep, SmallTile>(SweepTiles{});
    case Form::planar_sweep:
        return implicit_kernels<Mainloops<RL_F32>, Form::planar_sweep, SmallTile>(PlanarTiles{});
    case Form::gradient:
        return implicit_kernels<Mainloops<RL_F32>, Form::gradient, SmallTile>(GradientTiles{});
    case Form::ragged_sweep:
        return implicit_kernels<Mainloops<RL_F32>, Form::ragged_sweep, SmallTile>(SweepTiles{});
    case Form::ragged_gradient:
        return implicit_kernels<Mainloops<RL_F32>, Form::ragged_gradient, SmallTile>(GradientTiles{});
    case Form::planar_gradient:
        return implicit_kernels<Mainloops<RL_F32>, Form::planar_gradient, SmallTile>(GradientTiles{});
    }
    return {};
}

} // namespace

conv::Methods conv_methods(int least_capability) {
    return {least_capability,
            {kernels_for, false},
            {conv::depthwise_path(), conv::depthwise_gradient_path(), conv::few_channels_path(false)}};
}

} // namespace rl::simt
