#include "sm90/low_precision/kernel.cuh"

namespace rl::sm90::low_precision {

TileKernels direct_tiles() {
    return kernels_of<
#ifndef RL_ONE_CONFIG
        Direct<Tile<2, 1, 256>>, Direct<Tile<2, 1, 192>>, Direct<Tile<2, 2, 128, true>>,
        Direct<Tile<2, 1, 128>>, Direct<Tile<2, 1, 64>>, Direct<Tile<1, 1, 128>>, Direct<Tile<1, 1, 64>>,
        Direct<Tile<1, 1, 32>>, General<Direct<Tile<2, 1, 256>>>,
#endif
        General<Direct<Tile<1, 1, 64>>>>();
}

TileKernels turned_tiles() {
    return kernels_of<
#ifndef RL_ONE_CONFIG
        Turned<2, 256>, Turned<2, 128>, Turned<2, 32>,
#endif
        General<Turned<1, 64>>>();
}

} // namespace rl::sm90::low_precision
