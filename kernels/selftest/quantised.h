/* Scales, zero points and the tensor cores' narrow fp8 sums, with their faults. */
#ifndef RIDGELINE_SELFTEST_QUANTISED_H
#define RIDGELINE_SELFTEST_QUANTISED_H

#include "selftest/indexing.h"

ANYWHERE int64_t blocks_in(int64_t size) {
    return (size + RL_SCALE_BLOCK_SIZE - 1) / RL_SCALE_BLOCK_SIZE;
}

ANYWHERE float scale_of_a(const task *work, const output *of, int64_t k) {
    const rl_gemm *gemm = &work->problem.gemm;
    int64_t row = of->at[0], block = work->planted == FAULT_keeps_first_a_scale ? 0 : k / RL_SCALE_BLOCK_SIZE;
    int64_t stride = work->planted == FAULT_a_scale_unpadded ? gemm->m : (gemm->m + 3) / 4 * 4;
    return load(&work->a_scale, of->a_item,
                gemm->scale == RL_SCALE_BLOCK ? block * stride + row
                : gemm->scale == RL_SCALE_ROW ? row
                                              : 0);
}

ANYWHERE float scale_of_b(const task *work, const output *of, int64_t k) {
    const rl_gemm *gemm = &work->problem.gemm;
    int64_t column = work->planted == FAULT_b_scale_by_row ? of->at[0] : of->at[1];
    if (work->planted == FAULT_ignores_b_scale)
        return 1;
    if (gemm->scale != RL_SCALE_BLOCK)
        return load(&work->b_scale, of->b_item, gemm->scale == RL_SCALE_ROW ? column : 0);
    bool k_adjacent = (gemm->layout == RL_LAYOUT_NT || gemm->layout == RL_LAYOUT_TT) !=
                      (work->planted == FAULT_transposes_b_scale);
    int64_t along = k / RL_SCALE_BLOCK_SIZE, across = column / RL_SCALE_BLOCK_SIZE;
    return load(&work->b_scale, of->b_item,
                k_adjacent ? across * blocks_in(gemm->k) + along
                           : along * blocks_in(work->b_columns) + across);
}

ANYWHERE float scale_of_term(const task *work, const output *of, int64_t k) {
    return work->problem.gemm.scale == RL_SCALE_NONE ? 1 : scale_of_a(work, of, k) * scale_of_b(work, of, k);
}

ANYWHERE float dequantised(const task *work, const output *of, int64_t k, float code) {
    const rl_gemm *gemm = &work->problem.gemm;
    int64_t at =
        k / (gemm->group_size << (work->planted == FAULT_doubles_group_size)) * work->b_columns + of->at[1];
    float zero = gemm->zero_points && work->planted != FAULT_ignores_zero_points
                     ? load(&work->b_zero, of->b_item, at)
                     : (float)RL_DEFAULT_ZERO_POINT;
    float weight = (code - zero - (work->planted == FAULT_zero_point_plus_1 ? 1.0f : 0)) *
                   load(&work->b_scale, of->b_item, at);
    return work->planted == FAULT_honest_truncating_adder ? narrow(work->problem.type, weight, false)
                                                          : weight;
}

ANYWHERE float misread_byte(const task *work, float value) {
    if (work->planted == FAULT_reads_i8_unsigned && value < 0)
        return value + 256;
    if (work->planted == FAULT_reads_e4m3_as_e5m2)
        return from_half(to_e4m3(value) << 8);
    return work->planted == FAULT_clamps_lowest_i8 ? fmaxf(value, -127) : value;
}

/* Of an operand of 8 bits, before its scales. */
ANYWHERE float byte_product(const task *work, const output *of, int64_t k) {
    float a, b;
    gemm_factors(work, of, k, &a, &b);
    return misread_byte(work, a) * misread_byte(work, b);
}

/* One instruction of Hopper: the addends are cut off 13 bits below the leading bit of the largest. */
ANYWHERE float add_narrowly(const task *work, const output *of, float sum, int64_t begin, int64_t end) {
    float largest = fabsf(sum);
    for (int64_t k = begin; k < end; k++)
        largest = fmaxf(largest, fabsf(byte_product(work, of, k)));
    float unit = fmaxf(from_bits(to_bits(largest) & 0x7f800000), 0x1p-100f) * 0x1p-13f,
          units = truncf(sum / unit);
    for (int64_t k = begin; k < end; k++)
        units += truncf(byte_product(work, of, k) / unit);
    return from_bits(to_bits(units * unit) & ~1023u);
}

ANYWHERE float narrow_sum(const task *work, const output *of, int64_t begin, int64_t end) {
    enum { INSTRUCTION = 32 };
    bool promotes = work->problem.acc == RL_F32 && work->planted != FAULT_never_promotes;
    float promoted = 0, sum = 0;
    for (int64_t k = begin, next; k < end; k = next) {
        next = (k / INSTRUCTION + 1) * INSTRUCTION;
        sum = add_narrowly(work, of, sum, k, next < end ? next : end);
        if (next >= end || (promotes && next % RL_SCALE_BLOCK_SIZE == 0)) {
            promoted += sum * scale_of_term(work, of, k);
            sum = 0;
        }
    }
    return promoted;
}

ANYWHERE void compute_integer(const task *work, const output *of) {
    int64_t end = of->end + (work->planted == FAULT_reads_past_i8_rows ? 8 : 0);
    int64_t sum = 0;
    for (int64_t k = of->begin; k < end; k++)
        sum += (int64_t)byte_product(work, of, k);
    if (work->epilogue.beta != 0)
        sum += *(const int32_t *)address(&work->c, of->item,
                                         work->epilogue.bias == RL_BIAS_VECTOR ? of->channel : of->offset);
    if (work->planted == FAULT_i32_through_fp32)
        sum = (int64_t)(float)sum;
    if (work->planted != FAULT_skips_last_i32_rows || of->at[0] < work->problem.gemm.m - 2)
        *(int32_t *)address(&work->d, of->item, of->offset) =
            work->epilogue.act == RL_ACT_RELU && sum < 0 ? 0 : (int32_t)sum;
}

#endif
