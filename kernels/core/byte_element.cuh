// The 8-bit element types. A pair is two values in 16 bits, the first in the low byte; rounding saturates.
#pragma once

#include "core/element.cuh"
#include "ptx/bytes.cuh"

namespace rl {

template <>
struct Element<RL_E4M3> {
    using Bits = uint8_t;

    PTX_DEVICE static float widen(Bits bits) { return ptx::e4m3_to_float(bits); }
    PTX_DEVICE static Bits round(float x) { return static_cast<Bits>(round_pair(x, 0.0f)); }
    PTX_DEVICE static uint16_t round_pair(float low, float high) { return ptx::floats_to_e4m3x2(low, high); }
};

template <>
struct Element<RL_E5M2> {
    using Bits = uint8_t;

    PTX_DEVICE static float widen(Bits bits) { return ptx::e5m2_to_float(bits); }
    PTX_DEVICE static Bits round(float x) { return static_cast<Bits>(round_pair(x, 0.0f)); }
    PTX_DEVICE static uint16_t round_pair(float low, float high) { return ptx::floats_to_e5m2x2(low, high); }
};

template <>
struct Element<RL_I8> {
    using Bits = uint8_t;

    PTX_DEVICE static float widen(Bits bits) { return static_cast<float>(static_cast<int8_t>(bits)); }
};

PTX_HOST_DEVICE constexpr bool is_fp8(rl_type type) {
    return type == RL_E4M3 || type == RL_E5M2;
}

} // namespace rl
