// wgrad.
#pragma once

#include "groupwise/tiling.cuh"

namespace rl::groupwise {

// 0 if it cannot run.
int gradient_blocks_per_sm(const rl_call *call, const Geometry &geometry);
int plan_gradient(rl_call *call, const Geometry &geometry);

} // namespace rl::groupwise
