// Convolution as an implicit GEMM on any family's mainloop.
#pragma once

#include "warp/conv/placement.cuh"
#include "warp/conv/window.cuh"
#include "warp/tile.cuh"
#include "warp/tile_kernel.cuh"

#include <variant>

namespace rl::warp::conv {

// What A and B are. The result's adjacent elements always lie along a row of the GEMM.
enum class Form {
    sweep,           // fprop and dgrad: window x filter
    planar_sweep,    // the same under NCHW: filter x window
    gradient,        // wgrad: dy x window
    planar_gradient, // the same under NCHW on CUDA cores, which read it as it lies
    // NHWC on CUDA cores, with channels that do not come in fours.
    ragged_sweep,
    ragged_gradient,
};

// The elements in one load: a whole chunk, unless CUDA cores find its elements apart.
constexpr int load_unit(Form form, int element_bytes) {
    return element_bytes == 2 || form == Form::sweep || form == Form::gradient ? 16 / element_bytes : 1;
}

// Ends each phase's sum where its taps end.
struct PhasedSchedule : Schedule {
    Divisor groups;
    int depths[most_phases];

    PTX_DEVICE WorkItem item(int block, int index) const {
        WorkItem item = Schedule::item(block, index);
        item.k_end = ptx::max(item.k_begin, ptx::min(item.k_end, depths[groups.divide(item.batch).quotient]));
        return item;
    }
};

template <bool RowsAreChannels, bool Deep>
using ImplicitParameters =
    TileParameters<Source, Source, PaddedPlacement<RowsAreChannels, Deep>, PhasedSchedule>;

struct ImplicitKernel {
    Config config;
    std::variant<ptx::Kernel<ImplicitParameters<false, false>>, ptx::Kernel<ImplicitParameters<false, true>>,
                 ptx::Kernel<ImplicitParameters<true, false>>, ptx::Kernel<ImplicitParameters<true, true>>>
        kernel;
    bool deep; // for cases with a third axis
};

using ImplicitKernels = std::vector<ImplicitKernel>;

template <class Mainloops, Form Which, class T, bool Deep>
ImplicitKernel implicit_kernel(int id) {
    constexpr int bytes = Mainloops::element_bytes, unit = load_unit(Which, bytes);
    constexpr bool rows_are_positions = Which == Form::sweep || Which == Form::ragged_sweep;
    constexpr bool wgrad = !rows_are_positions && Which != Form::planar_sweep;
    constexpr bool as_nchw = unit == 1 && (Which == Form::planar_sweep || Which == Form::planar_gradient);
    using MapA = ChunkMap<T::m, T::k, !wgrad || as_nchw, T::threads, bytes>;
    using MapB = ChunkMap<T::n, T::k, wgrad == as_nchw, T::threads, bytes>;
    using LoaderA = std::conditional_t<rows_are_positions || (wgrad && unit == 1),
                                       WindowLoader<MapA, unit, wgrad, as_nchw, Deep>, MatrixLoader<MapA>>;
    using LoaderB = std::conditional_t<rows_are_positions, MatrixLoader<MapB>,
                                       WindowLoader<MapB, unit, wgrad, as_nchw, Deep>>;
    using Mainloop = typename Mainloops::template Loop<T, LoaderA, LoaderB>;
    using Parameters = ImplicitParameters<!rows_are_positions, Deep && !wgrad>;
    return {config_of<Mainloop>(id), ptx::Kernel<Parameters>{tile_kernel<Mainloop, Parameters>}, Deep};
}

// DeepTile alone serves three dimensions.
template <class Mainloops, Form Which, class DeepTile, class... Tiles>
ImplicitKernels implicit_kernels(TileList<Tiles...>) {
    int id = 0;
    return {implicit_kernel<Mainloops, Which, Tiles, false>(id++)...,
            implicit_kernel<Mainloops, Which, DeepTile, true>(sizeof...(Tiles))};
}

template <class Mainloops, class DeepTile, class SweepTiles, class PlanarTiles = SweepTiles,
          class GradientTiles = PlanarTiles>
ImplicitKernels tensor_core_kernels(Form form) {
    return form == Form::sweep ? implicit_kernels<Mainloops, Form::sweep, DeepTile>(SweepTiles{})
           : form == Form::planar_sweep
               ? implicit_kernels<Mainloops, Form::planar_sweep, DeepTile>(PlanarTiles{})
               : implicit_kernels<Mainloops, Form::gradient, DeepTile>(GradientTiles{});
}

// A family's kernels of one form, for the problem's types.
using KernelTable = ImplicitKernels (*)(const rl_problem &problem, Form form);

struct Implicit {
    KernelTable table;
    bool on_tensor_cores;

    int list(rl_call *call) const;
    int plan(rl_call *call) const;
};

} // namespace rl::warp::conv
