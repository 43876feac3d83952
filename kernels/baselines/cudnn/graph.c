#include "graph.h"

#include "baselines/table.h"

typedef cudnnBackendDescriptor_t descriptor;

typedef struct {
    builder *with;
    const graph_spec *spec;
    descriptor tensors[ID_FIRST_VIRTUAL + MOST_GRAPH_NODES]; /* by id */
} draft;

static const struct {
    int key;
    cudnnDataType_t stored;
} cudnn_types[] = {{RL_F16, CUDNN_DATA_HALF},
                   {RL_BF16, CUDNN_DATA_BFLOAT16},
                   {RL_F32, CUDNN_DATA_FLOAT},
                   {RL_I8, CUDNN_DATA_INT8},
                   {RL_I32, CUDNN_DATA_INT32}};

static const struct {
    int key;
    cudnnPointwiseMode_t mode;
} cudnn_activations[] = {{RL_ACT_RELU, CUDNN_POINTWISE_RELU_FWD},
                         {RL_ACT_GELU, CUDNN_POINTWISE_GELU_APPROX_TANH_FWD},
                         {RL_ACT_SILU, CUDNN_POINTWISE_SWISH_FWD}};

static cudnnDataType_t data_type(rl_type type) {
    return ROW_OF(cudnn_types, type).stored;
}

static descriptor tensor(const draft *graph, int64_t id, const graph_tensor *shape) {
    const bool is_virtual = id >= ID_FIRST_VIRTUAL, by_value = id == ID_ALPHA || id == ID_BETA;
    const int64_t alignment = by_value ? 4 : 32;
    const cudnnDataType_t element = data_type(shape->type);
    builder *with = graph->with;
    descriptor made = builder_create(with, CUDNN_BACKEND_TENSOR_DESCRIPTOR);
    builder_set(with, made, CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, 1, &id);
    builder_set(with, made, CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &element);
    builder_set(with, made, CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, CUDNN_TYPE_INT64, 1, &alignment);
    builder_set(with, made, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, shape->rank, shape->sizes);
    builder_set(with, made, CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, shape->rank, shape->strides);
    builder_set(with, made, CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, 1, &is_virtual);
    builder_set(with, made, CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, 1, &by_value);
    return builder_finalize(with, made);
}

