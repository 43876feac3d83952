// mma.sync m16n8k32 on 8-bit operands. Byte for byte, the fragments are those of m16n8k16: a[4], b[2], d[4].
#pragma once

#include "ptx/compiler.cuh"

#include <ridgeline/kernel.h>

namespace ptx {

#define PTX_MMA_8BIT(types, sum)                                                                             \
    asm volatile("mma.sync.aligned.m16n8k32.row.col." types                                                  \
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                          \
                 : sum(d[0]), sum(d[1]), sum(d[2]), sum(d[3])                                                \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

// From sm_80 on. The sums are exact, and wrap around.
PTX_DEVICE void mma_m16n8k32(int32_t *d, const uint32_t *a, const uint32_t *b) {
    if constexpr (architecture < 80)
        trap();
    else
        PTX_MMA_8BIT("s32.s8.s8.s32", "+r");
}

// From sm_89 on. A card need not keep all of fp32's bits in the sums.
template <rl_type A, rl_type B>
PTX_DEVICE void mma_m16n8k32(float *d, const uint32_t *a, const uint32_t *b) {
    static_assert((A == RL_E4M3 || A == RL_E5M2) && (B == RL_E4M3 || B == RL_E5M2), "fp32 sums are for fp8");
    if constexpr (architecture < 89)
        trap();
    else if constexpr (A == RL_E4M3 && B == RL_E4M3)
        PTX_MMA_8BIT("f32.e4m3.e4m3.f32", "+f");
    else if constexpr (A == RL_E4M3)
        PTX_MMA_8BIT("f32.e4m3.e5m2.f32", "+f");
    else if constexpr (B == RL_E4M3)
        PTX_MMA_8BIT("f32.e5m2.e4m3.f32", "+f");
    else
        PTX_MMA_8BIT("f32.e5m2.e5m2.f32", "+f");
}

#undef PTX_MMA_8BIT

} // namespace ptx
