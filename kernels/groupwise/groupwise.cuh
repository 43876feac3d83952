// Depthwise and grouped convolution on tensor cores, for every family from sm80 on.
#pragma once

#include <ridgeline/kernel.h>

#include <vector>

namespace rl::groupwise {

// What a layer with groups must have for these kernels to take it, or null if it has everything.
const char *unmet_need(const rl_problem &problem);

// Those that suit the case, if any, the most promising first. The last word of their data is the caller's.
std::vector<rl_candidate> candidates(const rl_call *call);
int plan(rl_call *call);

} // namespace rl::groupwise
