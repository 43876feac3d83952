// Kernels outside the implicit GEMM, for layers that would leave most of its tiles empty.
#pragma once

#include "warp/conv/geometry.cuh"

namespace rl::warp::conv {

// A path splits as it sees fit, so a case that demands a split passes it by. So does one with a third axis.
struct Path {
    // Those that suit the case, if any. The last word of a candidate's data is not the path's.
    std::vector<rl_candidate> (*candidates)(const rl_call *call);
    int (*plan)(rl_call *call);
};

// On CUDA cores, for every family.
Path few_channels_path(bool has_tensor_cores);
Path depthwise_path();
Path depthwise_gradient_path();

// `variant` comes back as data[0].
inline rl_candidate path_candidate(const char *name, int variant, rl_instruction instruction) {
    rl_candidate candidate = {};
    snprintf(candidate.name, sizeof candidate.name, "%s_%d", name, variant);
    candidate.instruction = instruction;
    candidate.data[0] = static_cast<uint64_t>(variant);
    return candidate;
}

inline int variant_of(const rl_call *call) {
    return static_cast<int>(call->candidate->data[0]);
}

} // namespace rl::warp::conv
