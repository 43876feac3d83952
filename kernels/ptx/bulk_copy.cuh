// Copies by the copy engine with no tensor map, so with nothing to fetch first. From sm_90 on.
#pragma once

#include "ptx/compiler.cuh"

namespace ptx {

// Both addresses and the size are multiples of 16. Counts the bytes on the barrier.
PTX_DEVICE void load_range(uint32_t destination, const void *source, uint32_t bytes, uint32_t barrier,
                           uint64_t policy) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint"
                 " [%0], [%1], %2, [%3], %4;" ::"r"(destination),
                 "l"(source), "r"(bytes), "r"(barrier), "l"(policy)
                 : "memory");
}

} // namespace ptx
