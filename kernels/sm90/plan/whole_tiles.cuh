// What the host's side of the gated and the grouped kernels has in common. They never split a tile's sum.
#pragma once

#include "core/convert.cuh"
#include "sm90/plan/search.cuh"

namespace rl::sm90 {

template <class Parameters>
struct TileKernel {
    TileShape shape;
    ptx::Kernel<Parameters> kernel;
};

template <class Parameters>
Demand whole_tile_demand(rl_call *call, const Product &product,
                         const std::vector<TileKernel<Parameters>> &tiles, size_t own_scratch_bytes) {
    Demand demand = {product,
                     {1, RL_SPLIT_AUTO},
                     {},
                     own_scratch_bytes,
                     true,
                     [call, tiles](int index, const ptx::Launch &launch) {
                         return ptx::resident_clusters(call, tiles[static_cast<size_t>(index)].kernel,
                                                       launch);
                     }};
    demand.largest_team = 4;
    for (const TileKernel<Parameters> &tile : tiles)
        demand.tiles.push_back(tile.shape);
    return demand;
}

// Returns 0, or -1 after rl_fail.
inline int list_whole_tiles(rl_call *call, const Demand &demand) {
    const std::vector<Option> options = find_options(call, demand);
    if (options.empty())
        return -1;
    call->message[0] = '\0';
    offer_options(call, demand, options);
    return 0;
}

// For the lean kernels: a result of the operands' type with aligned rows, and no matrix C.
inline bool has_usual_result(const rl_problem &problem) {
    const rl_gemm &gemm = problem.gemm;
    return problem.out == problem.type && !adds(gemm.epilogue, RL_BIAS_MATRIX) &&
           (gemm.n | gemm.ldd | gemm.offset) % 8 == 0;
}

// B keeps its layout, unless a gate's B1 would then begin off 16-byte alignment.
inline Conversion conversion_of_b(const rl_problem &problem) {
    const StoredMatrix b = GemmOperands(problem).b;
    return {b, problem.type, b.k_major || (problem.gemm.gate != RL_ACT_NONE && problem.gemm.n % 8 != 0)};
}

// Of a gate's B1, where the plan is that of the result. Returns 0, or rl_fail(...).
inline int make_up_loader(rl_call *call, const Plan &plan, const Matrix &b, BoxLoader &loader) {
    Batched up = b.items;
    if (plan.product.k > 0)
        up.first += plan.product.n * (plan.product.b_transposed ? 2 : b.row_bytes);
    if (plan.make_loader(call, Side::b, up, b.row_bytes, loader) != 0)
        return -1;
    if (plan.product.k > 0)
        loader.items = b.items; // the pointers of a batch are B0's
    return 0;
}

// For an Output whose values have passed a gate.
constexpr rl_epilogue mere_rounding = {1, 0, RL_BIAS_VECTOR, RL_ACT_NONE};

} // namespace rl::sm90
