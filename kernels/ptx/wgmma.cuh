// wgmma: a warpgroup multiplies A (64 x 16) by B (16 x N) in the background. Only on sm_90a.
// N is a multiple of 16 up to 256, or of 8 above 64 with A in shared memory and fp32 sums. Warp w has rows 16
// w to 16 w + 15, and for each 8 columns the registers of mma.sync's D: four floats, or two pairs of fp16. A
// in registers is mma_m16n8k16's A.
//
//     wgmma_fence(); wgmma<...>(...); ...; wgmma_commit(); wgmma_wait<0>(); pin_registers(d);
#pragma once

#include "ptx/wgmma_descriptor.cuh"
#include "ptx/wgmma_operands.cuh"

#include <ridgeline/kernel.h>

namespace ptx {

// Comes before the first wgmma, and after other code has touched its registers.
PTX_DEVICE void wgmma_fence() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

PTX_DEVICE void wgmma_commit() {
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

// Waits for all but this warp's newest `Pending` groups.
template <int Pending>
PTX_DEVICE void wgmma_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// Emits no code, but keeps the compiler from moving uses of the registers across a fence or a wait.
template <int Count>
PTX_DEVICE void pin_registers(float (&registers)[Count]) {
    PTX_UNROLL
    for (int i = 0; i < Count; i++)
        asm volatile("" : "+f"(registers[i])::"memory");
}

template <int Count>
PTX_DEVICE void pin_registers(uint32_t (&registers)[Count]) {
    PTX_UNROLL
    for (int i = 0; i < Count; i++)
        asm volatile("" : "+r"(registers[i])::"memory");
}

// clang-format off
#define PTX_NAME(i) ", %" #i
#define PTX_FLOAT(i) , "+f"(d[i])
#define PTX_HALF(i) , "+r"(d[i])

#define PTX_WGMMA_HEAD(types, width, count, add)                                                             \
    "{ .reg .pred add; setp.ne.b32 add, %" #add ", 0;\n"                                                     \
    "wgmma.mma_async.sync.aligned.m64n" #width "k16." types " {%0" PTX_AFTER_0_##count(PTX_NAME) "}, "

#define PTX_FROM_SHARED(types, first, others, width, count, i0, i1, i2, i3, i4, i5, i6)                      \
    if constexpr (N == width)                                                                                \
        asm volatile(PTX_WGMMA_HEAD(types, width, count, i0)                                                 \
                     "%" #i1 ", %" #i2 ", add, 1, 1, %" #i3 ", %" #i4 "; }"                                  \
                     : first(d[0]) PTX_AFTER_0_##count(others)                                               \
                     : "r"(int{add}), "l"(a), "l"(b), "n"(int{TransposedA}), "n"(int{TransposedB}));

#define PTX_FROM_REGISTERS(types, first, others, width, count, i0, i1, i2, i3, i4, i5, i6)                   \
    if constexpr (N == width)                                                                                \
        asm volatile(PTX_WGMMA_HEAD(types, width, count, i0)                                                 \
                     "{%" #i1 ", %" #i2 ", %" #i3 ", %" #i4 "}, %" #i5 ", add, 1, 1, %" #i6 "; }"            \
                     : first(d[0]) PTX_AFTER_0_##count(others)                                               \
                     : "r"(int{add}), "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b),                    \
                       "n"(int{TransposedB}));

#define PTX_SHARED_F16(...) PTX_FROM_SHARED("f32.f16.f16", "+f", PTX_FLOAT, __VA_ARGS__)
#define PTX_SHARED_BF16(...) PTX_FROM_SHARED("f32.bf16.bf16", "+f", PTX_FLOAT, __VA_ARGS__)
#define PTX_SHARED_HALF(...) PTX_FROM_SHARED("f16.f16.f16", "+r", PTX_HALF, __VA_ARGS__)
#define PTX_REGISTERS_F16(...) PTX_FROM_REGISTERS("f32.f16.f16", "+f", PTX_FLOAT, __VA_ARGS__)
#define PTX_REGISTERS_BF16(...) PTX_FROM_REGISTERS("f32.bf16.bf16", "+f", PTX_FLOAT, __VA_ARGS__)
#define PTX_REGISTERS_HALF(...) PTX_FROM_REGISTERS("f16.f16.f16", "+r", PTX_HALF, __VA_ARGS__)
// clang-format on

// D = A B, plus D if `add`. `a` and `b` are matrix descriptors; transposed means that k is not contiguous.
template <int N, rl_type Operands, bool TransposedA, bool TransposedB>
PTX_DEVICE void wgmma(float *d, uint64_t a, uint64_t b, bool add) {
    static_assert(N % (N > 64 ? 8 : 16) == 0 && N >= 16 && N <= 256, "there is no form of this width");
    static_assert(Operands == RL_F16 || Operands == RL_BF16, "wgmma multiplies fp16 or bf16");
    if constexpr (Operands == RL_F16) {
        PTX_WGMMA_FLOAT_WIDTHS(PTX_SHARED_F16)
    } else {
        PTX_WGMMA_FLOAT_WIDTHS(PTX_SHARED_BF16)
    }
}

template <int N, rl_type Operands, bool TransposedA, bool TransposedB>
PTX_DEVICE void wgmma(uint32_t *d, uint64_t a, uint64_t b, bool add) {
    static_assert(N % 16 == 0 && N >= 16 && N <= 256, "the width is a multiple of 16 up to 256");
    static_assert(Operands == RL_F16, "only fp16 operands accumulate in fp16");
    PTX_WGMMA_HALF_WIDTHS(PTX_SHARED_HALF)
}

// The same with A in four registers, which must stay untouched until the wait.
template <int N, rl_type Operands, bool TransposedB>
PTX_DEVICE void wgmma_from_registers(float *d, const uint32_t *a, uint64_t b, bool add) {
    static_assert(N % 16 == 0 && N >= 16 && N <= 256, "the width is a multiple of 16 up to 256");
    static_assert(Operands == RL_F16 || Operands == RL_BF16, "wgmma multiplies fp16 or bf16");
    if constexpr (Operands == RL_F16) {
        PTX_WGMMA_FLOAT_WIDTHS(PTX_REGISTERS_F16)
    } else {
        PTX_WGMMA_FLOAT_WIDTHS(PTX_REGISTERS_BF16)
    }
}

template <int N, rl_type Operands, bool TransposedB>
PTX_DEVICE void wgmma_from_registers(uint32_t *d, const uint32_t *a, uint64_t b, bool add) {
    static_assert(N % 16 == 0 && N >= 16 && N <= 256, "the width is a multiple of 16 up to 256");
    static_assert(Operands == RL_F16, "only fp16 operands accumulate in fp16");
    PTX_WGMMA_HALF_WIDTHS(PTX_REGISTERS_HALF)
}

} // namespace ptx
