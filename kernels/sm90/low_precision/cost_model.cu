#include "sm90/low_precision/cost_model.cuh"

#include "sm90/plan/cost_model.cuh"

#include <algorithm>

namespace rl::sm90::low_precision {

namespace {

// What these kernels cost beyond the 16-bit model, in SM cycles. Fitted to cold sweeps of 160 shapes on an
// H200.
constexpr double stream_cycles = 2150, pair_cycles = 500, four_cycles = 920; // of teams
constexpr double pingpong_cycles = 1300;                        // one warpgroup alone stores the last tile
constexpr double general_cycles = 1600, general_slowdown = 0.2; // the latter of large tiles

struct Costs {
    double change_cycles; // for each result of a tile that another follows
    double tile_cycles;   // for each result of a whole tile, once
    double slowdowns[3];  // of the tensor cores, by the number of warpgroups
};

constexpr Costs direct_costs = {0.11, 0.026, {0, 0, 0}}, promoted_costs = {0.062, 0.05, {0.19, 0.093, 0.071}};

double predict(const rl_device &device, const Plan &plan, const Costs &costs) {
    const Choice &choice = plan.choice;
    const TileShape &tile = choice.tile;
    Plan lean = plan; // even a general kernel applies its curve in registers
    lean.choice.tile.is_lean = true;
    const double base = predict_seconds(device, lean) * device.clock_hz + (tile.is_lean ? 0 : general_cycles);

    const int64_t waves = divide_up<int64_t>(plan.items(), choice.teams);
    int64_t steps = waves * divide_up<int64_t>(plan.product.steps(), choice.slices);
    if (choice.stream_teams > 0)
        steps += divide_up<int64_t>(choice.stream_patches * plan.product.steps(), choice.stream_teams);
    const int64_t changes = tile.pingpong ? 0 : waves - (choice.stream_teams > 0 ? 0 : 1);
    const int64_t results =
        std::min<int64_t>(plan.product.m, tile.m) * std::min<int64_t>(plan.product.n, tile.n);

    // Slower tensor cores count as far as they are the limit.
    const double tensor_cycles = static_cast<double>(steps) * tile.m * tile.n / 32;
    const double slowdown =
        costs.slowdowns[tile.warps / 4 - 1] + (tile.is_lean || tile.m < 128 ? 0 : general_slowdown);
    const double extra = slowdown * tensor_cycles * tensor_cycles / base +
                         static_cast<double>(changes * results) * costs.change_cycles +
                         tile.m * tile.n * costs.tile_cycles + (tile.pingpong ? pingpong_cycles : 0) +
                         (choice.stream_teams > 0 ? stream_cycles : 0) +
                         (choice.team_size() > 2   ? four_cycles
                          : choice.team_size() > 1 ? pair_cycles
                                                   : 0);
    return (base + extra) / device.clock_hz;
}

} // namespace

double predict_direct_seconds(const rl_device &device, const Plan &plan) {
    return predict(device, plan, direct_costs);
}

double predict_promoted_seconds(const rl_device &device, const Plan &plan) {
    return predict(device, plan, promoted_costs);
}

} // namespace rl::sm90::low_precision
