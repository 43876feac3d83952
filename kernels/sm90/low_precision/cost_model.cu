#include "sm90/low_precision/cost_model.cuh"

#include "sm90/plan/cost_model.cuh"

namespace rl::sm90::low_precision {

double predict_direct_seconds(const rl_device &device, const Plan &plan) {
    return predict_seconds(device, plan);
}

double predict_promoted_seconds(const rl_device &device, const Plan &plan) {
    return predict_seconds(device, plan);
}

} // namespace rl::sm90::low_precision
