// 8-bit numbers on every architecture: conversions, and loads and stores of one byte. An fp8 number is raw
// bits. Conversions from fp32 round to nearest even and saturate, infinities too; a NaN stays a NaN.
#pragma once

#include "ptx/fp8_software.cuh"

namespace ptx {

PTX_DEVICE float e4m3_to_float(uint8_t bits) {
#if PTX_ARCHITECTURE >= 89
    uint32_t pair;
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(uint16_t{bits}));
    return f16_to_float(low_half(pair));
#else
    return software::e4m3_to_float(bits);
#endif
}

PTX_DEVICE float e5m2_to_float(uint8_t bits) {
    return f16_to_float(static_cast<uint16_t>(bits << 8));
}

// `low` goes into the low byte.
PTX_DEVICE uint16_t floats_to_e4m3x2(float low, float high) {
#if PTX_ARCHITECTURE >= 89
    uint16_t pair;
    asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
    return pair;
#else
    return software::floats_to_e4m3x2(low, high);
#endif
}

PTX_DEVICE uint16_t floats_to_e5m2x2(float low, float high) {
#if PTX_ARCHITECTURE >= 89
    uint16_t pair;
    asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(high), "f"(low));
    return pair;
#else
    return software::floats_to_e5m2x2(low, high);
#endif
}

// For memory that nothing writes while the kernel runs.
PTX_DEVICE uint8_t load_byte(const void *address) {
    return __ldg(static_cast<const unsigned char *>(address));
}

PTX_DEVICE void store_byte_if(bool wanted, void *address, uint8_t value) {
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %0, 0; @p st.global.b8 [%1], %2; }" ::"r"(int{wanted}),
                 "l"(address), "r"(uint32_t{value}));
}

} // namespace ptx
