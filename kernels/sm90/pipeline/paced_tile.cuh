// A tile too large to hold its rounded results through the next mainloop, or to stage them all at once.
#pragma once

#include "sm90/pipeline/tile.cuh"

namespace rl::sm90 {

// Each warp stores its results as it rounds them, through `Buffers` chunks of staging, which leaves more for
// the ring.
template <class Plain, int Buffers = 2>
struct Paced : Plain {
    static constexpr bool overlaps = false;
    static constexpr int staging_bytes = Buffers * chunk_bytes;
    static constexpr int stages_offset = barrier_bytes + 4 * Plain::consumers * staging_bytes;
};

} // namespace rl::sm90
