// How Hopper's wgmma sums the products of fp8 and int8 values.
#pragma once

#include <ridgeline/kernel.h>

namespace emulator {

constexpr int byte_depth = 32;

struct ByteValue {
    float value;
    float power; // of its exponent field, so the same for all subnormals; 0 for a zero
};

// All 256 of an 8-bit type, by their bits.
const ByteValue *byte_values(rl_type type);

// The k of one row of A, and of 8 columns of B.
struct ByteRow {
    float values[byte_depth], powers[byte_depth];
};

struct ByteColumns {
    float values[byte_depth][8], powers[byte_depth][8];
};

// Adds the row's products with the columns to their 8 sums, which are the bits of floats or of int32_t.
void add_fp8_products(uint32_t (&sums)[8], const ByteRow &row, const ByteColumns &columns);
void add_int8_products(uint32_t (&sums)[8], const ByteRow &row, const ByteColumns &columns);

} // namespace emulator
