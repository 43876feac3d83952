// Where fusing does not pay, a family runs b2b as two of its own GEMMs, with the intermediate in scratch.
#pragma once

#include "core/b2b/options.cuh"
#include "core/family.cuh"

namespace rl::b2b {

// Of a family's GEMM, in the cycles of its model of the fused kernels.
struct GemmCosts {
    double multiply_add_rate;   // of an SM's tensor cores
    double launch_cycles;       // to start and end
    double memory_slowdown = 1; // against the memory's theoretical rate
};

// As offer_options, with the two GEMMs first if they should win, and last if they might.
int offer_with_two_gemms(rl_call *call, const std::vector<Option> &fused, const Family &family,
                         const GemmCosts &costs);

bool is_two_gemms(const rl_candidate &candidate);
int plan_two_gemms(rl_call *call, const Family &family);

} // namespace rl::b2b
