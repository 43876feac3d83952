#include "sm90/plan/cost_model.cuh"

#include <algorithm>
#include <cmath>

namespace rl::sm90 {

namespace {

// In SM cycles at the highest clock. Fitted to cold sweeps of every option on an H200.
constexpr double launch_cycles = 10100;
constexpr double tensor_slowdown = 1.13;    // the clock drops under load
constexpr double narrow_slowdown = 1.2;     // divided by the tile's width, which each read of A serves
constexpr double block_bytes_a_cycle = 212; // into one SM
constexpr double l2_bytes_a_cycle = 5470;   // out of L2, for every 132 SMs
constexpr double gpc_blocks = 16;           // neighbours whose requests for one line can merge
constexpr double unmerged_share = 0.36;     // of the requests that could
constexpr double scattered_share = 0.86;    // of the requests of clusters, which are dealt out across GPCs

constexpr double loader_cycles = 147;      // to issue a step
constexpr double load_latency = 1310;      // which the stages must cover
constexpr double memory_efficiency = 0.96; // of the theoretical rate
constexpr double refetched_share = 0.32;   // of an operand that many teams miss at once
constexpr double streamed_share = 0.07;    // of stream-K's loads, whose teams are at different k
constexpr double written_share = 0.88;     // of the results, that reach memory before the launch ends
constexpr double item_cycles = 960, pingpong_item_cycles = 370;
constexpr double store_cycles = 0.095; // for each result of a tile
constexpr double general_curve_cycles = 1.3;
constexpr double team_cycles = 550, general_kernel_cycles = 1600;
constexpr double global_cycles = 2840, global_cycles_a_byte = 0.00081;
constexpr double cluster_cycles = 1850, cluster_cycles_a_sum = 0.21;
constexpr double gather_cycles = 3470, gather_cycles_a_sum = 0.156;
constexpr double sharpness = 3.9;

struct Effects {
    // Of slabs whose rows lie across two lines, because of the tile's width or of the operand's.
    double odd_tile_cost, odd_operand_cost;
    double idle_share; // of a last wave's idle blocks, by which it runs faster
    // Cycles for each result of a tile.
    double lean_curve, pingpong_curve;
    double change, paced_change; // between two items
    double pingpong_ending;      // one warpgroup stores the last tile alone
};

constexpr Effects common_effects = {1.52, 1, 0, 0.2, 0, 0, 0, 0};
constexpr Effects gemm_effects = {1.7, 1.55, 0.15, 0.175, 0.09, 0.027, 0.061, 0.058};

// Limits that are close to each other cost more than the largest alone.
double soft_max(std::initializer_list<double> limits) {
    double sum = 0;
    for (const double limit : limits)
        sum += std::pow(limit, sharpness);
    return std::pow(sum, 1 / sharpness);
}

double real(int64_t count) {
    return static_cast<double>(count);
}

// The part of a block's loads of one operand that L2 must serve.
double l2_share(const Plan &plan, Side side) {
    const Choice &choice = plan.choice;
    if (choice.cluster_size() > 1 || 2 * int64_t{choice.stream_patches} > plan.patches())
        return scattered_share / (side == Side::a ? choice.team_n : choice.team_m);
    const double band = real(std::min<int64_t>(choice.band_rows, plan.patch_rows()));
    const double columns = std::clamp(gpc_blocks / band, 1.0, real(plan.patch_columns()));
    const double rows = std::min(gpc_blocks / columns, real(plan.patch_rows()));
    return unmerged_share + (1 - unmerged_share) / (side == Side::a ? columns : rows);
}

double step_cycles(const rl_device &device, const Plan &plan, const Effects &effects) {
    const Choice &choice = plan.choice;
    const BoxLoader a = plan.loader_shape(Side::a), b = plan.loader_shape(Side::b);
    const bool straddles = b.slabs > 0 && choice.tile.n % 64 != 0 && plan.product.n > choice.tile.n;
    const auto operand_cost = [&](const BoxLoader &loader, int64_t extent) {
        return loader.slabs > 0 && extent > 64 && extent % 64 != 0 ? effects.odd_operand_cost : 1;
    };
    const double l2_bytes = a.bytes * l2_share(plan, Side::a) * operand_cost(a, plan.product.m) +
                            b.bytes * l2_share(plan, Side::b) *
                                (straddles ? effects.odd_tile_cost : operand_cost(b, plan.product.n));
    const double l2_rate = l2_bytes_a_cycle * device.sm_count / 132 / (choice.teams * choice.team_size());
    return soft_max(
        {choice.tile.m * choice.tile.n / 32.0 * (tensor_slowdown + narrow_slowdown / choice.tile.n),
         (a.bytes + b.bytes) / block_bytes_a_cycle, l2_bytes / l2_rate, loader_cycles,
         load_latency / (choice.stages - 1)});
}

double streamed_bytes(const rl_device &device, const Plan &plan) {
    const Choice &choice = plan.choice;
    const Product &product = plan.product;
    const double operands = 2 * real(product.m + product.n) * real(product.k);
    const double missed =
        std::max(0.0, 1 - static_cast<double>(device.l2_bytes) / 2 / std::max(operands, 1.0));
    const int rows = choice.tile.m * choice.team_m + choice.tile.n * choice.team_n;
    return 2 * real(product.k) * rows * choice.stream_patches * missed * streamed_share;
}

double memory_cycles(const rl_device &device, const Plan &plan, double waves) {
    const Product &product = plan.product;
    const auto rows_read = [](int64_t rows, int64_t readers) {
        return real(rows) * (1 + refetched_share * (1 - 1 / real(readers)));
    };
    const double read =
        2 * real(product.k) *
        (rows_read(product.m, plan.patch_columns()) + rows_read(product.n, plan.patch_rows()));
    const double written = product.result_bytes * real(product.m) * real(product.n) * written_share *
                           std::max(waves - 1, 0.0) / std::max(waves, 1.0);
    return (real(product.batch) * (read + written) + streamed_bytes(device, plan)) * device.clock_hz /
           (device.memory_bytes_per_second * memory_efficiency);
}

double curve_cycles(const Plan &plan, const Effects &effects) {
    return !plan.product.has_curve ? 0 : plan.choice.tile.is_lean ? effects.lean_curve : general_curve_cycles;
}

// What follows the last mainloop, for a tile of so many sums.
double ending_cycles(const Plan &plan, double sums, const Effects &effects) {
    const Choice &choice = plan.choice;
    const Product &product = plan.product;
    const double store = sums * (store_cycles + curve_cycles(plan, effects) +
                                 (choice.tile.pingpong ? effects.pingpong_ending : 0));
    switch (choice.reduction) {
    case Reduction::none:
        return store;
    case Reduction::global:
        return global_cycles + real(product.batch) * real(product.m) * real(product.n) * choice.slices *
                                   sizeof(float) * global_cycles_a_byte;
    case Reduction::cluster:
        return store + cluster_cycles + sums * cluster_cycles_a_sum;
    default:
        return store + gather_cycles + choice.pieces() * sums * gather_cycles_a_sum;
    }
}

// From one item's mainloop to the next.
double change_cycles(const Plan &plan, double sums, const Effects &effects) {
    const TileShape &tile = plan.choice.tile;
    if (tile.pingpong)
        return pingpong_item_cycles + (plan.product.has_curve ? sums * effects.pingpong_curve : 0);
    const bool is_paced = !tile.overlaps && tile.m * tile.n >= 128 * 128;
    return item_cycles +
           sums * (curve_cycles(plan, effects) + (is_paced ? effects.paced_change : effects.change));
}

double predict(const rl_device &device, const Plan &plan, const Effects &effects) {
    const Choice &choice = plan.choice;
    const TileShape &tile = choice.tile;
    const Product &product = plan.product;
    const int64_t waves = divide_up<int64_t>(plan.items(), choice.teams);
    const double idle =
        waves > 1 && choice.stream_teams == 0 ? real(waves) - real(plan.items()) / choice.teams : 0;
    double steps =
        (real(waves) - idle * effects.idle_share) * real(divide_up<int64_t>(product.steps(), choice.slices));
    if (choice.stream_teams > 0)
        steps += real(divide_up<int64_t>(choice.stream_patches * product.steps(), choice.stream_teams));
    const double sums = real(std::min<int64_t>(product.m, tile.m) * std::min<int64_t>(product.n, tile.n));
    const double changes = real(std::max<int64_t>(waves - 1, 0));
    const double multiplying =
        steps * step_cycles(device, plan, effects) + changes * change_cycles(plan, sums, effects);
    const double starting = launch_cycles + (choice.team_size() > 1 ? team_cycles : 0) +
                            (tile.is_lean ? 0 : general_kernel_cycles);
    const double working =
        soft_max({multiplying, changes * sums * (store_cycles + curve_cycles(plan, effects)),
                  memory_cycles(device, plan, real(waves))});
    return (starting + working + ending_cycles(plan, sums, effects)) / device.clock_hz;
}

} // namespace

double predict_seconds(const rl_device &device, const Plan &plan) {
    return predict(device, plan, common_effects);
}

double predict_gemm_seconds(const rl_device &device, const Plan &plan) {
    return predict(device, plan, gemm_effects);
}

} // namespace rl::sm90
