// The conv operation of the families without TMA: an implicit GEMM, and paths for layers that it suits badly.
#pragma once

#include "warp/conv/implicit.cuh"
#include "warp/conv/path.cuh"

// For rl_kernel.accepts, after the family's own "conv type=... acc=...".
#define RL_CONV_KEYS                                                                                         \
    RL_CONV_AXIS_KEYS                                                                                        \
    " pass groups layout filter_type out mul alpha beta bias act=none,relu,gelu,silu split_k split_mode"

namespace rl::warp::conv {

struct Methods {
    int least_capability;
    Implicit implicit;
    std::vector<Path> paths; // the first candidate of the first that has any is the default

    int list(rl_call *call) const;
    int plan(rl_call *call) const;
};

} // namespace rl::warp::conv
