// What the wrapper of cp.async.bulk calls.
#pragma once

#include "emulator/instructions.h"

namespace emulator {

void load_range(uint32_t destination, const void *source, uint32_t bytes, uint32_t barrier, Site site);

} // namespace emulator
