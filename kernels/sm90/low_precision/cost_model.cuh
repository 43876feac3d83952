// Predicts the time of a plan for the low-precision kernels.
#pragma once

#include "sm90/plan/plan.cuh"

namespace rl::sm90::low_precision {

double predict_direct_seconds(const rl_device &device, const Plan &plan);
double predict_promoted_seconds(const rl_device &device, const Plan &plan);

} // namespace rl::sm90::low_precision
