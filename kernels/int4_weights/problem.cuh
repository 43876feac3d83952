// What the int4 kernels of all families have in common on the host: their limits, their A and their grid.
#pragma once

#include "core/integers.cuh"
#include "core/tensor.cuh"
#include "int4_weights/records.cuh"

#define RL_INT4_GEMM                                                                                               \
    "gemm type=f16,bf16 b_type=i4 group_size zero_points out mul layout batch batching shared lda ldb ldd offset " \
    "alpha beta bias act=none,relu,gelu,silu split_k split_mode=auto,parallel"

namespace rl::int4_weights {

inline bool takes(const rl_problem &problem) {
    return problem.gemm.b_type == RL_I4;
}

// Returns 0, or rl_fail(...).
int check_limits(rl_call *call, int most_split);

bool allows_split(const rl_gemm &gemm, int split);

// The kernels read A along k, in whole aligned chunks of 16 bytes. Any other A is first copied to the start
// of the scratch. plan_activations adds that launch, and says where A then is.
size_t activation_scratch_bytes(const rl_problem &problem);
int plan_activations(rl_call *call, Matrix &a);

// Kept in rl_candidate::data.
struct Tiling {
    int rows, across; // of a block's tile; `across` counts records
    int split;        // neighbouring blocks that share a tile, each with a part of k

    int columns() const { return across * record_columns; }
    int64_t blocks(const rl_gemm &gemm) const;
};

// With the name, the split, and the scratch and the packed bytes that every kernel needs.
rl_candidate candidate_of(const rl_problem &problem, const Tiling &tiling);
Tiling tiling_of(const rl_candidate &candidate);

double memory_cycles(const rl_device &device, const rl_gemm &gemm);

struct Work {
    int batch, row, across; // where the tile begins
    int part, first_step, steps;
};

// Blocks that run together share their rows of A, which are the larger traffic.
struct Grid {
    Divisor split, tiles_across, tiles_down;
    EvenCut steps;
    int rows, across;

    Grid() = default;
    Grid(const rl_gemm &gemm, const Tiling &tiling);

    PTX_DEVICE Work work() const {
        const auto [tile, part] = split.divide(ptx::block_index().x);
        const auto [rest, tile_across] = tiles_across.divide(tile);
        const auto [batch, tile_down] = tiles_down.divide(rest);
        const int first_step = steps.begin(part);
        return {batch, tile_down * rows, tile_across * across,
                part,  first_step,       steps.begin(part + 1) - first_step};
    }
};

} // namespace rl::int4_weights
