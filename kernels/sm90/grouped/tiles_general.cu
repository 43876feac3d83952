#include "sm90/grouped/tiles.cuh"

rl::sm90::ExpertTiles rl::sm90::general_expert_tiles() {
#ifdef RL_ONE_CONFIG
    constexpr int consumers = 1, side = 64;
#else
    constexpr int consumers = 2, side = 128;
#endif
    return {{ragged_m_kernels<float_forms, any_type, RaggedTile<consumers, side, false>>(),
             ragged_m_kernels<float_forms, any_type, RaggedTile<consumers, side, true>>()},
            ragged_k_kernels<float_forms, any_type, Tile<consumers, 1, side>>(),
            gated_kernels<float_forms, any_type, Tile<consumers, 1, 64>>()};
}
