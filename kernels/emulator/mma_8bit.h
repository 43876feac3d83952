// mma.sync on 8-bit operands.
#pragma once

#include "emulator/site.h"

#include <ridgeline/kernel.h>

namespace emulator {

struct ByteFragments {
    void *d;
    const uint32_t *a, *b;
    rl_type a_type, b_type;
};

void mma_m16n8k32(ByteFragments fragments, Site site);

} // namespace emulator
