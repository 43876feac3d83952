#include "sequence.h"

bool is_stored_as(const rl_problem *problem, rl_type type) {
    return problem->type == type &&
           (problem->op != RL_OP_CONV || problem->conv.pass == RL_WGRAD || problem->conv.filter_type == type);
}

typedef struct {
    int64_t *size, *before, *after;
    int64_t reach, stride, outputs;
} axis;

static axis axis_of(rl_conv *conv, int index) {
    const axis axes[] = {
        {&conv->d, &conv->pad_d, &conv->pad_d_end, (conv->t - 1) * conv->dilation_d + 1, conv->stride_d,
         conv->z},
        {&conv->h, &conv->pad_h, &conv->pad_h_end, (conv->r - 1) * conv->dilation_h + 1, conv->stride_h,
         conv->p},
        {&conv->w, &conv->pad_w, &conv->pad_w_end, (conv->s - 1) * conv->dilation_w + 1, conv->stride_w,
         conv->q},
    };
    return axes[index];
}

/* More engines take even padding, and a stride often hides the difference. Returns whether all is even then.
 */
static bool even_out(rl_conv *conv) {
    bool is_even = true;
    for (int i = 0; i < 3; i++) {
        const axis along = axis_of(conv, i);
        const int64_t room = *along.size + 2 * *along.before - along.reach;
        if (room >= 0 && room / along.stride + 1 == along.outputs)
            *along.after = *along.before;
        is_even &= *along.after == *along.before;
    }
    return is_even;
}

static bool is_uneven(rl_conv conv) {
    return !even_out(&conv);
}

static int add_sums(const rl_problem *problem, cudnn_route way, cudnn_route *routes) {
    const rl_conv *conv = &problem->conv;
    /* Hopper's kernels write a type other than their operands' only from a fused graph. */
    const bool converts_result = problem->out != way.operands;
    const bool has_last_pass = way.to_nhwc || (way.pads && conv->pass == RL_DGRAD);
    const bool has_epilogue =
        !has_last_pass && (conv->epilogue.act != RL_ACT_NONE || conv->epilogue.beta != 0);
    const bool may_sum_in_half = way.operands == RL_F16 && problem->acc == RL_F16 && problem->out == RL_F16;
    int count = 0;
    for (int half = may_sum_in_half; half >= 0; half--) {
        for (int fuses = has_epilogue || converts_result; fuses >= 0; fuses--) {
            way.sums_in_half = half;
            way.fuses = fuses;
            routes[count++] = way;
        }
    }
    return count;
}

/* Tensor cores want NHWC. Whoever must convert anyway can transpose in the same pass, and so tries that
 * first. */
static int add_layouts(const rl_problem *problem, cudnn_route way, cudnn_route *routes) {
    const bool transposes = problem->conv.layout == RL_NCHW && problem->mul != RL_F32;
    way.to_nhwc = transposes && !is_stored_as(problem, way.operands);
    const int count = add_sums(problem, way, routes);
    way.to_nhwc = !way.to_nhwc;
    return count + (transposes ? add_sums(problem, way, routes + count) : 0);
}

int cudnn_routes(const rl_problem *problem, cudnn_route routes[MOST_CUDNN_ROUTES]) {
    int count = 0;
    if (problem->op != RL_OP_CONV) {
        routes[count++] = cudnn_last_resort(problem);
        return count;
    }
    for (int pads = 0; pads <= is_uneven(problem->conv); pads++) {
        if (rl_type_bytes(problem->mul) == 2)
            count +=
                add_layouts(problem, (cudnn_route){.operands = problem->mul, .pads = pads}, routes + count);
        if (problem->type == RL_F32)
            count += add_layouts(problem, (cudnn_route){.operands = RL_F32, .pads = pads}, routes + count);
    }
    return count;
}

cudnn_route cudnn_last_resort(const rl_problem *problem) {
    if (problem->op != RL_OP_CONV)
        return (cudnn_route){.operands = problem->type};
    return (cudnn_route){.operands = RL_F32, .pads = is_uneven(problem->conv)};
}

static matrix in_scratch(const matrix *model, rl_type type, bool transposes, arena *memory) {
    const matrix shape = dense_matrix(NULL, type, model->batch, transposes ? model->columns : model->rows,
                                      transposes ? model->rows : model->columns);
    return arena_matrix(memory, &shape, 1);
}

