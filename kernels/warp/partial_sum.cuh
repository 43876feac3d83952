// How the partial sums of split-K are added.
#pragma once

#include "core/output.cuh"

namespace rl::warp {

// An Output whose sums may be the bits of integers overloads this.
template <class Mapping>
PTX_DEVICE float add_partial(const Output<Mapping> &, float sum, float term) {
    return sum + term;
}

} // namespace rl::warp
