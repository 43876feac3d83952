/* The number formats. One row serves the codec, the bounds, the roofs, the case keys and .npy files. */
#ifndef RIDGELINE_NUMBER_FORMAT_H
#define RIDGELINE_NUMBER_FORMAT_H

#include <ridgeline/kernel.h>

#include "util/portable.h"

/* What the largest exponent means. */
typedef enum {
    FORMAT_IEEE,     /* infinity and NaN */
    FORMAT_FINITE,   /* numbers, but all ones is NaN; overflow saturates */
    FORMAT_INTEGER,  /* there is no exponent: two's complement, and overflow saturates */
    FORMAT_UNSIGNED, /* the same, from 0 up */
} format_kind;

/* The type, its kind, the bits stored, those of the exponent, those of the significand with the implied one,
 * the tensor cores' rate against fp16, NumPy's type that holds it, its name and its other names. */
#define FOR_EACH_FORMAT(DO)                                                                                  \
    DO(RL_F16, FORMAT_IEEE, 16, 5, 11, 1.0, RL_F16, "<f2", "f16", "fp16", "half", "float16")                 \
    DO(RL_BF16, FORMAT_IEEE, 16, 8, 8, 1.0, RL_F32, "<f4", "bf16", "bfloat16")                               \
    DO(RL_F32, FORMAT_IEEE, 32, 8, 24, 0.5, RL_F32, "<f4", "f32", "fp32", "float", "float32", "single")      \
    DO(RL_TF32, FORMAT_IEEE, 32, 8, 11, 0.5, RL_F32, "<f4", "tf32")                                          \
    DO(RL_E4M3, FORMAT_FINITE, 8, 4, 4, 2.0, RL_F16, "<f2", "e4m3", "fp8", "float8_e4m3fn")                  \
    DO(RL_E5M2, FORMAT_IEEE, 8, 5, 3, 2.0, RL_F16, "<f2", "e5m2", "float8_e5m2")                             \
    DO(RL_I8, FORMAT_INTEGER, 8, 0, 7, 2.0, RL_I8, "|i1", "i8", "int8")                                      \
    DO(RL_I4, FORMAT_UNSIGNED, 4, 0, 4, 1.0, RL_I8, "|i1", "i4", "int4")                                     \
    DO(RL_I32, FORMAT_INTEGER, 32, 0, 31, 0.5, RL_I32, "<i4", "i32", "int32")                                \
    DO(RL_FAST, FORMAT_IEEE, 32, 8, 14, 0.5, RL_F32, "<f4", "fast")

/* What arithmetic needs of a row. */
typedef struct {
    format_kind kind;
    int bits, exponent_bits, precision;
} number_format;

/* With no default, so that a type without a row does not compile. */
PORTABLE number_format format_of(rl_type type) {
    number_format found = {FORMAT_IEEE, 0, 0, 0};
    switch (type) {
#define FORMAT_CASE(row_type, row_kind, row_bits, row_exponent_bits, row_precision, ...)                     \
    case row_type:                                                                                           \
        found.kind = row_kind;                                                                               \
        found.bits = row_bits;                                                                               \
        found.exponent_bits = row_exponent_bits;                                                             \
        found.precision = row_precision;                                                                     \
        break;
        FOR_EACH_FORMAT(FORMAT_CASE)
#undef FORMAT_CASE
    }
    return found;
}

PORTABLE bool format_is_integer(number_format format) {
    return format.exponent_bits == 0;
}

PORTABLE bool is_integer_type(rl_type type) {
    return format_is_integer(format_of(type));
}

PORTABLE bool is_fp8(rl_type type) {
    return format_of(type).bits == 8 && !is_integer_type(type);
}

PORTABLE int precision_of(rl_type type) {
    return format_of(type).precision;
}

/* Rounded up, since elements may be narrower than a byte. */
PORTABLE int64_t bytes_of(rl_type type, int64_t elements) {
    return (elements * format_of(type).bits + 7) >> 3;
}

enum { MOST_FORMAT_NAMES = 6 };

/* The rest of a row. */
typedef struct {
    rl_type type;
    double tensor_rate; /* an fp32 product takes at least one in tf32 */
    rl_type saved_as;
    const char *npy_name;
    const char *names[MOST_FORMAT_NAMES + 1]; /* the first is canonical; ends with NULL */
} format_row;

#ifndef __cplusplus
const format_row *format_row_of(rl_type type);
const char *format_name(rl_type type);

/* By any of its names, in any letter case; NULL if there is none. */
const format_row *format_named(const char *name);
#endif

#endif
