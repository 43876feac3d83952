#include "emulator/wgmma_8bit.h"

#include "emulator/number.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace emulator {

namespace {

using Integers = int32_t __attribute__((vector_size(16)));

constexpr int kept_bits = 13; // after the leading one
constexpr uint32_t exponent_mask = 0x7f800000;

// e4m3 has no infinity, and one NaN of each sign.
ByteValue fp8_value(int bits, int fraction_bits) {
    const int field = (bits & 0x7f) >> fraction_bits, fraction = bits & ((1 << fraction_bits) - 1);
    const int bias = (1 << (6 - fraction_bits)) - 1;
    const float power = std::ldexp(1.0F, std::max(field, 1) - bias);
    float size =
        power * (std::ldexp(static_cast<float>(fraction), -fraction_bits) + (field > 0 ? 1.0F : 0.0F));
    if ((bits & 0x7f) == 0x7f || (fraction_bits == 2 && field == 31))
        size = fraction == 0 ? INFINITY : NAN;
    return {bits < 0x80 ? size : -size, size == 0 ? 0 : power};
}

template <class Decode>
std::array<ByteValue, 256> table_of(Decode decode) {
    std::array<ByteValue, 256> table;
    for (int bits = 0; bits < 256; bits++)
        table[bits] = decode(bits);
    return table;
}

template <class Four, class T>
Four four_at(const T *first) {
    Four four;
    memcpy(&four, first, sizeof four);
    return four;
}

Floats plain_sum(const ByteRow &row, const ByteColumns &columns, int first) {
    Floats sum = {};
    for (int k = 0; k < byte_depth; k++)
        sum += row.values[k] * four_at<Floats>(&columns.values[k][first]);
    return sum;
}

// The old sum and all 32 products are aligned to the largest exponent among them, and each is cut off after
// 14 bits. So is their total.
Floats narrow_sum(Floats old, const ByteRow &row, const ByteColumns &columns, int first) {
    constexpr float least_power = 0x1p-100F; // below any product's
    Floats largest = ptx::bit_cast<Floats>(ptx::bit_cast<Words>(old) & exponent_mask) + least_power;
    for (int k = 0; k < byte_depth; k++) {
        const Floats power = row.powers[k] * four_at<Floats>(&columns.powers[k][first]);
        largest = power > largest ? power : largest;
    }
    const Floats units = static_cast<float>(1 << kept_bits) / largest;
    Words total = ptx::bit_cast<Words>(__builtin_convertvector(old * units, Integers));
    for (int k = 0; k < byte_depth; k++) {
        const Floats product = row.values[k] * four_at<Floats>(&columns.values[k][first]);
        total += ptx::bit_cast<Words>(__builtin_convertvector(product * units, Integers));
    }
    const Floats sum = __builtin_convertvector(ptx::bit_cast<Integers>(total), Floats) / units;
    return ptx::bit_cast<Floats>(ptx::bit_cast<Words>(sum) & ~0U << (23 - kept_bits));
}

} // namespace

const ByteValue *byte_values(rl_type type) {
    static const auto e4m3 = table_of([](int bits) { return fp8_value(bits, 3); });
    static const auto e5m2 = table_of([](int bits) { return fp8_value(bits, 2); });
    static const auto int8 = table_of([](int bits) {
        return ByteValue{static_cast<float>(static_cast<int8_t>(bits)), 0};
    });
    if (type != RL_E4M3 && type != RL_E5M2 && type != RL_I8)
        missing_row("wgmma's 8-bit operands", type);
    return (type == RL_E4M3 ? e4m3 : type == RL_E5M2 ? e5m2 : int8).data();
}

void add_fp8_products(uint32_t (&sums)[8], const ByteRow &row, const ByteColumns &columns) {
    if (std::isnan(row.values[0])) { // as in most rows of a small case's tile, which were never loaded
        std::fill_n(sums, 8, ptx::bit_cast<uint32_t>(row.values[0]));
        return;
    }
    for (int first = 0; first < 8; first += 4) {
        const auto old = four_at<Floats>(&sums[first]);
        const Floats plain = old + plain_sum(row, columns, first);
        const auto is_finite = (ptx::bit_cast<Words>(plain) & exponent_mask) != exponent_mask;
        const Floats sum = is_finite ? narrow_sum(old, row, columns, first) : plain;
        memcpy(&sums[first], &sum, sizeof sum);
    }
}

// A float holds any sum of 32 such products exactly.
void add_int8_products(uint32_t (&sums)[8], const ByteRow &row, const ByteColumns &columns) {
    for (int first = 0; first < 8; first += 4) {
        const Integers added = __builtin_convertvector(plain_sum(row, columns, first), Integers);
        const Words sum = four_at<Words>(&sums[first]) + ptx::bit_cast<Words>(added);
        memcpy(&sums[first], &sum, sizeof sum);
    }
}

} // namespace emulator
