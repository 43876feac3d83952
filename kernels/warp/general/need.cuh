// Which cases need the general kernel.
#pragma once

#include <ridgeline/kernel.h>

namespace rl::warp {

// For `gemm` and `grouped`.
inline bool needs_general_kernel(const rl_problem &problem) {
    return problem.op == RL_OP_GROUPED || problem.gemm.gate != RL_ACT_NONE ||
           rl_type_bits(problem.gemm.b_type) < 16 || problem.out == RL_E4M3;
}

} // namespace rl::warp
