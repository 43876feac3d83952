#include "int4_weights/problem.cuh"

#include "core/convert.cuh"
#include "int4_weights/pack.cuh"

#include <algorithm>

namespace rl::int4_weights {

namespace {

constexpr int64_t largest_extent = INT32_MAX - 4096;
constexpr double memory_efficiency = 0.92;

ConvertedOperands a_alone(const rl_problem &problem) {
    const StoredMatrix a = GemmOperands(problem).a, nothing = {0, 0, 0, 1, 0, a.type, true};
    return {{a, a.type, true}, {nothing, a.type, true}};
}

} // namespace

int check_limits(rl_call *call, int most_split) {
    const rl_gemm &gemm = call->problem->gemm;
    if (!has_records(gemm))
        return rl_fail(call, "int4 weights need a group_size that is a multiple of 32, or at least k");
    if (gemm.k == 0)
        return rl_fail(call, "int4 weights need a k above 0");
    if (std::max({gemm.m, gemm.n, gemm.k, gemm.batch}) > largest_extent)
        return rl_fail(call, "m, n, k and batch may be up to %lld", static_cast<long long>(largest_extent));
    const int64_t least_split =
        gemm.split.count == 0 && gemm.split.mode != RL_SPLIT_AUTO ? 2 : gemm.split.count;
    if (least_split > std::min(most_split, records_of(gemm).steps))
        return rl_fail(call, "int4 weights are split into at most %d slices, which begin at multiples of %d",
                       most_split, record_k);
    return 0;
}

bool allows_split(const rl_gemm &gemm, int split) {
    if (gemm.split.count > 0)
        return split == gemm.split.count;
    return split <= records_of(gemm).steps && (split > 1 || gemm.split.mode == RL_SPLIT_AUTO);
}

size_t activation_scratch_bytes(const rl_problem &problem) {
    return a_alone(problem).scratch_bytes();
}

int plan_activations(rl_call *call, Matrix &a) {
    rl_call without_b = *call;
    without_b.b = {};
    Matrix no_b;
    if (a_alone(*call->problem).convert(&without_b, call->scratch, a, no_b) != 0)
        return rl_fail(call, "%s", without_b.message);
    return 0;
}

int64_t Tiling::blocks(const rl_gemm &gemm) const {
    return gemm.batch * divide_up<int64_t>(gemm.m, rows) * divide_up<int64_t>(gemm.n, columns()) * split;
}

rl_candidate candidate_of(const rl_problem &problem, const Tiling &tiling) {
    rl_candidate candidate = {};
    snprintf(candidate.name, sizeof candidate.name, "int4_%dx%d", tiling.rows, tiling.columns());
    candidate.split_k = tiling.split;
    candidate.split_mode = tiling.split > 1 ? RL_SPLIT_PARALLEL : RL_SPLIT_AUTO;
    candidate.scratch_bytes = activation_scratch_bytes(problem);
    candidate.packed_bytes = packed_bytes(problem.gemm);
    candidate.tile_m = tiling.rows;
    candidate.tile_n = tiling.columns();
    candidate.tile_k = record_k;
    memcpy(candidate.data, &tiling, sizeof tiling);
    return candidate;
}

Tiling tiling_of(const rl_candidate &candidate) {
    Tiling tiling;
    memcpy(&tiling, candidate.data, sizeof tiling);
    return tiling;
}

double memory_cycles(const rl_device &device, const rl_gemm &gemm) {
    const double rate = memory_efficiency * device.memory_bytes_per_second / device.clock_hz;
    const double bytes = static_cast<double>(packed_bytes(gemm)) +
                         2 * static_cast<double>(gemm.batch * gemm.m) * static_cast<double>(gemm.k);
    return rate > 0 ? bytes / rate : 0;
}

Grid::Grid(const rl_gemm &gemm, const Tiling &tiling)
    : split(tiling.split), tiles_across(divide_up<int64_t>(gemm.n, tiling.columns())),
      tiles_down(divide_up<int64_t>(gemm.m, tiling.rows)), steps(records_of(gemm).steps, tiling.split),
      rows(tiling.rows), across(tiling.across) {}

} // namespace rl::int4_weights
