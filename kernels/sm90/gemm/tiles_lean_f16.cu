#include "sm90/gemm/lean_tiles.cuh"

rl::sm90::LeanTiles rl::sm90::lean_f16_tiles() {
    return {plain_kernels<RL_F16>(), curved_kernels<RL_F16>()};
}
