// TMA: one thread moves a box of a four-dimensional tensor. From sm_90 on.
// Shared addresses are multiples of 128, and a box starts at a multiple of 16 bytes in global memory.
#pragma once

#include "ptx/compiler.cuh"
#include "ptx/tensor_shape.cuh"

namespace ptx {

// Of a box's first element, dimension 0 first. They may lie outside the tensor.
struct Coordinates {
    int x, y, z, w;
};

PTX_DEVICE uint64_t cache_policy(Eviction eviction) {
    uint64_t policy;
    if (eviction == Eviction::first)
        asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    else // evict_normal is not the default: it makes lines that many blocks read up to half as slow again
        asm("createpolicy.fractional.L2::evict_unchanged.b64 %0, 1.0;" : "=l"(policy));
    return policy;
}

PTX_DEVICE void prefetch_tensor_map(const TensorMap *map) {
    asm volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory");
}

// Counts the whole box's bytes, zeros included, on the barrier.
PTX_DEVICE void load_box(uint32_t destination, const TensorMap *map, Coordinates at, uint32_t barrier,
                         uint64_t policy) {
    asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint"
                 " [%0], [%1, {%2, %3, %4, %5}], [%6], %7;" ::"r"(destination),
                 "l"(map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(at.w), "r"(barrier), "l"(policy)
                 : "memory");
}

PTX_DEVICE void load_box(uint32_t destination, const TensorMap *map, Coordinates at, uint32_t barrier) {
    asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {%2, %3, %4, %5}], [%6];" ::"r"(destination),
                 "l"(map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(at.w), "r"(barrier)
                 : "memory");
}

// The same, to the same address and barrier in each block of the cluster whose bit is set in `ranks`.
PTX_DEVICE void multicast_box(uint32_t destination, const TensorMap *map, Coordinates at, uint32_t barrier,
                              uint16_t ranks) {
    asm volatile(
        "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
        " [%0], [%1, {%2, %3, %4, %5}], [%6], %7;" ::"r"(destination),
        "l"(map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(at.w), "r"(barrier), "h"(ranks)
        : "memory");
}

PTX_DEVICE void multicast_box(uint32_t destination, const TensorMap *map, Coordinates at, uint32_t barrier,
                              uint16_t ranks, uint64_t policy) {
    asm volatile(
        "cp.async.bulk.tensor.4d.shared::cluster.global.mbarrier::complete_tx::bytes"
        ".multicast::cluster.L2::cache_hint [%0], [%1, {%2, %3, %4, %5}], [%6], %7, %8;" ::"r"(destination),
        "l"(map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(at.w), "r"(barrier), "h"(ranks), "l"(policy)
        : "memory");
}

// The same two for an im2col map.
PTX_DEVICE void load_pixels(uint32_t destination, const TensorMap *map, Coordinates at, Tap tap,
                            uint32_t barrier, uint64_t policy) {
    asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
                 ".L2::cache_hint [%0], [%1, {%2, %3, %4, %5}], [%6], {%7, %8}, %9;" ::"r"(destination),
                 "l"(map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(at.w), "r"(barrier), "h"(tap.x), "h"(tap.y),
                 "l"(policy)
                 : "memory");
}

PTX_DEVICE void multicast_pixels(uint32_t destination, const TensorMap *map, Coordinates at, Tap tap,
                                 uint32_t barrier, uint16_t ranks, uint64_t policy) {
    asm volatile("cp.async.bulk.tensor.4d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
                 ".multicast::cluster.L2::cache_hint"
                 " [%0], [%1, {%2, %3, %4, %5}], [%6], {%7, %8}, %9, %10;" ::"r"(destination),
                 "l"(map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(at.w), "r"(barrier), "h"(tap.x), "h"(tap.y),
                 "h"(ranks), "l"(policy)
                 : "memory");
}

// And for one of rank 5.
PTX_DEVICE void load_voxels(uint32_t destination, const TensorMap *map, Coordinates at, int plane, Tap tap,
                            uint32_t barrier, uint64_t policy) {
    asm volatile(
        "cp.async.bulk.tensor.5d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
        ".L2::cache_hint [%0], [%1, {%2, %3, %4, %5, %6}], [%7], {%8, %9, %10}, %11;" ::"r"(destination),
        "l"(map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(plane), "r"(at.w), "r"(barrier), "h"(tap.x),
        "h"(tap.y), "h"(tap.z), "l"(policy)
        : "memory");
}

PTX_DEVICE void multicast_voxels(uint32_t destination, const TensorMap *map, Coordinates at, int plane,
                                 Tap tap, uint32_t barrier, uint16_t ranks, uint64_t policy) {
    asm volatile("cp.async.bulk.tensor.5d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
                 ".multicast::cluster.L2::cache_hint"
                 " [%0], [%1, {%2, %3, %4, %5, %6}], [%7], {%8, %9, %10}, %11, %12;" ::"r"(destination),
                 "l"(map), "r"(at.x), "r"(at.y), "r"(at.z), "r"(plane), "r"(at.w), "r"(barrier), "h"(tap.x),
                 "h"(tap.y), "h"(tap.z), "h"(ranks), "l"(policy)
                 : "memory");
}

// A hint: brings a box into L2.
PTX_DEVICE void prefetch_box(const TensorMap *map, Coordinates at) {
    asm volatile("cp.async.bulk.prefetch.tensor.4d.L2.global [%0, {%1, %2, %3, %4}];" ::"l"(map), "r"(at.x),
                 "r"(at.y), "r"(at.z), "r"(at.w)
                 : "memory");
}

PTX_DEVICE void store_box(const TensorMap *map, Coordinates at, uint32_t source, uint64_t policy) {
    asm volatile("cp.async.bulk.tensor.4d.global.shared::cta.bulk_group.L2::cache_hint"
                 " [%0, {%1, %2, %3, %4}], [%5], %6;" ::"l"(map),
                 "r"(at.x), "r"(at.y), "r"(at.z), "r"(at.w), "r"(source), "l"(policy)
                 : "memory");
}

PTX_DEVICE void store_box(const TensorMap *map, Coordinates at, uint32_t source) {
    asm volatile(
        "cp.async.bulk.tensor.4d.global.shared::cta.bulk_group [%0, {%1, %2, %3, %4}], [%5];" ::"l"(map),
        "r"(at.x), "r"(at.y), "r"(at.z), "r"(at.w), "r"(source)
        : "memory");
}

// Closes a group of this thread's box stores; it may be empty.
PTX_DEVICE void commit_stores() {
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

// Waits until all but this thread's newest `Pending` groups have read their shared memory.
template <int Pending>
PTX_DEVICE void wait_stores_read() {
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

// A thread that wrote shared memory calls this, and then meets a barrier, before TMA or wgmma reads it.
PTX_DEVICE void fence_async_proxy() {
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

} // namespace ptx
