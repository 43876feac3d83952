/* The tensors of a convolution as matrices: one for each image or filter, of positions by channels under
 * NHWC and of channels by positions under NCHW. */
#ifndef RIDGELINE_BASELINES_CONV_TENSORS_H
#define RIDGELINE_BASELINES_CONV_TENSORS_H

#include "matrix.h"

#define CONV_KEYS                                                                                            \
    "type acc out mul filter_type pad stride dilation groups layout alpha beta bias act=none,relu,gelu,silu"
#define EVERY_CONV "conv pass d t pad_d stride_d dilation_d pad_h_end pad_w_end pad_d_end " CONV_KEYS

typedef struct {
    matrix a, b, c, d;
} conv_tensors;

static inline bool conv_has_depth(const rl_conv *conv) {
    return conv->d * conv->t * conv->z > 1 || conv->pad_d > 0;
}

static inline matrix conv_matrix(const rl_conv *conv, void *data, rl_type type, int64_t outer,
                                 int64_t channels, int64_t positions) {
    return conv->layout == RL_NHWC ? dense_matrix(data, type, outer, positions, channels)
                                   : dense_matrix(data, type, outer, channels, positions);
}

static inline matrix conv_addend(const rl_conv *conv, void *data, matrix d) {
    d.data = data;
    if (conv->epilogue.bias == RL_BIAS_VECTOR) {
        const bool per_filter = conv->pass == RL_WGRAD, per_row = !per_filter && conv->layout == RL_NCHW;
        d.repeats_column = per_filter || per_row;
        d.batch_stride = per_filter;
        d.ld = per_row;
    }
    return d;
}

static inline conv_tensors conv_tensors_of(const rl_call *call) {
    const rl_problem *problem = call->problem;
    const rl_conv *conv = &problem->conv;
    const matrix x = conv_matrix(conv, NULL, problem->type, conv->n, conv->c, conv->d * conv->h * conv->w);
    const matrix y = conv_matrix(conv, NULL, problem->type, conv->n, conv->k, conv->z * conv->p * conv->q);
    const matrix filter = conv_matrix(conv, NULL, conv->filter_type, conv->k, conv->c / conv->groups,
                                      conv->t * conv->r * conv->s);
    conv_tensors all = {x, filter, y, y};
    if (conv->pass != RL_FPROP) {
        all.a = y;
        all.b = conv->pass == RL_WGRAD ? x : filter;
        all.d = conv->pass == RL_WGRAD ? filter : x;
    }
    all.a.data = call->a.data;
    all.b.data = call->b.data;
    all.d.data = call->d.data;
    all.d.type = problem->out;
    all.c = conv_addend(conv, call->c.data, all.d);
    return all;
}

#endif
