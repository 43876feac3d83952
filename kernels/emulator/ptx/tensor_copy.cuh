// TMA on the emulator. Caches are not modelled, so hints do nothing.
#pragma once

#include "emulator/hopper.h"
#include "ptx/compiler.cuh"

namespace ptx {

struct Coordinates {
    int x, y, z, w;
};

namespace detail {

inline emulator::Box box(const TensorMap *map, Coordinates at) {
    return {map, 4, {at.x, at.y, at.z, at.w}};
}

inline emulator::Box pixels(const TensorMap *map, Coordinates at, Tap tap) {
    return {map, 4, {at.x, at.y, at.z, at.w}, true, tap};
}

inline emulator::Box voxels(const TensorMap *map, Coordinates at, int plane, Tap tap) {
    return {map, 5, {at.x, at.y, at.z, plane, at.w}, true, tap};
}

} // namespace detail

inline uint64_t cache_policy(Eviction) {
    return 0;
}

inline void prefetch_tensor_map(const TensorMap *) {}

inline void load_box(uint32_t destination, const TensorMap *map, Coordinates at, uint32_t barrier,
                     uint64_t = 0, EMULATOR_SITE) {
    emulator::load_box(destination, detail::box(map, at), barrier, site);
}

inline void multicast_box(uint32_t destination, const TensorMap *map, Coordinates at, uint32_t barrier,
                          uint16_t ranks, uint64_t = 0, EMULATOR_SITE) {
    emulator::multicast_box(destination, detail::box(map, at), barrier, ranks, site);
}

inline void load_pixels(uint32_t destination, const TensorMap *map, Coordinates at, Tap tap, uint32_t barrier,
                        uint64_t = 0, EMULATOR_SITE) {
    emulator::load_box(destination, detail::pixels(map, at, tap), barrier, site);
}

inline void multicast_pixels(uint32_t destination, const TensorMap *map, Coordinates at, Tap tap,
                             uint32_t barrier, uint16_t ranks, uint64_t = 0, EMULATOR_SITE) {
    emulator::multicast_box(destination, detail::pixels(map, at, tap), barrier, ranks, site);
}

inline void load_voxels(uint32_t destination, const TensorMap *map, Coordinates at, int plane, Tap tap,
                        uint32_t barrier, uint64_t = 0, EMULATOR_SITE) {
    emulator::load_box(destination, detail::voxels(map, at, plane, tap), barrier, site);
}

inline void multicast_voxels(uint32_t destination, const TensorMap *map, Coordinates at, int plane, Tap tap,
                             uint32_t barrier, uint16_t ranks, uint64_t = 0, EMULATOR_SITE) {
    emulator::multicast_box(destination, detail::voxels(map, at, plane, tap), barrier, ranks, site);
}

inline void prefetch_box(const TensorMap *, Coordinates) {}

inline void store_box(const TensorMap *map, Coordinates at, uint32_t source, uint64_t = 0, EMULATOR_SITE) {
    emulator::store_box(detail::box(map, at), source, site);
}

inline void commit_stores() {
    emulator::commit_stores();
}

template <int Pending>
void wait_stores_read() {
    emulator::wait_stores(Pending);
}

inline void fence_async_proxy() {
    emulator::fence_async_proxy();
}

} // namespace ptx
