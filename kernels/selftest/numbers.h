/* Loading, rounding and storing, written apart from the harness's own codec. */
#ifndef RIDGELINE_SELFTEST_NUMBERS_H
#define RIDGELINE_SELFTEST_NUMBERS_H

#include <math.h>
#include <ridgeline/kernel.h>
#include <string.h>

#ifdef __CUDACC__
#define ANYWHERE static __host__ __device__ inline
#else
#define ANYWHERE static inline
#endif

typedef struct {
    rl_tensor view;
    rl_type type;
} array;

ANYWHERE float from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

ANYWHERE uint32_t to_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

ANYWHERE float narrow(rl_type type, float value, bool toward_zero) {
    if (type == RL_E4M3 && !isnan(value)) {
        float unit = fabsf(value) < 0x1p-6f ? 0x1p-9f : from_bits(to_bits(value) & 0x7f800000) / 8;
        return fabsf(value) > 448 ? copysignf(448, value) : rintf(value / unit) * unit;
    }
    if (type == RL_F32 || type == RL_I32 || !isfinite(value))
        return value;
    if (type == RL_F16 && fabsf(value) < 0x1p-14f)
        return (toward_zero ? truncf(value * 0x1p24f) : rintf(value * 0x1p24f)) * 0x1p-24f;
    uint32_t bits = to_bits(value), unit = type == RL_BF16 ? 1u << 16 : 1u << 13;
    if (!toward_zero)
        bits += unit / 2 - ((bits & unit) == 0);
    float rounded = from_bits(bits & ~(unit - 1));
    return type == RL_F16 && fabsf(rounded) > 65504 ? copysignf(INFINITY, value) : rounded;
}

ANYWHERE float flush_half(float value) {
    return fabsf(value) < 0x1p-14f ? 0 : value;
}

ANYWHERE float from_half(uint32_t half) {
    uint32_t exponent = half >> 10 & 31, fraction = half & 1023;
    float size = exponent == 0 ? (float)fraction * 0x1p-24f
                               : from_bits((exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13);
    return from_bits(to_bits(size) | (half & 0x8000) << 16);
}

ANYWHERE uint32_t to_half(float value) {
    uint32_t bits = to_bits(fabsf(value)), sign = to_bits(value) >> 16 & 0x8000;
    if (!isfinite(value))
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    return sign | (fabsf(value) < 0x1p-14f ? (uint32_t)(fabsf(value) * 0x1p24f) : (bits >> 13) - (112 << 10));
}

/* Its fields, placed as fp16's, make a number 256 times smaller. */
ANYWHERE float from_e4m3(uint32_t byte) {
    return (byte & 0x7f) == 0x7f ? NAN : 256 * from_half((byte & 0x80) << 8 | (byte & 0x7f) << 7);
}

ANYWHERE uint32_t to_e4m3(float value) {
    uint32_t half = to_half(value / 256);
    return isnan(value) ? 0x7f : (half >> 8 & 0x80) | (half >> 7 & 0x7f);
}

ANYWHERE char *address(const array *of, int64_t item, int64_t offset) {
    int64_t bits = of->type == RL_F32 || of->type == RL_I32    ? 32
                   : of->type == RL_F16 || of->type == RL_BF16 ? 16
                   : of->type == RL_I4                         ? 4
                                                               : 8;
    if (of->view.items)
        return (char *)of->view.items[item] + (offset * bits >> 3);
    return (char *)of->view.data + ((item * of->view.batch_stride + offset) * bits >> 3);
}

ANYWHERE float load_any(const array *of, int64_t item, int64_t offset) {
    const char *at = address(of, item, offset);
    switch (of->type) {
    case RL_F16:
        return from_half(*(const uint16_t *)at);
    case RL_BF16:
        return from_bits((uint32_t) * (const uint16_t *)at << 16);
    case RL_E4M3:
        return from_e4m3(*(const uint8_t *)at);
    case RL_E5M2:
        return from_half((uint32_t) * (const uint8_t *)at << 8);
    case RL_I8:
        return *(const int8_t *)at;
    case RL_I4:
        return (float)(*(const uint8_t *)at >> offset % 2 * 4 & 15);
    case RL_I32:
        return (float)*(const int32_t *)at;
    default:
        return *(const float *)at;
    }
}

/* Most of the selftest's time goes into loading fp16. */
ANYWHERE float load(const array *of, int64_t item, int64_t offset) {
    return of->type == RL_F16 && !of->view.items
               ? from_half(((const uint16_t *)of->view.data)[item * of->view.batch_stride + offset])
               : load_any(of, item, offset);
}

/* NaN is stored as a GPU makes it: a CPU would hand on the poison's own bits. */
ANYWHERE void store(const array *of, int64_t item, int64_t offset, float value) {
    char *at = address(of, item, offset);
    value = isnan(value) ? NAN : narrow(of->type, value, false);
    if (of->type == RL_F32)
        *(float *)at = value;
    else if (of->type == RL_E4M3)
        *(uint8_t *)at = (uint8_t)to_e4m3(value);
    else
        *(uint16_t *)at = (uint16_t)(of->type == RL_F16 ? to_half(value) : to_bits(value) >> 16);
}

#endif
