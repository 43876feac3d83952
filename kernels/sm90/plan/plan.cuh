// The host's side of a launch: from a problem and a choice to the schedule, the ring and the scratch.
#pragma once

#include "core/launches.cuh"
#include "sm90/epilogue/output.cuh"
#include "sm90/epilogue/reduce_kernel.cuh"
#include "sm90/pipeline/box_loader.cuh"
#include "sm90/pipeline/head_start.cuh"

#include <utility>

namespace rl::sm90 {

constexpr unsigned bit_of(Reduction reduction) {
    return 1U << static_cast<int>(reduction);
}

struct TileShape {
    int m, n;
    int warps, threads, stages_offset;
    bool pingpong, overlaps, swapped;
    bool is_lean = false;
    unsigned reductions = ~0U; // that its kernel is to be used for
};

template <class Tile>
constexpr TileShape shape_of() {
    return {Tile::m,        Tile::n,        Tile::warps,  Tile::threads, Tile::stages_offset,
            Tile::pingpong, Tile::overlaps, Tile::swapped};
}

// Any operation, as the GEMM that the mainloop sees.
struct Product {
    int64_t m, n, k, batch;
    bool a_transposed, b_transposed; // k is not contiguous
    int result_bytes;                // of one element
    bool has_curve = false;          // an activation such as GELU
    bool tiles_may_overlap = false;

    // An empty sum still takes a step, of zeros.
    int64_t steps() const { return k == 0 ? 1 : divide_up<int64_t>(k, step_k); }
    Product as_seen_by(const TileShape &tile) const {
        Product seen = *this;
        if (tile.swapped) {
            std::swap(seen.m, seen.n);
            std::swap(seen.a_transposed, seen.b_transposed);
        }
        return seen;
    }
};

// One way to run a product. It travels in rl_candidate::data.
struct Choice {
    int tile_index;
    TileShape tile;
    int team_m = 1, team_n = 1; // blocks that multicast: 1, 2 or 4 each way
    Reduction reduction = Reduction::none;
    int slices = 1; // 1 for stream-K
    int teams = 1;
    int stream_patches = 0, stream_teams = 0;
    int stages = 0;
    int band_rows = 1;         // in patches
    bool follows_gpcs = false; // the teams of a GPC take neighbouring patches

    int team_size() const { return team_m * team_n; }
    // Of a tile that is split.
    int pieces() const {
        return stream_teams > 0 ? ptx::max(2, divide_up(stream_teams, stream_patches)) : slices;
    }
    int cluster_size() const { return reduction == Reduction::cluster ? slices : team_size(); }
};

struct Plan {
    Product product; // as the tile sees it
    Choice choice;

    int64_t patch_rows() const { return divide_up<int64_t>(product.m, choice.tile.m * choice.team_m); }
    int64_t patch_columns() const { return divide_up<int64_t>(product.n, choice.tile.n * choice.team_n); }
    int64_t patches() const { return product.batch * patch_rows() * patch_columns(); }
    int64_t items() const { return (patches() - choice.stream_patches) * choice.slices; }

    int stage_bytes() const;
    size_t shared_bytes() const;
    size_t flag_bytes() const;
    size_t scratch_bytes() const;

    Schedule schedule() const;
    ListedSchedule listed_schedule() const;
    RingShape ring() const { return {choice.stages, stage_bytes(), choice.team_size()}; }
    Exchange exchange(void *scratch) const;
    ptx::Launch launch(const char *name) const;
    ReduceShape reduce_shape(const Exchange &exchange) const;

    // What one block fetches of an operand each step: all but the map and the items.
    BoxLoader loader_shape(Side side) const;
    HeadStart head_start(Side side, const Batched &items, int64_t stored_row_bytes) const;
    // Returns 0, or rl_fail(...).
    int make_loader(rl_call *call, Side side, const Batched &items, int64_t stored_row_bytes,
                    BoxLoader &loader) const;
    int make_output(rl_call *call, const Destination &destination, Output &output) const;
};

// The kernel, and the reduction after it if there is one. A dependent kernel may start early.
template <class Parameters>
int add_launches(rl_call *call, const Plan &plan, ptx::Kernel<Parameters> kernel,
                 const Parameters &parameters, bool dependent) {
    ptx::Launch launch = plan.launch(call->candidate->name);
    launch.dependent = dependent;
    if (add_launch(call, kernel, launch, parameters) != 0)
        return -1;
    if (plan.choice.reduction != Reduction::global)
        return 0;
    using Result = decltype(parameters.output);
    const ReduceParameters<Result> reduce = {plan.reduce_shape(parameters.exchange), parameters.output};
    const int64_t blocks = plan.patches() * plan.choice.team_size() * reduce.shape.tile_blocks.value;
    return add_launch(call, sm90_reduce<Result>,
                      {"reduce", {blocks}, reduce_threads, reduce_threads * sizeof(Quad), {}, true}, reduce);
}

} // namespace rl::sm90
