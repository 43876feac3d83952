#include "sm90/grouped/grouped.cuh"

#include "sm90/grouped/ragged_k.cuh"
#include "sm90/grouped/ragged_m.cuh"

#include <algorithm>

int rl::sm90::list_grouped(rl_call *call) {
    constexpr int64_t largest_extent = INT32_MAX - 4096; // an index may run a tile past the end
    const rl_gemm &gemm = call->problem->gemm;
    const int64_t extent = std::max({gemm.m, rl_b_columns(&gemm), gemm.k});
    if (extent > largest_extent)
        return rl_fail(call, "m, n and k may be up to %lld, not %lld", static_cast<long long>(largest_extent),
                       static_cast<long long>(extent));
    return call->problem->grouped.ragged == RL_RAGGED_M ? list_ragged_m(call) : list_ragged_k(call);
}

int rl::sm90::plan_grouped(rl_call *call) {
    return call->problem->grouped.ragged == RL_RAGGED_M ? plan_ragged_m(call) : plan_ragged_k(call);
}
