#include "graph.h"

#include "baselines/table.h"

typedef cudnnBackendDescriptor_t descriptor;

/* The product, two scales, alpha, beta, the addition and the activation. */
enum { MOST_OPERATIONS = 7 };

typedef struct {
    builder *with;
    const graph_spec *spec;
    descriptor operations[MOST_OPERATIONS];
    int64_t operation_count, next_id;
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

static bool has(const draft *graph, int id) {
    return graph->spec->tensors[id].rank > 0;
}

static descriptor bound(const draft *graph, int id) {
    return tensor(graph, id, &graph->spec->tensors[id]);
}

static descriptor virtual_like(draft *graph, int id, rl_type type) {
    graph_tensor shape = graph->spec->tensors[id];
    shape.type = type;
    return tensor(graph, graph->next_id++, &shape);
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
    builder_link(with, made, passes[pass].a, bound(graph, ID_A));
    builder_link(with, made, passes[pass].b, bound(graph, ID_B));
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
    builder_link(with, made, CUDNN_ATTR_OPERATION_MATMUL_ADESC, bound(graph, ID_A));
    builder_link(with, made, CUDNN_ATTR_OPERATION_MATMUL_BDESC, bound(graph, ID_B));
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
    builder_link(with, made, CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_TOKEN_DESC, bound(graph, ID_A));
    builder_link(with, made, CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_WEIGHT_DESC, bound(graph, ID_B));
    builder_link(with, made, CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_FIRST_TOKEN_OFFSET_DESC,
                 bound(graph, ID_OFFSETS));
    builder_link(with, made, CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_OUTPUT_DESC, result);
    return made;
#else
    with->status = CUDNN_STATUS_NOT_SUPPORTED;
    return result;
#endif
}

static void add_product(draft *graph, descriptor result) {
    const graph_operation operation = graph->spec->operation;
    descriptor made = operation == GRAPH_MATMUL    ? matmul(graph, result)
                      : operation == GRAPH_EXPERTS ? experts(graph, result)
                                                   : convolution(graph, result);
    graph->operations[graph->operation_count++] = builder_finalize(graph->with, made);
}

/* `second` is NULL for an activation.  */
static descriptor add_pointwise(draft *graph, cudnnPointwiseMode_t mode, descriptor first, descriptor second,
                                descriptor result) {
    builder *with = graph->with;
    const cudnnDataType_t precision = CUDNN_DATA_FLOAT;
    descriptor function = builder_create(with, CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
    builder_set(with, function, CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, 1, &mode);
    builder_set(with, function, CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, 1, &precision);
    descriptor made = builder_create(with, CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
    builder_link(with, made, CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, builder_finalize(with, function));
    builder_link(with, made, CUDNN_ATTR_OPERATION_POINTWISE_XDESC, first);
    if (second)
        builder_link(with, made, CUDNN_ATTR_OPERATION_POINTWISE_BDESC, second);

    builder_link(with, made, CUDNN_ATTR_OPERATION_POINTWISE_YDESC, result);
    graph->operations[graph->operation_count++] = builder_finalize(with, made);
    return result;
}

/* The addition's own scale would spare beta a node, but no engine of cuDNN 9.19 takes a graph that has one.
 */
static descriptor scaled_c(draft *graph) {
    descriptor c = bound(graph, ID_C);
    return has(graph, ID_BETA) ? add_pointwise(graph, CUDNN_POINTWISE_MUL, c, bound(graph, ID_BETA),
                                               virtual_like(graph, ID_C, RL_F32))
                               : c;
}

static void add_fused_chain(draft *graph) {
    static const int seconds[] = {ID_A_SCALE, ID_B_SCALE, ID_ALPHA, ID_C};
    const graph_spec *spec = graph->spec;
    const bool activates = spec->act != RL_ACT_NONE;
    int left = activates;
    for (size_t i = 0; i < sizeof seconds / sizeof *seconds; i++)
        left += has(graph, seconds[i]);
    descriptor value = virtual_like(graph, ID_D, spec->acc == RL_I32 ? RL_I32 : RL_F32);
    add_product(graph, value);
    if (left == 0)
        add_pointwise(graph, CUDNN_POINTWISE_IDENTITY, value, NULL, bound(graph, ID_D));
    for (size_t i = 0; i < sizeof seconds / sizeof *seconds; i++) {
        if (!has(graph, seconds[i]))
            continue;
        const bool adds = seconds[i] == ID_C;
        descriptor second = adds ? scaled_c(graph) : bound(graph, seconds[i]);
        descriptor result = --left ? virtual_like(graph, ID_D, RL_F32) : bound(graph, ID_D);
        value = add_pointwise(graph, adds ? CUDNN_POINTWISE_ADD : CUDNN_POINTWISE_MUL, value, second, result);
    }
    if (activates)
        add_pointwise(graph, ROW_OF(cudnn_activations, spec->act).mode, value, NULL, bound(graph, ID_D));
}

descriptor graph_build(builder *with, cudnnHandle_t handle, const graph_spec *spec) {
    draft graph = {.with = with, .spec = spec, .next_id = ID_FIRST_VIRTUAL};
    if (spec->fused)
        add_fused_chain(&graph);
    else
        add_product(&graph, bound(&graph, ID_D));
    descriptor made = builder_create(with, CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
    builder_set(with, made, CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                graph.operation_count, graph.operations);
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
