/* Where an output and its factors lie, with the faults of addressing. */
#ifndef RIDGELINE_SELFTEST_INDEXING_H
#define RIDGELINE_SELFTEST_INDEXING_H

#include "cli/selftest_faults.h"
#include "selftest/numbers.h"

/* What a fault remembers between launches, for each output. */
typedef struct {
    float answer;
    int answered, launches;
} memory;

/* A GEMM, which may have groups, or a convolution. */
typedef struct {
    rl_problem problem;
    fault planted;
    array a, b, c, d, a_scale, b_scale, b_zero;
    const int32_t *offsets; /* NULL without groups */
    rl_epilogue epilogue;
    int64_t outputs, length, slices, b_columns;
    float *scratch, *plan;
    memory *remembered;
} task;

/* For a convolution, `at` is the outer dimension, the channel, the row, the column and the plane of the
 * result. */
typedef struct {
    int64_t item, at[5];
    int64_t offset, channel;
    int64_t a_item, b_item, begin, end; /* of the terms */
} output;

/* `sizes` are the channels, the depth, the height and the width. */
ANYWHERE int64_t plane_offset(const rl_conv *conv, int64_t outer, int64_t channel, int64_t z, int64_t y,
                              int64_t x, const int64_t sizes[4]) {
    int64_t position = (z * sizes[2] + y) * sizes[3] + x, positions = sizes[1] * sizes[2] * sizes[3];
    return conv->layout == RL_NHWC ? (outer * positions + position) * sizes[0] + channel
                                   : (outer * sizes[0] + channel) * positions + position;
}

ANYWHERE int64_t group_of_row(const task *work, int64_t row) {
    int64_t group = 0, occupied = 0;
    if (work->planted == FAULT_row_to_group_before && row > 0)
        row--;
    if (work->planted == FAULT_tile_spans_groups)
        row -= row % 8;
    for (; work->offsets[group + 1] <= row; group++)
        occupied += work->offsets[group + 1] > work->offsets[group];
    return work->planted == FAULT_forgets_empty_groups ? occupied : group;
}

ANYWHERE output locate_in_matrix(const task *work, int64_t index) {
    const rl_gemm *gemm = &work->problem.gemm;
    int64_t item = index / gemm->n / gemm->m, row = index / gemm->n % gemm->m, column = index % gemm->n;
    output found = {item,        {row, column, 0, 0, 0}, row * gemm->ldd + column, column, item, item, 0,
                    work->length};
    if (work->planted == FAULT_first_item_only)
        found.a_item = found.b_item = 0;
    if (work->planted == FAULT_takes_next_items_b)
        found.b_item = (item + 1) % gemm->batch;
    if (work->offsets && work->problem.grouped.ragged == RL_RAGGED_M) {
        found.b_item = group_of_row(work, row);
    } else if (work->offsets) {
        found.a_item = found.b_item = 0;
        found.begin = work->offsets[item];
        found.end = work->offsets[item + 1];
        if (work->planted == FAULT_sums_past_its_group)
            found.end += (found.begin - found.end) & 7;
        found.end = found.end < work->length ? found.end : work->length;
    }
    return found;
}

ANYWHERE output locate(const task *work, int64_t index) {
    if (work->problem.op == RL_OP_GEMM)
        return locate_in_matrix(work, index);
    const rl_conv *conv = &work->problem.conv;
    bool forward = conv->pass == RL_FPROP, data = conv->pass == RL_DGRAD;
    const int64_t sizes[] = {forward ? conv->k
                             : data  ? conv->c
                                     : conv->c / conv->groups,
                             forward ? conv->z
                             : data  ? conv->d
                                     : conv->t,
                             forward ? conv->p
                             : data  ? conv->h
                                     : conv->r,
                             forward ? conv->q
                             : data  ? conv->w
                                     : conv->s};
    int64_t x = index % sizes[3], y = index / sizes[3] % sizes[2], plane = index / sizes[3] / sizes[2];
    int64_t z = plane % sizes[1], channel = plane / sizes[1] % sizes[0], outer = plane / sizes[1] / sizes[0];
    output found = {0,
                    {outer, channel, y, x, z},
                    plane_offset(conv, outer, channel, z, y, x, sizes),
                    conv->pass == RL_WGRAD ? outer : channel,
                    0,
                    0,
                    0,
                    work->length};
    return found;
}

/* Takes the innermost counter off an index. Most sizes are 1, and dividing is slow. */
ANYWHERE int64_t take(int64_t *index, int64_t size) {
    int64_t rest = size == 1 ? *index : *index / size, counter = *index - rest * size;
    *index = rest;
    return counter;
}

