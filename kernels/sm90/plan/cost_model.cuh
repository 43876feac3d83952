// Predicts a plan's time from the card's rates. It knows no shape by name.
#pragma once

#include "sm90/plan/plan.cuh"

namespace rl::sm90 {

double predict_seconds(const rl_device &device, const Plan &plan);

// The same with further effects, which have been measured only in the 16-bit GEMM.
double predict_gemm_seconds(const rl_device &device, const Plan &plan);

} // namespace rl::sm90
