// The GEMM kernel, for the files that instantiate it.
#pragma once

#include "sm90/epilogue/row_major.cuh"
#include "sm90/gemm/block.cuh"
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

} // namespace rl::sm90
