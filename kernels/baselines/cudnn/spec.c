#include "spec.h"

#include "baselines/conv_tensors.h"
#include "baselines/product.h"

/* Of the rank of `like`, with one value or with all those along an axis. */
static graph_tensor line_of(const graph_tensor *like, rl_type type, int axis) {
    graph_tensor line = {.rank = like->rank, .type = type};
    for (int i = 0; i < like->rank; i++) {
        line.sizes[i] = i == axis ? like->sizes[i] : 1;
        line.strides[i] = i < axis ? like->sizes[axis] : 1;
    }
    return line;
}

static void add_epilogue(graph_spec *spec, const rl_epilogue *epilogue, const graph_tensor *vector) {
    const graph_tensor *d = &spec->tensors[ID_D];
    spec->alpha = epilogue->alpha;
    spec->beta = epilogue->beta;
    spec->act = epilogue->act;
    if (spec->fused && epilogue->alpha != 1)
        spec->tensors[ID_ALPHA] = line_of(d, RL_F32, -1);
    if (spec->fused && epilogue->beta != 0)
        spec->tensors[ID_C] = epilogue->bias == RL_BIAS_VECTOR ? *vector : *d;
    if (spec->fused && epilogue->beta != 0 && epilogue->beta != 1)
        spec->tensors[ID_BETA] = line_of(d, RL_F32, -1);
}

static graph_tensor dense(const rl_conv *conv, rl_type type, int64_t outer, int64_t channels, int64_t depth,
                          int64_t height, int64_t width) {
    graph_tensor made = conv_has_depth(conv)
                            ? (graph_tensor){5, type, {outer, channels, depth, height, width}, {0}}
                            : (graph_tensor){4, type, {outer, channels, height, width}, {0}};
    int64_t stride = conv->layout == RL_NHWC ? channels : 1;
    for (int i = made.rank - 1; i >= 2; i--) {
        made.strides[i] = stride;
        stride *= made.sizes[i];
    }
    made.strides[1] = conv->layout == RL_NHWC ? 1 : stride;
    made.strides[0] = channels * depth * height * width;
    return made;
}

static void set_axes(int64_t to[3], const rl_conv *conv, int64_t depth, int64_t height, int64_t width) {
    if (conv_has_depth(conv))
        *to++ = depth;
    to[0] = height;
    to[1] = width;
}

graph_spec spec_of_conv(const rl_conv *conv, rl_type operands, rl_type acc, rl_type result, bool fused) {
    static const graph_operation operations[] = {
        [RL_FPROP] = GRAPH_FPROP, [RL_DGRAD] = GRAPH_DGRAD, [RL_WGRAD] = GRAPH_WGRAD};
    graph_spec spec = {.operation = operations[conv->pass], .acc = acc, .fused = fused};
    const graph_tensor x = dense(conv, operands, conv->n, conv->c, conv->d, conv->h, conv->w);
    const graph_tensor y = dense(conv, operands, conv->n, conv->k, conv->z, conv->p, conv->q);
    const graph_tensor filter =
        dense(conv, operands, conv->k, conv->c / conv->groups, conv->t, conv->r, conv->s);
    graph_tensor *d = &spec.tensors[ID_D];
    spec.tensors[ID_A] = conv->pass == RL_FPROP ? x : y;
    spec.tensors[ID_B] = conv->pass == RL_WGRAD ? x : filter;
    *d = conv->pass == RL_FPROP ? y : conv->pass == RL_DGRAD ? x : filter;
    d->type = result;
    set_axes(spec.pads_before, conv, conv->pad_d, conv->pad_h, conv->pad_w);
    set_axes(spec.pads_after, conv, conv->pad_d_end, conv->pad_h_end, conv->pad_w_end);
    set_axes(spec.strides, conv, conv->stride_d, conv->stride_h, conv->stride_w);
    set_axes(spec.dilations, conv, conv->dilation_d, conv->dilation_h, conv->dilation_w);
    const graph_tensor vector = conv->pass == RL_WGRAD ? dense(conv, result, conv->k, 1, 1, 1, 1)
                                                       : dense(conv, result, 1, d->sizes[1], 1, 1, 1);
    add_epilogue(&spec, &conv->epilogue, &vector);
    return spec;
}

