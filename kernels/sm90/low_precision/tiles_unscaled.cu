#include "sm90/low_precision/kernel.cuh"

namespace rl::sm90::low_precision {

TileKernels unscaled_tiles() {
    return kernels_of<
#ifndef RL_ONE_CONFIG
        Unscaled<2, 256>, Unscaled<2, 224>, Unscaled<2, 192, 3>, Unscaled<3, 128>, Unscaled<2, 160, 3>,
        Unscaled<2, 128>, Unscaled<2, 64>, Unscaled<1, 128>, Unscaled<1, 64>, Unscaled<1, 32>,
#endif
        Unscaled<2, 176, 3>>();
}

} // namespace rl::sm90::low_precision
