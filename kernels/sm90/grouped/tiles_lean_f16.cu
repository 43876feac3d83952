#include "sm90/grouped/tiles.cuh"

rl::sm90::ExpertTiles rl::sm90::lean_f16_expert_tiles() {
#ifdef RL_ONE_CONFIG
    return {};
#else
    return lean_expert_kernels<RL_F16>();
#endif
}
