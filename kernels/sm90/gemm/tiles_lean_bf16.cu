#include "sm90/gemm/lean_tiles.cuh"

rl::sm90::LeanTiles rl::sm90::lean_bf16_tiles() {
    return {plain_kernels<RL_BF16>(), curved_kernels<RL_BF16>()};
}
