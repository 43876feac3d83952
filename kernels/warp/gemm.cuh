// The gemm operation on any family's mainloop.
#pragma once

#include "warp/candidates.cuh"
#include "warp/keys.cuh"
#include "warp/loader.cuh"
#include "warp/tile.cuh"
#include "warp/tile_kernel.cuh"

namespace rl::warp {

using GemmParameters = TileParameters<Matrix, Matrix, RowMajor>;

struct GemmKernel {
    Config config;
    ptx::Kernel<GemmParameters> kernel;
};

using GemmKernels = std::vector<GemmKernel>;

// Mainloops has `element_bytes`, and names its mainloop Mainloops::Loop<Tile, LoaderA, LoaderB>.
template <class Mainloops, class T, bool AKMajor, bool BKMajor>
GemmKernel gemm_kernel(int id) {
    using LoaderA = MatrixLoader<ChunkMap<T::m, T::k, AKMajor, T::threads, Mainloops::element_bytes>>;
    using LoaderB = MatrixLoader<ChunkMap<T::n, T::k, BKMajor, T::threads, Mainloops::element_bytes>>;
    using Mainloop = typename Mainloops::template Loop<T, LoaderA, LoaderB>;
    return {config_of<Mainloop>(id), tile_kernel<Mainloop, GemmParameters>};
}

template <class Mainloops, class... Tiles>
GemmKernels gemm_kernels(rl_layout layout, TileList<Tiles...>) {
    int id = 0;
    switch (layout) {
    case RL_LAYOUT_NT:
        return {gemm_kernel<Mainloops, Tiles, true, true>(id++)...};
    case RL_LAYOUT_NN:
        return {gemm_kernel<Mainloops, Tiles, true, false>(id++)...};
    case RL_LAYOUT_TN:
        return {gemm_kernel<Mainloops, Tiles, false, false>(id++)...};
    default:
        return {gemm_kernel<Mainloops, Tiles, false, true>(id++)...};
    }
}

// On tensor cores, fp32 operands are first rounded to `mul`, which is what `kernels` must multiply.
int list_gemm(rl_call *call, const GemmKernels &kernels, int least_capability);
int plan_gemm(rl_call *call, const GemmKernels &kernels);

} // namespace rl::warp
