// Huge batches of tiny matrices, as further candidates of a family's `gemm`.
#pragma once

#include "core/family.cuh"

namespace rl::tiny_batch {

// Offers what `list_tiled` offers, and these candidates before or after them if they might win.
int list_beside(rl_call *call, int (*list_tiled)(rl_call *call), bool with_tensor_cores);
bool owns(const rl_candidate &candidate);
int plan(rl_call *call);

// These two make an Operation's functions from the family's own.
template <int (&List)(rl_call *), bool WithTensorCores>
int list_with(rl_call *call) {
    return list_beside(call, List, WithTensorCores);
}

template <int (&Plan)(rl_call *)>
int plan_or(rl_call *call) {
    return owns(*call->candidate) ? plan(call) : Plan(call);
}

} // namespace rl::tiny_batch
