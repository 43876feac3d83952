// The arithmetic that mma.sync and wgmma share, four numbers at a time.
#pragma once

#include "core/missing_row.h"
#include "ptx/vector.cuh"

namespace emulator {

using Floats = float __attribute__((vector_size(16)));
using Words = uint32_t __attribute__((vector_size(16)));

inline Floats widen_f16(Words bits) {
    const Words magnitude = (bits & 0x7fff) << 13;
    const Words scaled = ptx::bit_cast<Words>(ptx::bit_cast<Floats>(magnitude) * 0x1p112F);
    const Words not_finite = ptx::bit_cast<Words>((bits & 0x7c00) == 0x7c00) & 0x7f800000;
    return ptx::bit_cast<Floats>(scaled | not_finite | (bits & 0x8000) << 16);
}

inline int operands_per_register(rl_type type) {
    return static_cast<int>(sizeof(uint32_t) / rl_type_bytes(type));
}

// The low (0) or high (1) operand in each of four registers. A tf32 register holds only one.
inline Floats operands_in(Words registers, int half, rl_type type) {
    switch (type) {
    case RL_F16:
        return widen_f16(registers >> 16 * half);
    case RL_BF16:
        return ptx::bit_cast<Floats>(registers >> 16 * half << 16);
    case RL_TF32:
        return ptx::bit_cast<Floats>(registers & ~0x1fffU);
    case RL_F32:
    case RL_E4M3:
    case RL_E5M2:
    case RL_I8:
    case RL_I4:
    case RL_I32:
    case RL_FAST:
        break;
    }
    missing_row("emulated operands", type);
}

// Tensor cores truncate as they add.
inline Floats add_towards_zero(Floats a, Floats b) {
    const Floats sum = a + b;
    const Floats b_part = sum - a;
    const Floats lost = (a - (sum - b_part)) + (b - b_part);
    const auto overshot = ((sum > 0) & (lost < 0)) | ((sum < 0) & (lost > 0));
    return ptx::bit_cast<Floats>(ptx::bit_cast<Words>(sum) + ptx::bit_cast<Words>(overshot));
}

// Adds to a lane's four accumulators of one 16 x 8 tile.
inline void accumulate(void *sums, rl_type type, Floats products) {
    if (type == RL_F16) {
        auto *halves = static_cast<uint16_t *>(sums);
        const Floats totals = widen_f16(Words{halves[0], halves[1], halves[2], halves[3]}) + products;
        for (int i = 0; i < 4; i++)
            halves[i] = float_to_f16(totals[i]);
    } else if (type == RL_F32) {
        Floats totals;
        memcpy(&totals, sums, sizeof totals);
        totals = add_towards_zero(totals, products);
        memcpy(sums, &totals, sizeof totals);
    } else {
        missing_row("emulated accumulators", type);
    }
}

// Adds A B to the tile whose accumulators are at `sums_of(lane)`. A is 16 x K, and b[k] is a row of 8.
template <int K, class Sums>
void multiply_tile(const float (&a)[16][K], const float (&b)[K][8], rl_type sum_type, Sums sums_of) {
    for (int row = 0; row < 8; row++) {
        Floats upper[2] = {};
        Floats lower[2] = {};
#pragma GCC unroll 4
        for (int k = 0; k < K; k++) {
            Floats left;
            Floats right;
            memcpy(&left, b[k], sizeof left);
            memcpy(&right, b[k] + 4, sizeof right);
            upper[0] += a[row][k] * left;
            upper[1] += a[row][k] * right;
            lower[0] += a[row + 8][k] * left;
            lower[1] += a[row + 8][k] * right;
        }
#pragma GCC unroll 4
        for (int pair = 0; pair < 4; pair++) {
            const int side = pair / 2;
            const int first = pair % 2 * 2;
            accumulate(sums_of(4 * row + pair), sum_type,
                       Floats{upper[side][first], upper[side][first + 1], lower[side][first],
                              lower[side][first + 1]});
        }
    }
}

// Puts a lane's registers of mma.sync's A in their places.
template <int K>
void spread_a(float (&a)[16][K], int lane, const uint32_t *registers, rl_type type) {
    const int packed = operands_per_register(type);
    const int count = K / (2 * packed);
    Words words = {};
    memcpy(&words, registers, count * sizeof *registers);
    for (int half = 0; half < packed; half++) {
        const Floats values = operands_in(words, half, type);
#pragma GCC unroll 4
        for (int i = 0; i < count; i++)
            a[lane / 4 + i % 2 * 8][packed * (i / 2 * 4 + lane % 4) + half] = values[i];
    }
}

} // namespace emulator
