// The low-precision kernels that a build has. Each list is compiled in a file of its own.
#pragma once

#include "sm90/low_precision/parameters.cuh"
#include "sm90/plan/plan.cuh"

#include <vector>

namespace rl::sm90::low_precision {

struct TileKernel {
    TileShape shape;
    ptx::Kernel<Parameters> kernel;
};

using TileKernels = std::vector<TileKernel>;

TileKernels direct_tiles();
TileKernels promoted_tiles();
TileKernels block_scaled_tiles();
TileKernels unscaled_tiles();
TileKernels turned_tiles();

// These promote.
TileKernels grouped_tiles();
TileKernels gated_tiles();

inline bool is_gated(const rl_problem &problem) {
    return problem.gemm.gate != RL_ACT_NONE;
}

inline bool runs_as_groups(const rl_problem &problem) {
    return problem.op == RL_OP_GROUPED || is_gated(problem);
}

inline bool promotes(const rl_problem &problem) {
    return (is_fp8(problem.type) && problem.acc == RL_F32) || problem.gemm.scale == RL_SCALE_BLOCK ||
           runs_as_groups(problem);
}

} // namespace rl::sm90::low_precision
