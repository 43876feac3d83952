/* Plans a case as one call of cuDNN, with the passes that a route puts around it. It needs no header of
 * CUDA's. */
#ifndef RIDGELINE_BASELINES_CUDNN_SEQUENCE_H
#define RIDGELINE_BASELINES_CUDNN_SEQUENCE_H

#include "baselines/conv_tensors.h"
#include "baselines/output.h"
#include "spec.h"

typedef struct {
    uint8_t operands; /* the rl_type that cuDNN is given */
    bool to_nhwc;     /* NCHW tensors are transposed there and back */
    bool pads;        /* x is copied into a larger tensor, so that the padding that is left is even */
    bool fuses;       /* cuDNN's graph has the epilogue, and converts the result */
    bool sums_in_half;
} cudnn_route;

enum { MOST_CUDNN_ROUTES = 32 };

/* The ways that a competent user would try, the most promising first. */
int cudnn_routes(const rl_problem *problem, cudnn_route routes[MOST_CUDNN_ROUTES]);

/* Few engines turn 16-bit operands into an fp32 result, but every one takes them once widened and evenly
 * padded. */
cudnn_route cudnn_last_resort(const rl_problem *problem);

bool is_stored_as(const rl_problem *problem, rl_type type);

typedef struct {
    cudnn_route way;
    graph_spec spec;
    rl_conv conv; /* with the layout, the padding and the epilogue that cuDNN is to see */
    conv_tensors whole, core;
    matrix staged_a, staged_b; /* in cuDNN's type and layout, but not padded */
    bool stages_a, stages_b;
    shifting padding; /* of x before the call, or of dx after it */
    output_plan output;
} cudnn_sequence;

cudnn_sequence cudnn_sequence_plan(const rl_call *call, cudnn_route way, arena *memory);

#endif
