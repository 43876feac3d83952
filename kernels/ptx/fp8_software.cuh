// The fp8 conversions without their instructions, for cards before sm_89. Shared with the emulator.
#pragma once

#include "ptx/number.cuh"

namespace ptx::software {

// Moved into an fp16's fields, an e4m3 is too small by the difference of their exponents' biases.
PTX_DEVICE float e4m3_to_float(uint8_t bits) {
    const int magnitude = bits & 0x7f;
    return 256.0f * f16_to_float(static_cast<uint16_t>(
                        magnitude == 0x7f ? 0x7fff : (bits & 0x80) << 8 | magnitude << 7));
}

template <int FractionBits>
PTX_DEVICE uint8_t float_to_fp8(float value, float largest) {
    constexpr uint32_t bias = (1U << (6 - FractionBits)) - 1, dropped = 23 - FractionBits;
    constexpr uint32_t least_normal = (128 - bias) << 23;
    const auto bits = bit_cast<uint32_t>(value);
    if ((bits & 0x7fffffff) > 0x7f800000)
        return 0x7f;
    const uint32_t sign = bits >> 24 & 0x80, magnitude = min(bits & 0x7fffffff, bit_cast<uint32_t>(largest));
    if (magnitude < least_normal) {
        // Floats near this one are spaced as the subnormals are, so the addition does the rounding.
        constexpr uint32_t anchor = least_normal + (dropped << 23);
        const float sum = bit_cast<float>(magnitude) + bit_cast<float>(uint32_t{anchor});
        return static_cast<uint8_t>(sign | (bit_cast<uint32_t>(sum) - anchor));
    }
    const uint32_t rebiased = magnitude - ((127 - bias) << 23);
    return static_cast<uint8_t>(sign | (rebiased + (1U << (dropped - 1)) - 1 + (rebiased >> dropped & 1)) >>
                                           dropped);
}

PTX_DEVICE uint16_t floats_to_e4m3x2(float low, float high) {
    return static_cast<uint16_t>(float_to_fp8<3>(low, 448.0f) | float_to_fp8<3>(high, 448.0f) << 8);
}

PTX_DEVICE uint16_t floats_to_e5m2x2(float low, float high) {
    return static_cast<uint16_t>(float_to_fp8<2>(low, 57344.0f) | float_to_fp8<2>(high, 57344.0f) << 8);
}

} // namespace ptx::software
