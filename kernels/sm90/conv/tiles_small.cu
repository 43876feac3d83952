#include "sm90/conv/kernel.cuh"

std::vector<rl::sm90::ConvTile> rl::sm90::small_conv_tiles([[maybe_unused]] bool deep) {
    return {
#ifndef RL_ONE_CONFIG
        conv_tile<Tile<2, 1, 128>>(deep), conv_tile<Tile<1, 1, 128>>(deep),
        conv_tile<Tile<2, 2, 64>>(deep),  conv_tile<Tile<2, 2, 64, true>>(deep),
        conv_tile<Tile<1, 1, 192>>(deep),
#endif
    };
}
