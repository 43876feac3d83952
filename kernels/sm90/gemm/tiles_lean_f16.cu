#include "sm90/gemm/gemm.cuh"

rl::sm90::LeanTiles rl::sm90::lean_f16_tiles() {
    return {plain_kernels<RL_F16>(), swapped_kernels<RL_F16>(), curved_kernels<RL_F16>()};
}