static descriptor window(builder *with, const graph_spec *spec) {
    const int64_t axes = spec->tensors[ID_D].rank - 2;
    const cudnnDataType_t acc = data_type(spec->acc);
    const cudnnConvolutionMode_t mode = CUDNN_CROSS_CORRELATION;
    descriptor made = builder_create(with, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
    builder_set(with, made, CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &acc);
    builder_set(with, made, CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, 1, &mode);
    builder_set(with, made, CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, CUDNN_TYPE_INT64, 1, &axes);
    builder_set(with, made, CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_TYPE_INT64, axes, spec->pads_before);
    builder_set(with, made, CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, CUDNN_TYPE_INT64, axes, spec->pads_after);
    builder_set(with, made, CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_TYPE_INT64, axes, spec->dilations);
    builder_set(with, made, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, CUDNN_TYPE_INT64, axes, spec->strides);
    return builder_finalize(with, made);
}

static const struct {
    cudnnBackendDescriptorType_t operation;
    cudnnBackendAttributeName_t a, b, d, window, alpha, beta;
} passes[] = {
#define PASS(operation, prefix, a, b, d)                                                                     \
    { operation, prefix##_##a, prefix##_##b, prefix##_##d, prefix##_CONV_DESC, prefix##_ALPHA, prefix##_BETA }
    [GRAPH_FPROP] = PASS(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
                         CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD, X, W, Y),
    [GRAPH_DGRAD] = PASS(CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
                         CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA, DY, W, DX),
    [GRAPH_WGRAD] = PASS(CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
                         CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER, DY, X, DW),
#undef PASS
};

static descriptor convolution(draft *graph, descriptor result) {
    builder *with = graph->with;
    const graph_spec *spec = graph->spec;
    const graph_operation pass = spec->operation;
    const float alpha = spec->fused ? 1 : spec->alpha, beta = spec->fused ? 0 : spec->beta;
    descriptor made = builder_create(with, passes[pass].operation);
    builder_link(with, made, passes[pass].a, graph->tensors[ID_A]);
    builder_link(with, made, passes[pass].b, graph->tensors[ID_B]);
    builder_link(with, made, passes[pass].d, result);
    builder_link(with, made, passes[pass].window, window(with, spec));
    builder_set(with, made, passes[pass].alpha, CUDNN_TYPE_FLOAT, 1, &alpha);
    builder_set(with, made, passes[pass].beta, CUDNN_TYPE_FLOAT, 1, &beta);
    return made;
}

static descriptor matmul(draft *graph, descriptor result) {
    builder *with = graph->with;
    const cudnnDataType_t acc = data_type(graph->spec->acc);
    descriptor settings = builder_create(with, CUDNN_BACKEND_MATMUL_DESCRIPTOR);
    builder_set(with, settings, CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, 1, &acc);
    descriptor made = builder_create(with, CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR);
    builder_link(with, made, CUDNN_ATTR_OPERATION_MATMUL_DESC, builder_finalize(with, settings));
    builder_link(with, made, CUDNN_ATTR_OPERATION_MATMUL_ADESC, graph->tensors[ID_A]);
    builder_link(with, made, CUDNN_ATTR_OPERATION_MATMUL_BDESC, graph->tensors[ID_B]);
    builder_link(with, made, CUDNN_ATTR_OPERATION_MATMUL_CDESC, result);
    return made;
}

static descriptor experts(draft *graph, descriptor result) {
    builder *with = graph->with;
#if CUDNN_VERSION >= 91800
    const cudnnMoeGroupedMatmulMode_t mode = CUDNN_MOE_GROUPED_MATMUL_MODE_NONE;
    const cudnnDataType_t acc = data_type(graph->spec->acc);
    descriptor made = builder_create(with, CUDNN_BACKEND_OPERATION_MOE_GROUPED_MATMUL_DESCRIPTOR);
    builder_set(with, made, CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_MODE, CUDNN_TYPE_MOE_GROUPED_MATMUL_MODE,
                1, &mode);
    builder_set(with, made, CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_MATH_PREC, CUDNN_TYPE_DATA_TYPE, 1, &acc);
    builder_link(with, made, CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_TOKEN_DESC, graph->tensors[ID_A]);
    builder_link(with, made, CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_WEIGHT_DESC, graph->tensors[ID_B]);
    builder_link(with, made, CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_FIRST_TOKEN_OFFSET_DESC,
                 graph->tensors[ID_OFFSETS]);
    builder_link(with, made, CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_OUTPUT_DESC, result);
    return made;
#else
    with->status = CUDNN_STATUS_NOT_SUPPORTED;
    return result;
#endif
}

static descriptor pointwise(draft *graph, const graph_node *node) {
    static const cudnnPointwiseMode_t modes[] = {[NODE_MULTIPLY] = CUDNN_POINTWISE_MUL,
                                                 [NODE_ADD] = CUDNN_POINTWISE_ADD,
                                                 [NODE_IDENTITY] = CUDNN_POINTWISE_IDENTITY};
    builder *with = graph->with;
    const cudnnPointwiseMode_t mode =
        node->kind == NODE_ACTIVATE ? ROW_OF(cudnn_activations, graph->spec->act).mode : modes[node->kind];
    const cudnnDataType_t precision = CUDNN_DATA_FLOAT;
    descriptor function = builder_create(with, CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
    builder_set(with, function, CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, 1, &mode);
    builder_set(with, function, CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, 1, &precision);
    descriptor made = builder_create(with, CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
    builder_link(with, made, CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, builder_finalize(with, function));
    builder_link(with, made, CUDNN_ATTR_OPERATION_POINTWISE_XDESC, graph->tensors[node->first]);
    if (node->second)
        builder_link(with, made, CUDNN_ATTR_OPERATION_POINTWISE_BDESC, graph->tensors[node->second]);
    builder_link(with, made, CUDNN_ATTR_OPERATION_POINTWISE_YDESC, graph->tensors[node->result]);
    return made;
}

static descriptor operation_of(draft *graph, const graph_node *node) {
    const graph_operation operation = graph->spec->operation;
    descriptor result = graph->tensors[node->result] = tensor(graph, node->result, &node->shape);
    if (node->kind != NODE_PRODUCT)
        return pointwise(graph, node);
    return operation == GRAPH_MATMUL    ? matmul(graph, result)
           : operation == GRAPH_EXPERTS ? experts(graph, result)
                                        : convolution(graph, result);
}

descriptor graph_build(builder *with, cudnnHandle_t handle, const graph_spec *spec) {
    draft graph = {.with = with, .spec = spec};
    for (int id = ID_A; id < ID_FIRST_VIRTUAL; id++)
        if (spec->tensors[id].rank && id != ID_D)
            graph.tensors[id] = tensor(&graph, id, &spec->tensors[id]);
    graph_node nodes[MOST_GRAPH_NODES];
    descriptor operations[MOST_GRAPH_NODES];
    const int count = spec_nodes(spec, nodes);
    for (int i = 0; i < count; i++)
        operations[i] = builder_finalize(with, operation_of(&graph, &nodes[i]));
    descriptor made = builder_create(with, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
    builder_set(with, made, CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR, count, operations);
    builder_set(with, made, CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, 1, &handle);
    return builder_finalize(with, made);
}

descriptor graph_bind(builder *with, const graph_spec *spec, void *const addresses[ID_FIRST_VIRTUAL],
                      void *workspace) {
    int64_t ids[ID_FIRST_VIRTUAL], count = 0;
    void *pointers[ID_FIRST_VIRTUAL];
    for (int64_t id = ID_A; id < ID_FIRST_VIRTUAL; id++) {
        ids[count] = id;
        pointers[count] = addresses[id];
        count += spec->tensors[id].rank > 0;
    }
    descriptor made = builder_create(with, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
    builder_set(with, made, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, count, ids);
    builder_set(with, made, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, count, pointers);
    builder_set(with, made, CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, 1, &workspace);
    return builder_finalize(with, made);
}
