// Arithmetic on two fp16 or bf16 values in a register, rounded to nearest even. From sm_80 on.
#pragma once

#include "ptx/compiler.cuh"

#include <ridgeline/kernel.h>

namespace ptx {

namespace detail {

// Before sm_90, bf16 has no other instruction.
PTX_DEVICE uint32_t fma_bf16_pairs(uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result;
    asm("fma.rn.bf16x2 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
    return result;
}

} // namespace detail

template <rl_type Type>
PTX_DEVICE uint32_t add_pairs(uint32_t a, uint32_t b) {
    static_assert(Type == RL_F16 || Type == RL_BF16, "a pair is of fp16 or bf16");
    uint32_t sum;
    if constexpr (Type == RL_F16)
        asm("add.rn.f16x2 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    else if constexpr (architecture >= 90)
        asm("add.rn.bf16x2 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    else
        sum = detail::fma_bf16_pairs(a, 0x3f803f80, b);
    return sum;
}

template <rl_type Type>
PTX_DEVICE uint32_t multiply_pairs(uint32_t a, uint32_t b) {
    static_assert(Type == RL_F16 || Type == RL_BF16, "a pair is of fp16 or bf16");
    uint32_t product;
    if constexpr (Type == RL_F16)
        asm("mul.rn.f16x2 %0, %1, %2;" : "=r"(product) : "r"(a), "r"(b));
    else if constexpr (architecture >= 90)
        asm("mul.rn.bf16x2 %0, %1, %2;" : "=r"(product) : "r"(a), "r"(b));
    else
        product = detail::fma_bf16_pairs(a, b, 0x80008000);
    return product;
}

// The low or the high value twice. As an operand of the functions above it costs no instruction.
PTX_DEVICE uint32_t repeat_half(uint32_t pair, bool high) {
    uint32_t twice;
    if (high)
        asm("{ .reg .b16 low, high; mov.b32 {low, high}, %1; mov.b32 %0, {high, high}; }"
            : "=r"(twice)
            : "r"(pair));
    else
        asm("{ .reg .b16 low, high; mov.b32 {low, high}, %1; mov.b32 %0, {low, low}; }"
            : "=r"(twice)
            : "r"(pair));
    return twice;
}

// bits & mask | ones in one instruction, where nvcc makes two if both are constants.
PTX_DEVICE uint32_t mask_and_set(uint32_t bits, uint32_t mask, uint32_t ones) {
    uint32_t result;
    asm("lop3.b32 %0, %1, %2, %3, 0xea;" : "=r"(result) : "r"(bits), "r"(mask), "r"(ones));
    return result;
}

} // namespace ptx
