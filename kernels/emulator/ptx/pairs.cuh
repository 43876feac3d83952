// Arithmetic on pairs, on the emulator. fp32 has over twice their bits, so rounding twice changes nothing.
#pragma once

#include "ptx/number.cuh"

#include <ridgeline/kernel.h>

namespace ptx {

namespace detail {

template <rl_type Type, class Operation>
uint32_t on_pairs(uint32_t a, uint32_t b, Operation operation) {
    static_assert(Type == RL_F16 || Type == RL_BF16, "a pair is of fp16 or bf16");
    const auto widen = [](uint16_t bits) {
        return Type == RL_F16 ? f16_to_float(bits) : bf16_to_float(bits);
    };
    const float low = operation(widen(low_half(a)), widen(low_half(b)));
    const float high = operation(widen(high_half(a)), widen(high_half(b)));
    return Type == RL_F16 ? floats_to_f16x2(low, high) : floats_to_bf16x2(low, high);
}

} // namespace detail

template <rl_type Type>
uint32_t add_pairs(uint32_t a, uint32_t b) {
    return detail::on_pairs<Type>(a, b, [](float x, float y) { return x + y; });
}

template <rl_type Type>
uint32_t multiply_pairs(uint32_t a, uint32_t b) {
    return detail::on_pairs<Type>(a, b, [](float x, float y) { return x * y; });
}

inline uint32_t repeat_half(uint32_t pair, bool high) {
    return (high ? high_half(pair) : low_half(pair)) * 0x10001U;
}

inline uint32_t mask_and_set(uint32_t bits, uint32_t mask, uint32_t ones) {
    return (bits & mask) | ones;
}

} // namespace ptx
