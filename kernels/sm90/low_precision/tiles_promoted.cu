#include "sm90/low_precision/kernel.cuh"

namespace rl::sm90::low_precision {

TileKernels promoted_tiles() {
    return kernels_of<
#ifndef RL_ONE_CONFIG
        General<Promoted<2, 256>>,
#endif
        General<Promoted<1, 64>>>();
}

TileKernels block_scaled_tiles() {
    return kernels_of<
#ifndef RL_ONE_CONFIG
        BlockScaled<2, 256, 4>, BlockScaled<2, 192, 3>, BlockScaled<3, 128>, BlockScaled<2, 128>,
        BlockScaled<2, 64>, BlockScaled<1, 128>, BlockScaled<1, 64>, BlockScaled<1, 32>
#endif
        >();
}

} // namespace rl::sm90::low_precision
