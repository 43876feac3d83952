#include "sm90/conv/kernel.cuh"

std::vector<rl::sm90::ConvTile> rl::sm90::large_conv_tiles(bool deep) {
    return {
        conv_tile<Tile<2, 1, 256>>(deep),
#ifndef RL_ONE_CONFIG
        conv_tile<Tile<2, 2, 128>>(deep),
        conv_tile<Tile<2, 1, 192>>(deep),
        conv_tile<Tile<2, 2, 128, true>>(deep),
#endif
    };
}
