#include "sm90/b2b/plan.cuh"

#include "sm90/b2b/result.cuh"

#include <algorithm>

namespace rl::sm90::b2b {

namespace {

using rl::b2b::Geometry;
using rl::b2b::overlapped;

// In SM cycles, or work a cycle for one SM.
constexpr double start_latency = 3000, chunk_latency = 300, tile_latency = 300;
constexpr double load_rate = 32, store_rate = 24, shared_rate = 128;

// Cycles of one warp for each sum of a lane.
double epilogue_cost(const rl_epilogue &epilogue) {
    return 1.5 + (scales_or_adds(epilogue) ? 3 : 0) + (is_floor(epilogue.act) ? 0 : 9);
}

struct Counts {
    int64_t steps, chunks, slabs; // the last in a chunk

    Counts(const rl_b2b &b2b, const Geometry &tile)
        : steps(divide_up<int64_t>(b2b.k0, step_k)), chunks(divide_up<int64_t>(b2b.n0, tile.n0)),
          slabs(tile.n0 / step_k) {}
};

// Hands out shared memory to the three rings.
class Budget {
  public:
    explicit Budget(int64_t bytes) : left(bytes) {}

    bool is_overdrawn() const { return left < 0; }

    Supply open(int rows, int64_t stages) {
        left -= stages * rows * row_bytes;
        Supply supply = {};
        supply.ring.stages = static_cast<int>(stages);
        supply.ring.stage_bytes = rows * row_bytes;
        supply.ring.sharers = 1;
        return supply;
    }

    // To at least `stages`, leaving `reserve` bytes.
    bool grow(Supply &supply, int64_t stages, int64_t reserve = 0) {
        const int64_t bytes = (stages - supply.ring.stages) * supply.ring.stage_bytes;
        if (bytes <= 0)
            return true;
        if (stages > max_stages || bytes + reserve > left)
            return false;
        left -= bytes;
        supply.ring.stages = static_cast<int>(stages);
        return true;
    }

  private:
    int64_t left;
};

// Weights that are kept save the most traffic, if A still gets enough stages to hide the wait for memory.
// Whatever is left deepens the rings that stream.
bool plan_rings(Layout &layout, Budget budget, const Geometry &tile, const Counts &counts) {
    const int64_t least = std::min<int64_t>(2, counts.steps);
    layout.a = budget.open(tile.m, least);
    layout.b0 = budget.open(tile.n0, least);
    layout.b1 = budget.open(tile.n1, counts.slabs);
    if (budget.is_overdrawn())
        return false;
    const int64_t reserve = (std::min<int64_t>(4, counts.steps) - least) * layout.a.ring.stage_bytes;
    const auto keep_weights = [&](Budget trial, Supply b0, Supply b1) {
        if (!trial.grow(b0, counts.chunks * counts.steps, reserve) ||
            !trial.grow(b1, counts.chunks * counts.slabs, reserve))
            return;
        b0.kept = b1.kept = true;
        budget = trial;
        layout.b0 = b0;
        layout.b1 = b1;
    };
    keep_weights(budget, layout.b0, layout.b1);
    if (!layout.b0.kept) {
        layout.b1.kept = counts.chunks == 1;
        budget.grow(layout.b0, 3);
    }
    layout.a.kept = counts.chunks > 1 && budget.grow(layout.a, counts.steps);
    for (int stages = 2; stages <= 8; stages++) {
        if (!layout.b0.kept)
            budget.grow(layout.b0, stages);
        if (!layout.b1.kept)
            budget.grow(layout.b1, std::min<int64_t>(stages, 2 * counts.slabs));
        if (stages <= 2 * counts.steps)
            budget.grow(layout.a, stages);
    }
    return true;
}

// Appends a table if the epilogue needs one. False if it would be too long.
bool add_table(Layout &layout, Table &table, const rl_epilogue &epilogue, int64_t columns) {
    constexpr int64_t most_columns = 8192;
    if ((!scales_or_adds(epilogue) && is_floor(epilogue.act)) || adds(epilogue, RL_BIAS_MATRIX))
        return true;
    if (columns > most_columns)
        return false;
    table = {layout.bytes, static_cast<int>(columns)};
    layout.bytes += 4 * table.columns;
    return true;
}

} // namespace

std::optional<Layout> plan_layout(const rl_call *call, const Geometry &tile, bool with_tables) {
    const rl_problem &problem = *call->problem;
    const rl_b2b &b2b = problem.b2b;
    Layout layout = {};
    const bool is_usual = problem.out == problem.type && b2b.n1 % 8 == 0 && is_floor(b2b.epilogue1.act);
    layout.path = is_usual ? ResultPath::chunks : ResultPath::general;
    layout.staging_offset = intermediate_offset + (tile.design == Design::staged ? tile.m * tile.n0 * 2 : 0);
    layout.warp_staging_bytes = layout.path == ResultPath::general    ? general_staging_bytes
                                : adds(b2b.epilogue1, RL_BIAS_MATRIX) ? divide_up(tile.n1, 64) * band_bytes
                                                                      : band_bytes;
    layout.bytes = layout.staging_offset + tile.m / 16 * layout.warp_staging_bytes;
    if (with_tables && !(add_table(layout, layout.c0, b2b.epilogue0, round_up<int64_t>(b2b.n0, tile.n0)) &&
                         add_table(layout, layout.c1, b2b.epilogue1, round_up<int64_t>(b2b.n1, tile.n1))))
        return std::nullopt;
    layout.bytes = round_up(layout.bytes, 1024);
    const Budget budget(static_cast<int64_t>(call->device->shared_bytes_per_block) - layout.bytes);
    const Counts counts(b2b, tile);
    if (!plan_rings(layout, budget, tile, counts))
        return std::nullopt;
    for (Supply *supply : {&layout.a, &layout.b0, &layout.b1}) {
        supply->offset = layout.bytes;
        layout.bytes += supply->ring.stages * supply->ring.stage_bytes;
    }
    return layout;
}

double predict_cycles(const rl_call *call, const Geometry &tile, const Layout &layout) {
    const rl_b2b &b2b = call->problem->b2b;
    const Counts counts(b2b, tile);
    const auto chunks = static_cast<double>(counts.chunks);
    const auto k0 = static_cast<double>(round_up<int64_t>(b2b.k0, step_k / 2));
    const double warpgroups = tile.m / 64.0, n0 = chunks * tile.n0;

    // One warpgroup's time on the tensor cores and off them, for a tile.
    const double math = 64 * n0 * (k0 + tile.n1) / multiply_add_rate;
    const double other =
        (n0 * epilogue_cost(b2b.epilogue0) + tile.n1 * (2 + epilogue_cost(b2b.epilogue1))) / 2 +
        (tile.design == Design::staged ? 2 * 128 * n0 / shared_rate : 0) + chunks * chunk_latency +
        tile_latency;
    const double weights = 2 * n0 * (k0 + tile.n1) / load_rate;
    const double moving = 2 * tile.m * k0 * (layout.a.kept ? 1 : chunks) / load_rate +
                          (layout.b0.kept ? 0 : weights) + 2.0 * tile.m * tile.n1 / store_rate;
    const double per_tile = overlapped(overlapped(warpgroups * math, math + other), moving);
    const int64_t tiles = divide_up<int64_t>(rl::b2b::count_tiles(b2b, tile), call->device->sm_count);
    return start_latency +
           overlapped(static_cast<double>(tiles) * per_tile + (layout.b0.kept ? weights / 2 : 0),
                      rl::b2b::memory_cycles(call));
}

} // namespace rl::sm90::b2b