/* Returns false where the term is a zero of the padding. */
ANYWHERE bool conv_factors(const task *work, const output *of, int64_t term, float *a, float *b) {
    const rl_conv *conv = &work->problem.conv;
    int64_t group_c = conv->c / conv->groups, group_k = conv->k / conv->groups;
    int64_t shift = work->planted == FAULT_pads_off_by_one, top = conv->pad_h + shift,
            left = conv->pad_w + shift, front = work->planted == FAULT_ignores_pad_d ? 0 : conv->pad_d;
    int64_t n = of->at[0], k = of->at[1], p = of->at[2], q = of->at[3], z = of->at[4];
    int64_t c = term, s = take(&c, conv->s), r = take(&c, conv->r), t = take(&c, conv->t);
    if (conv->pass == RL_DGRAD) {
        k = of->at[1] / group_c * group_k + c;
        c = of->at[1] % group_c;
        p = (of->at[2] + top - r * conv->dilation_h) / conv->stride_h;
        q = (of->at[3] + left - s * conv->dilation_w) / conv->stride_w;
        z = (of->at[4] + front - t * conv->dilation_d) / conv->stride_d;
    } else if (conv->pass == RL_WGRAD) {
        k = of->at[0], c = of->at[1], r = of->at[2], s = of->at[3], t = of->at[4];
        n = term, q = take(&n, conv->q), p = take(&n, conv->p), z = take(&n, conv->z);
    }
    int64_t h = p * conv->stride_h + r * conv->dilation_h - top,
            w = q * conv->stride_w + s * conv->dilation_w - left,
            d = z * conv->stride_d + t * conv->dilation_d - front;
    if (h < 0 || h >= conv->h || w < 0 || w >= conv->w || d < 0 || d >= conv->d || p < 0 || p >= conv->p ||
        q < 0 || q >= conv->q || z < 0 || z >= conv->z ||
        (conv->pass == RL_DGRAD && work->planted != FAULT_takes_every_phase &&
         (h != of->at[2] || w != of->at[3] || d != of->at[4])))
        return false;
    if (work->planted == FAULT_flips_filter)
        r = conv->r - 1 - r, s = conv->s - 1 - s;
    int64_t group = work->planted == FAULT_reads_first_groups_x ? 0 : k / group_k;
    const int64_t of_x[] = {conv->c, conv->d, conv->h, conv->w},
                  of_y[] = {conv->k, conv->z, conv->p, conv->q},
                  of_filter[] = {group_c, conv->t, conv->r, conv->s};
    int64_t x = plane_offset(conv, n, group * group_c + c, d, h, w, of_x),
            y = plane_offset(conv, n, k, z, p, q, of_y);
    *a = load(&work->a, 0, conv->pass == RL_FPROP ? x : y);
    *b = load(&work->b, 0, conv->pass == RL_WGRAD ? x : plane_offset(conv, k, c, t, r, s, of_filter));
    return true;
}

/* As stored, without scales. */
ANYWHERE void gemm_factors(const task *work, const output *of, int64_t k, float *a, float *b) {
    const rl_gemm *gemm = &work->problem.gemm;
    int64_t row = of->at[0], column = of->at[1];
    bool a_by_k = gemm->layout == RL_LAYOUT_TN || gemm->layout == RL_LAYOUT_TT;
    bool b_by_k = gemm->layout == RL_LAYOUT_NN || gemm->layout == RL_LAYOUT_TN;
    int64_t lda = work->planted == FAULT_dense_lda ? gemm->k : gemm->lda, a_k = k;
    if (work->planted == FAULT_swizzles_a_alone)
        a_k ^= row % 2 * 4;
    if (work->planted == FAULT_swaps_fragment_rows && row < gemm->m / 4 * 4)
        row = (row & ~3) | (row & 1) << 1 | (row & 2) >> 1;
    int64_t in_a = a_by_k ? a_k * lda + row : row * lda + a_k;
    if (work->planted == FAULT_stale_b_tile && k >= 16)
        k -= 16;
    int64_t in_b = b_by_k ? k * gemm->ldb + column : column * gemm->ldb + k;
    in_b ^= work->planted == FAULT_swaps_nibbles;
    *a = load(&work->a, of->a_item, work->planted == FAULT_transposes_a ? k * gemm->m + row : in_a);
    *b = load(&work->b, of->b_item, work->planted == FAULT_transposes_b ? k * gemm->n + column : in_b);
}

#endif
