// wgmma on 32 bytes of k, on the emulator.
#pragma once

#include "ptx/wgmma.cuh"

namespace ptx {

template <int N, rl_type A, rl_type B = A>
void wgmma_k_major(uint32_t *d, uint64_t a, uint64_t b, bool add, EMULATOR_SITE) {
    static_assert(N % 16 == 0 && N >= 16 && N <= 256, "the width is a multiple of 16 up to 256");
    static_assert(A == B || (A == RL_E4M3 && B == RL_E5M2) || (A == RL_E5M2 && B == RL_E4M3),
                  "only fp8 operands can differ in type");
    emulator::wgmma({N, A, A == RL_I8 ? RL_I32 : RL_F32, false, false, B}, d, nullptr, a, b, add, site);
}

template <int N>
void wgmma_tf32_from_registers(float *d, const uint32_t *a, uint64_t b, bool add, EMULATOR_SITE) {
    static_assert(N % 16 == 0 && N >= 16 && N <= 256, "the width is a multiple of 16 up to 256");
    emulator::wgmma({N, RL_TF32, RL_F32, false, false}, d, a, 0, b, add, site);
}

} // namespace ptx
