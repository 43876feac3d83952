/* The passes over memory that a user would write around a vendor's call. Each returns 0 or rl_fail. */
#ifndef RIDGELINE_BASELINES_PASSES_H
#define RIDGELINE_BASELINES_PASSES_H

#include "matrix.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where a row of a grouped result is found, and whose column scales it takes. */
typedef struct {
    int32_t row, group;
} row_source;

/* to = act(alpha * scales * from + beta * c), in fp32, with zeros where `to` is the larger. */
typedef struct {
    matrix to, from, c;
    rl_epilogue epilogue;
    rl_act gate; /* if set, `from` is twice as wide: gate(its left half) * its right half */
    bool scaled;
    matrix row_scales, column_scales; /* one row for each item */
    const row_source *sources;        /* if set, one for each row of `to`, in device memory */
} finishing;

/* May work in place. From i32 to i32 it is exact, and takes ReLU alone. */
int pass_finish(rl_call *call, const finishing *job);

/* Converts, pads, trims or broadcasts. */
int pass_copy(rl_call *call, const matrix *to, const matrix *from);

/* Transposes, converts and pads each item. */
int pass_transpose(rl_call *call, const matrix *to, const matrix *from);

/* The same for a convolution's dense input and filter, in one launch if it can. */
int pass_transpose_with_filter(rl_call *call, const matrix *to, const matrix *from, const matrix *filter_to,
                               const matrix *filter);

/* The same with the job's epilogue. Its C is shaped as `to` is. */
int pass_transpose_and_finish(rl_call *call, const finishing *job);

/* Dense tensors as volumes of rows. */
typedef struct {
    int64_t depth, height, width;
} box;

typedef struct {
    matrix to, from; /* of one type */
    box to_size, from_size;
    box shift; /* to(i) = from(i - shift), or 0 outside it */
} shifting;

/* Pads or crops each volume. */
int pass_shift(rl_call *call, const shifting *job);

/* The rows of A that one call multiplies. */
typedef struct {
    int32_t first_row, rows; /* in A */
    int32_t staged_row;      /* the sum of the rows of all windows before it */
} row_window;

/* Gives each window of A's rows a dense matrix of its columns of `scales`, at to + staged_row * scales.rows.
 */
int pass_cut_scales(rl_call *call, float *to, const matrix *scales, const row_window *windows, int count);

/* int4 weights with their scales and zero points, which have a row for each `group_size` of k. */
typedef struct {
    matrix weights, scales, zero_points;
    bool has_zero_points, rows_run_along_k;
    int64_t group_size;
} quantised;

/* `to` has a 16-bit type and aligned rows, and is padded with zeros. */
int pass_dequantise(rl_call *call, const matrix *to, const quantised *from);

/* Writes the patches of x as a matrix for each group, padded with zeros. Under NHWC `to` is
 * groups x (n p q) x (r s c), and under NCHW (n groups) x (c r s) x (p q). Its ld is a multiple of 8. */
int pass_unfold(rl_call *call, const matrix *to, const rl_conv *conv, const void *x, rl_type x_type);

#ifdef __cplusplus
}
#endif

#endif
