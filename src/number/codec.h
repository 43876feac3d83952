/* Rounding, encoding and decoding any format of the table, the same on the host and the device. It shares
 * nothing with kernels/. */
#ifndef RIDGELINE_NUMBER_CODEC_H
#define RIDGELINE_NUMBER_CODEC_H

#include <math.h>
#include <string.h>

#include "number/format.h"

PORTABLE float float_of_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

PORTABLE uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE double double_of_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

PORTABLE uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

PORTABLE double power_of_two(int exponent) {
    return double_of_bits((uint64_t)(exponent + 1023) << 52);
}

/* ---- Range and rounding ---- */

/* Of the smallest normal number, which among integers is 1. */
PORTABLE int least_exponent(number_format format) {
    return format_is_integer(format) ? 0 : 2 - (1 << (format.exponent_bits - 1));
}

PORTABLE double format_largest(number_format format) {
    int top = 1 - least_exponent(format);
    switch (format.kind) {
    case FORMAT_IEEE:
        return power_of_two(top + 1) - power_of_two(top + 1 - format.precision);
    case FORMAT_FINITE:
        return power_of_two(top + 2) - power_of_two(top + 3 - format.precision);
    case FORMAT_INTEGER:
    case FORMAT_UNSIGNED:
        return power_of_two(format.precision) - 1;
    }
    return NAN;
}

PORTABLE double format_lowest(number_format format) {
    return format.kind == FORMAT_UNSIGNED ? 0 : -format_largest(format) - (format.kind == FORMAT_INTEGER);
}

/* Read from the exponent bits: log2 is not exact at powers of two on a GPU. */
PORTABLE int ulp_exponent(number_format format, double value) {
    if (format_is_integer(format))
        return 0;
    int exponent = (int)(bits_of_double(value) >> 52 & 0x7ff) - 1023, least = least_exponent(format);
    return (exponent < least ? least : exponent) - format.precision + 1;
}

/* To nearest even in one step. */
PORTABLE double format_round(number_format format, double value) {
    int exponent = ulp_exponent(format, value);
    double rounded = rint(value * power_of_two(-exponent)) * power_of_two(exponent);
    double most = value < 0 ? -format_lowest(format) : format_largest(format);
    if (!(fabs(rounded) > most))
        return rounded;
    return copysign(format.kind == FORMAT_IEEE ? (double)INFINITY : most, value);
}

PORTABLE double round_to(rl_type type, double value) {
    return format_round(format_of(type), value);
}

PORTABLE double truncate_to(rl_type type, double value) {
    int exponent = ulp_exponent(format_of(type), value);
    return trunc(value * power_of_two(-exponent)) * power_of_two(exponent);
}

PORTABLE double ulp_of(rl_type type, double value) {
    return power_of_two(ulp_exponent(format_of(type), value));
}

PORTABLE double largest_of(rl_type type) {
    return format_largest(format_of(type));
}

PORTABLE double smallest_normal_of(rl_type type) {
    return power_of_two(least_exponent(format_of(type)));
}

/* ---- Bits ---- */

PORTABLE uint32_t all_ones(int bits) {
    return UINT32_MAX >> (32 - bits);
}

PORTABLE int32_t integer_decode(number_format format, uint32_t bits) {
    int unused = 32 - format.bits;
    return format.kind == FORMAT_UNSIGNED ? (int32_t)bits : (int32_t)(bits << unused) >> unused;
}

/* A float's fields, moved to where fp32 has them, differ from its value by a power of two. */
PORTABLE float format_decode(number_format format, uint32_t bits) {
    uint32_t sign = bits >> (format.bits - 1), magnitude = bits & all_ones(format.bits - 1);
    if (format_is_integer(format))
        return (float)integer_decode(format, bits);
    int fraction_bits = format.bits - 1 - format.exponent_bits;
    uint32_t widened = sign << 31 | magnitude << (23 - fraction_bits);
    bool is_special = format.kind == FORMAT_IEEE
                          ? magnitude >> fraction_bits == all_ones(format.exponent_bits)
                          : magnitude == all_ones(format.bits - 1);
    return is_special
               ? float_of_bits(widened | 0x7f800000)
               : float_of_bits(widened) * float_of_bits((uint32_t)(253 + least_exponent(format)) << 23);
}

/* `value` must be one that the format holds. */
PORTABLE uint32_t format_encode(number_format format, float value) {
    if (format_is_integer(format)) /* a float rounds the largest int32_t up */
        return (value < 0x1p31f ? (uint32_t)(int32_t)value : INT32_MAX) & all_ones(format.bits);
    int fraction_bits = format.bits - 1 - format.exponent_bits;
    uint32_t bits = bits_of_float(value * float_of_bits((uint32_t)(1 - least_exponent(format)) << 23));
    uint32_t magnitude = isnan(value) ? UINT32_MAX : bits >> (23 - fraction_bits);
    return bits_of_float(value) >> 31 << (format.bits - 1) | (magnitude & all_ones(format.bits - 1));
}

PORTABLE float decode(rl_type type, uint32_t bits) {
    return format_decode(format_of(type), bits);
}

/* A float does not hold every int32_t. */
PORTABLE double decode_exactly(rl_type type, uint32_t bits) {
    return is_integer_type(type) ? (double)integer_decode(format_of(type), bits) : (double)decode(type, bits);
}

PORTABLE uint32_t encode(rl_type type, float value) {
    return format_encode(format_of(type), value);
}

/* ---- Memory. Elements narrower than a byte fill it from its low end. ---- */

PORTABLE uint32_t load_bits(int width, const char *start, int64_t index) {
    if (width == 32)
        return ((const uint32_t *)start)[index];
    if (width == 16)
        return ((const uint16_t *)start)[index];
    return (uint32_t)(uint8_t)start[index * width >> 3] >> (index * width & 7) & all_ones(width);
}

PORTABLE void store_bits(int width, char *start, int64_t index, uint32_t bits) {
    if (width == 32) {
        ((uint32_t *)start)[index] = bits;
    } else if (width == 16) {
        ((uint16_t *)start)[index] = (uint16_t)bits;
    } else if (width == 8) {
        start[index] = (char)bits;
    } else {
        char *byte = start + (index * width >> 3);
        uint32_t flips = (load_bits(width, start, index) ^ bits) << (index * width & 7);
#ifdef __CUDA_ARCH__
        /* Other threads write the rest of the byte. */
        atomicXor((unsigned *)(byte - (uintptr_t)byte % 4), flips << (uintptr_t)byte % 4 * 8);
#else
        *byte = (char)(*byte ^ flips);
#endif
    }
}

PORTABLE float load_value(rl_type type, const char *start, int64_t index) {
    return decode(type, load_bits(format_of(type).bits, start, index));
}

PORTABLE void store_value(rl_type type, char *start, int64_t index, float value) {
    store_bits(format_of(type).bits, start, index, encode(type, value));
}

#endif
