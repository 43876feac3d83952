// Conversions and arithmetic. 16-bit numbers are raw bits: a uint16_t, or two in a uint32_t.
// Every conversion from fp32 rounds to nearest even, but for tf32, whose ties go away from zero.
#pragma once

#include "ptx/vector.cuh"

namespace ptx {

PTX_DEVICE float f16_to_float(uint16_t bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

PTX_DEVICE float bf16_to_float(uint16_t bits) {
    return __uint_as_float(uint32_t{bits} << 16);
}

PTX_DEVICE uint16_t float_to_f16(float value) {
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

PTX_DEVICE uint16_t float_to_bf16(float value) {
#if PTX_ARCHITECTURE >= 80
    uint16_t bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    const uint32_t bits = __float_as_uint(value);
    return isnan(value) ? uint16_t{0x7fff} : high_half(bits + 0x7fff + (bits >> 16 & 1));
#endif
}

PTX_DEVICE uint32_t floats_to_f16x2(float low, float high) {
#if PTX_ARCHITECTURE >= 80
    uint32_t pair;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
#else
    return pack_halves(float_to_f16(low), float_to_f16(high));
#endif
}

PTX_DEVICE uint32_t floats_to_bf16x2(float low, float high) {
#if PTX_ARCHITECTURE >= 80
    uint32_t pair;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
#else
    return pack_halves(float_to_bf16(low), float_to_bf16(high));
#endif
}

PTX_DEVICE uint32_t float_to_tf32(float value) {
#if PTX_ARCHITECTURE >= 80
    uint32_t bits;
    asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
    return bits;
#else
    return isnan(value) ? 0x7fffe000U : (__float_as_uint(value) + 0x1000) & ~0x1fffU;
#endif
}

// a * b + c, rounded once.
PTX_DEVICE float fma(float a, float b, float c) {
    return __fmaf_rn(a, b, c);
}

// Within 2 ulp.
PTX_DEVICE float tanh(float x) {
    return tanhf(x);
}

// One instruction from sm_75 on, with a relative error of up to 2^-11.
PTX_DEVICE float fast_tanh(float x) {
#if PTX_ARCHITECTURE >= 75
    float result;
    asm("tanh.approx.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
#else
    return tanhf(x);
#endif
}

// 2^x within 2 ulp; subnormal results become zero.
PTX_DEVICE float fast_exp2(float x) {
    float result;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

// 1 / x within 1 ulp; subnormals become zero.
PTX_DEVICE float fast_reciprocal(float x) {
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

// The upper 32 bits of the product.
PTX_HOST_DEVICE uint32_t multiply_high(uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
    return __umulhi(a, b);
#else
    return static_cast<uint32_t>(uint64_t{a} * b >> 32);
#endif
}

// Nibble i of the selector chooses byte i of the result: 0 to 3 from a, 4 to 7 from b.
PTX_DEVICE uint32_t permute_bytes(uint32_t a, uint32_t b, uint32_t selector) {
    return __byte_perm(a, b, selector);
}

// The 32 bits of high:low that start at bit `shift` % 32.
PTX_DEVICE uint32_t funnel_shift_right(uint32_t low, uint32_t high, uint32_t shift) {
    return __funnelshift_r(low, high, shift);
}

} // namespace ptx
