// The kernel that adds up wgrad's slices in a fixed order, and finishes the result.
//
// The slices lie end to end in the scratch. One holds fp32 sums by octet of k, row of the filter, unit, c
// within the unit's octet, and last those k of the octet that are in c's group.
#pragma once

#include "groupwise/tiling.cuh"

namespace rl::groupwise {

// Follows the kernel that writes them, which may allow it to start early.
int plan_gradient_sum(rl_call *call, const Geometry &geometry);

} // namespace rl::groupwise
