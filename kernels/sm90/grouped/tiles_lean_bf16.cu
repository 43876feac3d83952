#include "sm90/grouped/tiles.cuh"

rl::sm90::ExpertTiles rl::sm90::lean_bf16_expert_tiles() {
    return lean_expert_kernels<RL_BF16>();
}
