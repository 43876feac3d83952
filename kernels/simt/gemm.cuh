// The tables of GEMM configurations. Each type is instantiated in a file of its own, to build in parallel.
#pragma once

#include "simt/mainloop.cuh"
#include "warp/gemm.cuh"

#include <type_traits>

namespace rl::simt {

// clang-format off
using WideGemmTiles = TileList< // fp32 operands
    //     m    n    k  warps  stages  blocks an SM
#ifndef RL_ONE_CONFIG
    Tile<128, 256,   8,  2, 4,  2,  1>,
    Tile<128, 128,   8,  2, 2,  2,  2>,
    Tile< 16, 128,  32,  1, 4,  2,  3>,
#endif
    Tile< 64,  64,  16,  2, 2,  2,  3>>;

using NarrowGemmTiles = TileList< // 16-bit operands
#ifndef RL_ONE_CONFIG
    Tile<128, 128,  16,  2, 2,  2,  2>,
#endif
    Tile< 64,  64,  16,  2, 2,  2,  3>>;
// clang-format on

// Four blocks of the small tile fit an SM. ptxas must be told so, except under nt, where that costs 1%.
template <rl_type Type>
struct NarrowMainloops : Mainloops<Type> {
    template <class T, class LoaderA, class LoaderB>
    using Loop =
        Mainloop<std::conditional_t<T::m == 64 && !(LoaderA::Chunks::k_major && LoaderB::Chunks::k_major),
                                    Tile<T::m, T::n, T::k, T::warps_m, T::warps_n, T::stages, 4>, T>,
                 Type, LoaderA, LoaderB>;
};

GemmKernels f32_gemm_kernels(rl_layout layout);
GemmKernels f16_gemm_kernels(rl_layout layout);
GemmKernels bf16_gemm_kernels(rl_layout layout);

} // namespace rl::simt
