// What the emulator keeps in a tensor map, and the rows of global memory that a box stands for.
#pragma once

#include "emulator/in_flight.h"

namespace emulator {

struct BoxLayout {
    uint32_t bytes;
    uint32_t swizzle_span;
    bool rounds_to_tf32;
    std::vector<BoxRow> rows;
};

// Fails unless the map is valid and the running thread may access the rows. The next call reuses the result.
const BoxLayout &lay_out(const Box &box, Direction direction, Site site);

} // namespace emulator
