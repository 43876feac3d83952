/* All that decides how cuDNN computes a case, and the name that holds it. It needs no header of CUDA's. */
#ifndef RIDGELINE_BASELINES_CUDNN_CHOICE_H
#define RIDGELINE_BASELINES_CUDNN_CHOICE_H

#include "sequence.h"

enum { MOST_KNOBS = 16 };

/* All that it takes to make the configuration again. Knobs are in the order of their types; unused ones are
 * 0. */
typedef struct {
    int32_t index, knob_count;
    uint8_t knobs[MOST_KNOBS];
    int32_t values[MOST_KNOBS];
} engine_config;

typedef struct {
    cudnn_route way;
    uint8_t nodes; /* see graph_nodes */
    engine_config config;
    size_t workspace_bytes; /* no part of the name */
} cudnn_choice;

/* An engine's number means another engine in a graph of other nodes. This tells apart the graphs that one
 * route gives when alpha, beta or the activation is changed, as it is for the exact pass. */
uint8_t graph_nodes(const graph_spec *spec);

/* Such as "nhwc-fused-e56_2.0.1". False if it does not fit. */
bool cudnn_write_name(const rl_problem *problem, const cudnn_choice *chosen, char *name, size_t size);

/* False unless the name is that of one of the case's routes. The knobs' types are left 0. */
bool cudnn_read_name(const rl_problem *problem, const char *name, cudnn_choice *chosen);

#endif
