#include "sm90/low_precision/kernel.cuh"

namespace rl::sm90::low_precision {

TileKernels grouped_tiles() {
    return kernels_of<
#ifndef RL_ONE_CONFIG
        Grouped<Promoted<2, 256>>, Grouped<Promoted<1, 128>>,
#endif
        Grouped<General<Promoted<2, 128>>>>();
}

TileKernels gated_tiles() {
    return kernels_of<
#ifndef RL_ONE_CONFIG
        Gated<2, 256>,
#endif
        Gated<1, 128>>();
}

} // namespace rl::sm90::low_precision
