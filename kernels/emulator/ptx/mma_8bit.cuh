// mma.sync on 8-bit operands on the emulator.
#pragma once

#include "emulator/mma_8bit.h"
#include "ptx/compiler.cuh"

namespace ptx {

inline void mma_m16n8k32(int32_t *d, const uint32_t *a, const uint32_t *b, EMULATOR_SITE) {
    emulator::mma_m16n8k32({d, a, b, RL_I8, RL_I8}, site);
}

template <rl_type A, rl_type B>
void mma_m16n8k32(float *d, const uint32_t *a, const uint32_t *b, EMULATOR_SITE) {
    static_assert((A == RL_E4M3 || A == RL_E5M2) && (B == RL_E4M3 || B == RL_E5M2), "fp32 sums are for fp8");
    emulator::mma_m16n8k32({d, a, b, A, B}, site);
}

} // namespace ptx
