// The GEMM kernel, for the files that instantiate it.
#pragma once

#include "sm90/epilogue/row_major.cuh"
#include "sm90/gemm/block.cuh"
#include "sm90/pipeline/paced_tile.cuh"
#include "sm90/plan/plan.cuh"

#include <vector>

namespace rl::sm90 {

struct GemmTile {
    TileShape shape;

    ptx::Kernel<GemmParameters> kernel;
};

template <class Tile, unsigned Forms, class Epilogue>
PTX_DEVICE void run_gemm(const GemmParameters &p) {
    if (ptx::thread_index() < head_start_threads) {
        p.head_starts[0].prefetch();
        p.head_starts[1].prefetch();
    }
    run_block<GemmBlock<Tile, Forms, Epilogue>>(p);
}

// A launch prefetches only the first 64 KB of its code, and jumps are cheap only within about 32 KB. So the
// usual cases have lean kernels, for one type each, and only a few tiles have one that can do everything.
template <class Tile, unsigned Forms, int Type, bool Curved = false>
PTX_KERNEL(Tile::threads, 1)
void sm90_gemm(PTX_PARAMETERS(GemmParameters) p) {
    run_gemm<Tile, Forms, RowMajorEpilogue<Tile, Type, Curved>>(p);
}

template <unsigned Forms, class... Tiles>
std::vector<GemmTile> general_kernels() {
    return {{shape_of<Tiles>(), sm90_gemm<Tiles, Forms, any_type>}...};
}

template <rl_type Type, bool Curved, class... Tiles>
std::vector<GemmTile> lean_kernels_of() {
    constexpr unsigned forms = forms_of(Type);
    return {{shape_of<Tiles>(), sm90_gemm<Tiles, forms, Type, Curved>}...};
}

template <rl_type Type>
std::vector<GemmTile> plain_kernels() {
    return lean_kernels_of<Type, false,
#ifndef RL_ONE_CONFIG
                           Tile<2, 1, 256>, Tile<2, 1, 224>, Tile<3, 1, 128>, Tile<2, 1, 80>, Tile<1, 1, 80>,
                           Tile<2, 1, 192>, Tile<2, 1, 160>, Tile<2, 1, 128>, Tile<2, 1, 96>, Tile<2, 1, 64>,
                           Tile<2, 2, 128, true>, Tile<2, 2, 64, true>, Tile<2, 1, 256, true>,
                           Tile<1, 1, 128>, Tile<1, 1, 112>, Tile<1, 1, 96>, Tile<1, 1, 32>, Tile<1, 1, 192>,
                           Paced<Tile<3, 1, 192>, 1>, Tile<2, 1, 144>, Paced<Tile<2, 2, 176, true>>,
#endif
                           Tile<1, 1, 64>>();
}

template <rl_type Type>
std::vector<GemmTile> swapped_kernels() {
    return lean_kernels_of<
        Type, false,
#ifndef RL_ONE_CONFIG
        Swapped<Tile<2, 1, 224>>, Swapped<Tile<2, 1, 208>>, Swapped<Tile<2, 1, 192>>,
        Swapped<Tile<2, 1, 160>>, Swapped<Tile<2, 1, 112>>, Swapped<Tile<2, 1, 80>>, Swapped<Tile<1, 1, 96>>,
        Swapped<Tile<1, 1, 80>>, Swapped<Tile<1, 1, 112>>, Swapped<Tile<2, 1, 176>>, Swapped<Tile<2, 1, 144>>,
        Swapped<Paced<Tile<3, 1, 176>, 1>>, Swapped<Paced<Tile<2, 2, 176, true>>>,
        Swapped<Paced<Tile<2, 2, 160, true>>>, Swapped<Paced<Tile<2, 2, 144, true>>>,
        Swapped<Tile<2, 1, 240>>, Swapped<Tile<2, 1, 200>>, Swapped<Tile<2, 1, 152>>,
        Swapped<Tile<2, 1, 136>>, Swapped<Tile<2, 1, 96>>, Swapped<Paced<Tile<2, 2, 160>>>,
        Swapped<Paced<Tile<2, 2, 168, true>>>, Swapped<Paced<Tile<2, 2, 152, true>>>,
        Swapped<Tile<3, 1, 120>>, Swapped<Paced<Tile<3, 1, 144>, 1>>, Swapped<Paced<Tile<3, 1, 184>, 1>>,
        Swapped<Tile<2, 1, 120>>, Swapped<Tile<2, 1, 72>>, Swapped<Paced<Tile<2, 2, 176>>>,
        Swapped<Paced<Tile<2, 2, 152>>>, Swapped<Tile<2, 2, 120>>,
#endif
        Swapped<Tile<2, 1, 88>>>();
}

// For GELU and SiLU.
template <rl_type Type>
std::vector<GemmTile> curved_kernels() {
    return lean_kernels_of<
        Type, true,
#ifndef RL_ONE_CONFIG
        Tile<2, 1, 192>, Tile<2, 1, 128>, Tile<2, 1, 64>, Tile<2, 2, 128, true>, Tile<2, 1, 256>,
        Tile<1, 1, 96>, Tile<1, 1, 32>, Paced<Tile<3, 1, 192>, 1>, Swapped<Tile<2, 1, 208>>,
        Swapped<Tile<2, 1, 200>>, Swapped<Tile<2, 1, 160>>, Swapped<Tile<2, 1, 144>>,
        Swapped<Tile<2, 1, 112>>, Swapped<Tile<2, 1, 96>>, Swapped<Tile<2, 1, 80>>, Swapped<Tile<2, 1, 88>>,
        Tile<1, 1, 112>, Tile<1, 1, 80>, Tile<2, 1, 104>, Swapped<Paced<Tile<2, 2, 176, true>>>,
        Swapped<Paced<Tile<2, 2, 168, true>>>, Swapped<Paced<Tile<2, 2, 152, true>>>,
        Swapped<Paced<Tile<2, 2, 144, true>>>, Swapped<Paced<Tile<2, 2, 136, true>>>,
        Swapped<Tile<2, 2, 120, true>>, Swapped<Tile<2, 2, 64, true>>, Paced<Tile<2, 2, 152, true>>,
#endif
        Swapped<Paced<Tile<2, 2, 160, true>>>, Tile<1, 1, 64>>();
}

} // namespace rl::sm90
