/* An operation graph of cuDNN as plain numbers, from which it can be built, compared or printed. */
#ifndef RIDGELINE_BASELINES_CUDNN_SPEC_H
#define RIDGELINE_BASELINES_CUDNN_SPEC_H

#include <ridgeline/kernel.h>

/* The tensors that a launch binds. Alpha and beta are on the host. */
enum { ID_A = 1, ID_B, ID_D, ID_C, ID_ALPHA, ID_BETA, ID_A_SCALE, ID_B_SCALE, ID_OFFSETS, ID_FIRST_VIRTUAL };

enum { GRAPH_AXES = 5 };

typedef struct {
    int32_t rank; /* 0 if the graph has no such tensor */
    rl_type type;
    int64_t sizes[GRAPH_AXES], strides[GRAPH_AXES];
} graph_tensor;

typedef enum { GRAPH_FPROP, GRAPH_DGRAD, GRAPH_WGRAD, GRAPH_MATMUL, GRAPH_EXPERTS } graph_operation;

/* It has no padding, so that memcmp can compare it. */
typedef struct {
    graph_tensor tensors[ID_FIRST_VIRTUAL];
    graph_operation operation;
    rl_type acc;
    int64_t pads_before[3], pads_after[3], strides[3], dilations[3]; /* for each of a convolution's axes */
    /* If fused, point-wise nodes follow for each of the scales, alpha, beta and C that is among the tensors,
     * and for the activation. Otherwise alpha and beta are the convolution's own. */
    int32_t fused;
    rl_act act;
    float alpha, beta;
} graph_spec;

typedef enum { NODE_PRODUCT, NODE_MULTIPLY, NODE_ADD, NODE_ACTIVATE, NODE_IDENTITY } node_kind;

typedef struct {
    node_kind kind;
    int first, second, result; /* ids of tensors, or 0 */
    graph_tensor shape;        /* of the result */
} graph_node;

/* The product, two scales, alpha, beta, the addition and the activation. */
enum { MOST_GRAPH_NODES = 7 };

/* In the order in which they compute. Returns how many there are. */
int spec_nodes(const graph_spec *spec, graph_node nodes[MOST_GRAPH_NODES]);

/* `conv` has the layout, the padding and the epilogue that cuDNN is to see. */
graph_spec spec_of_conv(const rl_conv *conv, rl_type operands, rl_type acc, rl_type result, bool fused);

/* Of a gemm or a grouped one, whole. */
graph_spec spec_of_matmul(const rl_problem *problem);

#endif
