#include "sm90/gemm.cuh"

sm90::LeanTiles sm90::lean_f16_tiles() {
    return {plain_kernels<RL_F16>(), swapped_kernels<RL_F16>(), gelu_kernels<RL_F16>()};
}
