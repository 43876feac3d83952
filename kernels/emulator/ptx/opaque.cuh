// The emulator has no registers to keep a value in.
#pragma once

#include "ptx/compiler.cuh"

namespace ptx {

inline uint32_t opaque(uint32_t value) {
    return value;
}

inline char *opaque(char *pointer) {
    return pointer;
}

} // namespace ptx
