#include "emulator/size_limit.h"

#include "core/missing_row.h"

#include <cmath>
#include <cstdlib>

namespace emulator {

namespace {

constexpr double default_limit = 1 << 28;

double work_of(double count, double m, double n, double k) {
    const auto round_up = [](double size, double step) { return std::ceil(size / step) * step; };
    return count * round_up(m, 64) * round_up(n, 64) * round_up(k, 32);
}

double work_of(const rl_conv &conv) {
    const auto product = [](int64_t a, int64_t b, int64_t c) { return 1.0 * a * b * c; };
    const double groups = conv.groups;
    const double inputs = conv.c / groups;
    const double outputs = conv.k / groups;
    const double taps = product(conv.r, conv.s, conv.t);
    if (conv.pass == RL_DGRAD)
        return work_of(groups, conv.d * product(conv.n, conv.h, conv.w), inputs, outputs * taps);
    const double pixels = conv.z * product(conv.n, conv.p, conv.q);
    return conv.pass == RL_FPROP ? work_of(groups, pixels, outputs, inputs * taps)
                                 : work_of(groups, outputs, inputs * taps, pixels);
}

} // namespace

double padded_work(const rl_problem &problem) {
    const rl_gemm &gemm = problem.gemm;
    const rl_b2b &b2b = problem.b2b;
    switch (problem.op) {
    case RL_OP_GEMM:
        return work_of(gemm.batch, gemm.m, rl_b_columns(&gemm), gemm.k);
    case RL_OP_GROUPED:
        return problem.grouped.ragged == RL_RAGGED_M
                   ? work_of(problem.grouped.groups, 1.0 * gemm.m / problem.grouped.groups,
                             rl_b_columns(&gemm), gemm.k)
                   : work_of(problem.grouped.groups, gemm.m, rl_b_columns(&gemm),
                             1.0 * gemm.k / problem.grouped.groups);
    case RL_OP_CONV:
        return work_of(problem.conv);
    case RL_OP_B2B:
        return work_of(b2b.batch, b2b.m, b2b.n0, b2b.k0) + work_of(b2b.batch, b2b.m, b2b.n1, b2b.n0);
    }
    missing_row("the operations' work", problem.op);
}

int decline_if_too_big(rl_call *call) {
    double limit = default_limit;
    if (const char *setting = getenv("RIDGELINE_EMULATOR_LIMIT")) {
        char *end = nullptr;
        limit = strtod(setting, &end);
        if (*end != '\0' || !(limit > 0))
            return rl_fail(call, "RIDGELINE_EMULATOR_LIMIT is '%s', not a positive number", setting);
    }
    if (padded_work(*call->problem) <= limit)
        return 0;
    return rl_fail(call, "too big for the emulator: over %.3g multiply-adds in whole tiles", limit);
}

} // namespace emulator
