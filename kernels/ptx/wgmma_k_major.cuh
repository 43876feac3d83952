// wgmma on 32 bytes of k: 32 fp8 or int8 values, 8 of tf32 or 16 of the 16-bit types. Both operands have k
// contiguous, since only 16-bit ones can be transposed. The rest is as in wgmma.cuh.
#pragma once

#include "ptx/wgmma.cuh"

namespace ptx {

// clang-format off
#define PTX_BITS(i) , "+r"(d[i])

#define PTX_K_MAJOR_HEAD(form, width, count, add)                                                            \
    "{ .reg .pred add; setp.ne.b32 add, %" #add ", 0;\n"                                                     \
    "wgmma.mma_async.sync.aligned.m64n" #width form " {%0" PTX_AFTER_0_##count(PTX_NAME) "}, "

// `factors` are what the form takes after its predicate.
#define PTX_K_MAJOR(form, factors, width, count, i0, i1, i2, ...)                                            \
    if constexpr (N == width)                                                                                \
        asm volatile(PTX_K_MAJOR_HEAD(form, width, count, i0) "%" #i1 ", %" #i2 ", add" factors "; }"        \
                     : "+r"(d[0]) PTX_AFTER_0_##count(PTX_BITS)                                              \
                     : "r"(int{add}), "l"(a), "l"(b));

#define PTX_REGISTERS_TF32(width, count, i0, i1, i2, i3, i4, i5, ...)                                        \
    if constexpr (N == width)                                                                                \
        asm volatile(PTX_K_MAJOR_HEAD("k8.f32.tf32.tf32", width, count, i0)                                  \
                     "{%" #i1 ", %" #i2 ", %" #i3 ", %" #i4 "}, %" #i5 ", add, 1, 1; }"                      \
                     : "+f"(d[0]) PTX_AFTER_0_##count(PTX_FLOAT)                                             \
                     : "r"(int{add}), "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b));

#define PTX_K_MAJOR_E4_E4(...) PTX_K_MAJOR("k32.f32.e4m3.e4m3", ", 1, 1", __VA_ARGS__)
#define PTX_K_MAJOR_E4_E5(...) PTX_K_MAJOR("k32.f32.e4m3.e5m2", ", 1, 1", __VA_ARGS__)
#define PTX_K_MAJOR_E5_E4(...) PTX_K_MAJOR("k32.f32.e5m2.e4m3", ", 1, 1", __VA_ARGS__)
#define PTX_K_MAJOR_E5_E5(...) PTX_K_MAJOR("k32.f32.e5m2.e5m2", ", 1, 1", __VA_ARGS__)
#define PTX_K_MAJOR_I8(...) PTX_K_MAJOR("k32.s32.s8.s8", "", __VA_ARGS__)
#define PTX_K_MAJOR_TF32(...) PTX_K_MAJOR("k8.f32.tf32.tf32", ", 1, 1", __VA_ARGS__)
#define PTX_K_MAJOR_F16(...) PTX_K_MAJOR("k16.f32.f16.f16", ", 1, 1, 0, 0", __VA_ARGS__)
#define PTX_K_MAJOR_BF16(...) PTX_K_MAJOR("k16.f32.bf16.bf16", ", 1, 1, 0, 0", __VA_ARGS__)
// clang-format on

// D = A B, plus D if `add`. D is the bits of floats, or under int8 of int32_t: a loop that has both forms
// needs one type of register, or ptxas serialises it. Sums of fp8 keep only 14 bits.
template <int N, rl_type A, rl_type B = A>
PTX_DEVICE void wgmma_k_major(uint32_t *d, uint64_t a, uint64_t b, bool add) {
    static_assert(N % 16 == 0 && N >= 16 && N <= 256, "the width is a multiple of 16 up to 256");
    if constexpr (A == RL_E4M3 && B == RL_E4M3) {
        PTX_WGMMA_FLOAT_WIDTHS(PTX_K_MAJOR_E4_E4)
    } else if constexpr (A == RL_E4M3 && B == RL_E5M2) {
        PTX_WGMMA_FLOAT_WIDTHS(PTX_K_MAJOR_E4_E5)
    } else if constexpr (A == RL_E5M2 && B == RL_E4M3) {
        PTX_WGMMA_FLOAT_WIDTHS(PTX_K_MAJOR_E5_E4)
    } else if constexpr (A == RL_E5M2 && B == RL_E5M2) {
        PTX_WGMMA_FLOAT_WIDTHS(PTX_K_MAJOR_E5_E5)
    } else if constexpr (A == RL_I8 && B == RL_I8) {
        PTX_WGMMA_FLOAT_WIDTHS(PTX_K_MAJOR_I8)
    } else if constexpr (A == RL_TF32 && B == RL_TF32) {
        PTX_WGMMA_FLOAT_WIDTHS(PTX_K_MAJOR_TF32)
    } else if constexpr (A == RL_F16 && B == RL_F16) {
        PTX_WGMMA_FLOAT_WIDTHS(PTX_K_MAJOR_F16)
    } else {
        static_assert(A == RL_BF16 && B == RL_BF16, "wgmma has no such form");
        PTX_WGMMA_FLOAT_WIDTHS(PTX_K_MAJOR_BF16)
    }
}

// A is in four registers, as for mma.m16n8k8. They must stay untouched until the wait.
template <int N>
PTX_DEVICE void wgmma_tf32_from_registers(float *d, const uint32_t *a, uint64_t b, bool add) {
    static_assert(N % 16 == 0 && N >= 16 && N <= 256, "the width is a multiple of 16 up to 256");
    PTX_WGMMA_FLOAT_WIDTHS(PTX_REGISTERS_TF32)
}

} // namespace ptx