static graph_tensor of_matrix(const matrix *of, bool transposed) {
    const int64_t item = of->rows * of->ld;
    return transposed ? (graph_tensor){3, of->type, {of->batch, of->columns, of->rows}, {item, 1, of->ld}}
                      : (graph_tensor){3, of->type, {of->batch, of->rows, of->columns}, {item, of->ld, 1}};
}

graph_spec spec_of_matmul(const rl_problem *problem) {
    const product whole = product_of_gemm(&(rl_call){.problem = problem});
    const rl_epilogue *epilogue = &whole.epilogue;
    graph_spec spec = {
        .tensors = {[ID_A] = of_matrix(&whole.a, whole.a_transposed),
                    [ID_B] = of_matrix(&whole.b, whole.b_transposed),
                    [ID_D] = of_matrix(&whole.d, false)},
        .operation = whole.groups > 0 ? GRAPH_EXPERTS : GRAPH_MATMUL,
        .acc = whole.acc,
        .fused = epilogue->alpha != 1 || epilogue->beta != 0 || epilogue->act != RL_ACT_NONE ||
                 (whole.acc == RL_I32 && problem->out != RL_I32),
    };
    if (whole.groups > 0)
        spec.tensors[ID_OFFSETS] = line_of(&spec.tensors[ID_B], RL_I32, 0);
    if (whole.scale != RL_SCALE_NONE) {
        const int64_t rows = whole.a_scale.columns, columns = whole.b_scale.columns;
        spec.tensors[ID_A_SCALE] = (graph_tensor){3, RL_F32, {whole.d.batch, rows, 1}, {rows, 1, 1}};
        spec.tensors[ID_B_SCALE] =
            (graph_tensor){3, RL_F32, {whole.d.batch, 1, columns}, {columns, columns, 1}};
    }
    const graph_tensor vector = line_of(&spec.tensors[ID_D], problem->out, 2);
    add_epilogue(&spec, epilogue, &vector);
    return spec;
}

static int add_node(graph_node *nodes, int *count, node_kind kind, int first, int second,
                    graph_tensor shape) {
    shape.type = RL_F32;
    nodes[*count] = (graph_node){kind, first, second, ID_FIRST_VIRTUAL + *count, shape};
    return nodes[(*count)++].result;
}

int spec_nodes(const graph_spec *spec, graph_node nodes[MOST_GRAPH_NODES]) {
    static const int factors[] = {ID_A_SCALE, ID_B_SCALE, ID_ALPHA};
    const graph_tensor *tensors = spec->tensors, d = tensors[ID_D];
    int count = 0, value = add_node(nodes, &count, NODE_PRODUCT, ID_A, ID_B, d);
    nodes->shape.type = spec->acc == RL_I32 ? RL_I32 : RL_F32;
    for (size_t i = 0; i < sizeof factors / sizeof *factors; i++)
        if (tensors[factors[i]].rank)
            value = add_node(nodes, &count, NODE_MULTIPLY, value, factors[i], d);
    /* The addition's own scale would spare beta a node, but no engine of cuDNN 9.19 takes a graph that has
     * one. */
    const int addend =
        tensors[ID_BETA].rank ? add_node(nodes, &count, NODE_MULTIPLY, ID_C, ID_BETA, tensors[ID_C]) : ID_C;
    if (tensors[ID_C].rank)
        value = add_node(nodes, &count, NODE_ADD, value, addend, d);
    if (spec->act != RL_ACT_NONE || (spec->fused && count == 1))
        add_node(nodes, &count, spec->act == RL_ACT_NONE ? NODE_IDENTITY : NODE_ACTIVATE, value, 0, d);
    nodes[count - 1].result = ID_D;
    nodes[count - 1].shape = d;
    return count;
}
