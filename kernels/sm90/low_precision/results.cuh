// Chooses the steps of the low-precision epilogue, and its way to store.
#pragma once

#include "sm90/low_precision/epilogue.cuh"
#include "sm90/plan/plan.cuh"

namespace rl::sm90::low_precision {

// Whether a lean kernel can store them.
bool has_lean_results(const rl_problem &problem);

// Returns 0, or rl_fail(...).
int plan_results(rl_call *call, const Plan &plan, Results &results);

} // namespace rl::sm90::low_precision
