// The emulator does not order global memory, so here this barrier is the ordinary one.
#pragma once

#include "ptx/cluster.cuh"

namespace ptx {

inline void cluster_arrive_sharing(EMULATOR_SITE) {
    emulator::cluster_arrive(true, site);
}

} // namespace ptx
