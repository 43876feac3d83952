/* A convolution as another library states it. */
#ifndef RIDGELINE_IMPORT_CONV_CALL_H
#define RIDGELINE_IMPORT_CONV_CALL_H

#include "import/call_counts.h"

typedef struct {
    int64_t input, taps, pad, stride, dilation;
    int64_t outputs; /* 0 if the call does not say */
} conv_axis;

typedef struct {
    rl_pass pass;
    int64_t n, c, k, groups;
    conv_axis depth, height, width; /* the first is all zeros in two dimensions */
    bool channels_last;
    rl_type type, filter_type, out, acc;
    rl_type f32_mul; /* what f32 operands may be rounded to */
    rl_epilogue epilogue;
    rl_split split;
} conv_call;

#define CONV_CALL_DEFAULTS .groups = 1, .acc = RL_F32, .f32_mul = RL_F32, .epilogue.alpha = 1

/* Adds the case, or notes why there is none. */
void add_conv_call(call_counts *calls, const conv_call *call);

#endif