/* With one channel or one position, both layouts are the same. */
static bool stage(matrix *operand, cudnn_route way, arena *memory) {
    if (operand->type == way.operands && (!way.to_nhwc || operand->rows == 1 || operand->columns == 1))
        return false;
    *operand = in_scratch(operand, way.operands, way.to_nhwc, memory);
    return true;
}

/* Moves the uneven part of the padding into x, which is returned. */
static matrix enlarge(cudnn_sequence *steps, const matrix *x, arena *memory) {
    rl_conv *conv = &steps->conv;
    const int64_t inner = conv->layout == RL_NHWC ? conv->c : 1;
    const box small = {conv->d, conv->h, conv->w * inner};
    int64_t shifts[3];
    for (int i = 0; i < 3; i++) {
        const axis along = axis_of(conv, i);
        const int64_t kept = *along.before < *along.after ? *along.before : *along.after;
        shifts[i] = *along.before - kept;
        *along.size += *along.before + *along.after - 2 * kept;
        *along.before = *along.after = kept;
    }
    const box large = {conv->d, conv->h, conv->w * inner};
    const matrix shape = conv_matrix(conv, NULL, x->type, conv->n, conv->c, conv->d * conv->h * conv->w);
    const matrix padded = arena_matrix(memory, &shape, 1);
    steps->padding = conv->pass == RL_DGRAD
                         ? (shifting){*x, padded, small, large, {-shifts[0], -shifts[1], -shifts[2] * inner}}
                         : (shifting){padded, *x, large, small, {shifts[0], shifts[1], shifts[2] * inner}};
    return padded;
}

/* The pass that moves the result to its place takes over the epilogue. A sum of 16 bits is scaled first, to
 * fit. */
static output_plan plan_moved_output(const cudnn_sequence *steps, bool writes_out_type, arena *memory) {
    const matrix *d = &steps->whole.d;
    output_plan plan = {
        .inner.alpha = 1,
        .last = {.to = *d, .from = *d, .c = steps->whole.c, .epilogue = steps->conv.epilogue}};
    const rl_type type = writes_out_type ? d->type : RL_F32;
    if (type != RL_F32) {
        plan.inner.alpha = plan.last.epilogue.alpha;
        plan.last.epilogue.alpha = 1;
    }
    plan.staged = steps->way.to_nhwc || type != d->type;
    if (plan.staged)
        plan.last.from = in_scratch(d, type, steps->way.to_nhwc, memory);
    return plan;
}

static cudnn_sequence plan_conv(const rl_call *call, cudnn_route way, arena *memory) {
    const rl_problem *problem = call->problem;
    cudnn_sequence steps = {.way = way, .conv = problem->conv, .whole = conv_tensors_of(call)};
    rl_conv *conv = &steps.conv;
    conv->layout = way.to_nhwc ? RL_NHWC : conv->layout;
    even_out(conv);

    steps.core = steps.whole;
    steps.stages_a = stage(&steps.core.a, way, memory);
    steps.stages_b = stage(&steps.core.b, way, memory);
    steps.staged_a = steps.core.a;
    steps.staged_b = steps.core.b;

    const abilities can = {
        .writes_out_type = way.fuses || problem->out == way.operands,
        .scales = true,
        .reads_c = way.fuses,
        .adds_vector = way.fuses,
        .activates = way.fuses,
    };
    steps.output = way.to_nhwc || (way.pads && conv->pass == RL_DGRAD)
                       ? plan_moved_output(&steps, can.writes_out_type, memory)
                       : output_divide(&steps.whole.d, &steps.whole.c, &conv->epilogue, can, NULL, 1, memory);
    steps.core.d = steps.output.last.from;

    conv->epilogue = steps.output.inner;

    matrix *x = conv->pass == RL_FPROP   ? &steps.core.a
                : conv->pass == RL_WGRAD ? &steps.core.b
                                         : &steps.core.d;
    if (way.pads)
        *x = enlarge(&steps, x, memory);
    steps.spec =
        spec_of_conv(conv, way.operands, way.sums_in_half ? RL_F16 : RL_F32, steps.core.d.type, way.fuses);
    return steps;
}

/* A GEMM is all in the graph. */
cudnn_sequence cudnn_sequence_plan(const rl_call *call, cudnn_route way, arena *memory) {
    if (call->problem->op == RL_OP_CONV)
        return plan_conv(call, way, memory);
    return (cudnn_sequence){
        .way = way,
        .spec = spec_of_matmul(call->problem),
        .core = {{.data = call->a.data},
                 {.data = call->b.data},
                 {.data = call->c.data},
                 {.data = call->d.data}},
        .output.last.epilogue.alpha = 1,
    };
}
