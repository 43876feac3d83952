// Hides where a value came from. nvcc then keeps it in registers, and does not compute it anew in a loop.
#pragma once

#include "ptx/compiler.cuh"

namespace ptx {

PTX_DEVICE uint32_t opaque(uint32_t value) {
    asm volatile("" : "+r"(value));
    return value;
}

PTX_DEVICE char *opaque(char *pointer) {
    asm volatile("" : "+l"(pointer));
    return pointer;
}

} // namespace ptx
