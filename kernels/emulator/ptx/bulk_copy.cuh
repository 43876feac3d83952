// Copies with no tensor map, on the emulator.
#pragma once

#include "emulator/bulk_copy.h"
#include "ptx/compiler.cuh"

namespace ptx {

inline void load_range(uint32_t destination, const void *source, uint32_t bytes, uint32_t barrier, uint64_t,
                       EMULATOR_SITE) {
    emulator::load_range(destination, source, bytes, barrier, site);
}

} // namespace ptx
