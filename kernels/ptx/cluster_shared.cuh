// A cheaper cluster barrier, for blocks that only read each other's shared memory. From sm_90 on.
#pragma once

#include "ptx/cluster.cuh"

namespace ptx {

// cluster_arrive, but it publishes only writes to this block's shared memory, so needs no device-wide fence.
PTX_DEVICE void cluster_arrive_sharing() {
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    asm volatile("fence.release.sync_restrict::shared::cta.cluster;" ::: "memory");
    cluster_arrive_relaxed();
#else
    cluster_arrive();
#endif
}

} // namespace ptx
