/* The `im2col` baseline for fprop: the patches of x are written out as a matrix, and cuBLAS multiplies. */
#include "blas.h"
#include "conv_tensors.h"
#include "passes.h"

/* Strides and the length of the sum are padded to this, so that tensor cores can take them. */
enum { STEP = 8 };

typedef struct {
    matrix patches;
    matrix stored_filter, filter; /* groups of k / groups rows */
    bool unfolds, stages_filter;
    output_plan output;
    product core; /* NHWC: all of it. NCHW: the first of `calls`. */
    int64_t calls;
    void *workspace;
    arena memory;
} layout;

static bool x_is_its_own_patches(const rl_conv *conv) {
    return conv->r * conv->s * conv->stride_h * conv->stride_w * conv->groups == 1 && conv->pad_h == 0 &&
           conv->pad_w == 0 && conv->c % STEP == 0 &&
           (conv->layout == RL_NHWC || conv->h * conv->w % STEP == 0);
}

static void place_operands(const rl_call *call, layout *all) {
    const rl_problem *problem = call->problem;
    const rl_conv *conv = &problem->conv;
    const rl_type type = problem->mul == RL_TF32 ? RL_F32 : problem->mul;
    const int64_t sum = conv->c / conv->groups * conv->r * conv->s, padded = round_up(sum, STEP);
    const int64_t positions = conv->p * conv->q;

    all->patches = conv->layout == RL_NHWC
                       ? dense_matrix(call->a.data, type, conv->groups, conv->n * positions, padded)
                       : dense_matrix(call->a.data, type, conv->n * conv->groups, padded, positions);
    all->unfolds = type != problem->type || !x_is_its_own_patches(conv);
    if (all->unfolds)
        all->patches = arena_matrix(&all->memory, &all->patches, STEP);

    all->stored_filter =
        dense_matrix(call->b.data, conv->filter_type, conv->groups, conv->k / conv->groups, sum);
    all->filter = dense_matrix(call->b.data, type, conv->groups, conv->k / conv->groups, padded);
    all->stages_filter = type != conv->filter_type || padded != sum;
    if (all->stages_filter)
        all->filter = arena_matrix(&all->memory, &all->filter, STEP);
}

/* NHWC: y = patches filter', with the groups as a batch whose results interleave. */
static void multiply_nhwc(const rl_conv *conv, layout *all) {
    product *core = &all->core;
    core->a = all->patches;
    core->b = all->filter;
    core->b_transposed = true;
    core->m = all->patches.rows;
    core->n = all->filter.rows;
    core->d.batch = conv->groups;
    core->d.ld = conv->k;
    core->d.batch_stride = core->n;
    all->calls = 1;
}

/* NCHW: y = filter patches. One batch cannot stride over both images and groups, so the fewer are calls. */
static void multiply_nchw(const rl_conv *conv, layout *all) {
    product *core = &all->core;
    core->a = all->filter;
    core->b = all->patches;
    core->m = all->filter.rows;
    core->n = core->d.ld = all->patches.columns;
    core->d.batch_stride = core->m * core->n;
    core->d.batch = conv->groups;
    all->calls = conv->n;
    if (conv->groups <= conv->n) {
        core->a.batch_stride = 0;
        core->b.batch_stride *= conv->groups;
        core->d.batch_stride *= conv->groups;
        core->d.batch = conv->n;
        all->calls = conv->groups;
    }
}

static layout lay_out(const rl_call *call) {
    const rl_problem *problem = call->problem;
    const rl_conv *conv = &problem->conv;
    const conv_tensors tensors = conv_tensors_of(call);
    layout all = {.memory.scratch = call->scratch};
    all.workspace = arena_take(&all.memory, VENDOR_WORKSPACE_BYTES);
    place_operands(call, &all);

    all.core = (product){.a = all.filter, .d = tensors.d, .acc = problem->acc, .epilogue = conv->epilogue};
    const abilities can = {.writes_out_type = problem->out == all.filter.type, .scales = true};
    const bool half_sum = product_sums_in_half(&all.core);
    all.output = output_divide(&tensors.d, &tensors.c, &conv->epilogue, can, NULL, 1, &all.memory);
    all.core = (product){.k = all.filter.columns,
                         .d = all.output.last.from,
                         .type = all.filter.type,
                         .acc = half_sum ? RL_F16 : RL_F32,
                         .mul = problem->mul,
                         .epilogue = all.output.inner};
    (conv->layout == RL_NHWC ? multiply_nhwc : multiply_nchw)(conv, &all);
    return all;
}

static int list(rl_call *call) {
    const layout all = lay_out(call);
    if (blas_check_sizes(call, &all.core))
        return -1;
    rl_candidate candidate = {.name = "default",
                              .flags = output_flags(&all.output) | RL_ROUNDS_EARLY,
                              .scratch_bytes = all.memory.scratch_bytes};
    snprintf(candidate.notes, sizeof candidate.notes, "%s%s", all.unfolds ? "unfolds x, then " : "",
             product_blas_function(&all.core, false));
    rl_offer(call, &candidate);
    return 0;
}

static void advance(matrix *of, int64_t elements) {
    of->data = (char *)of->data + elements * (int64_t)rl_type_bytes(of->type);
}

static int launch(rl_call *call) {
    const rl_conv *conv = &call->problem->conv;
    layout all = lay_out(call);
    if (all.unfolds && pass_unfold(call, &all.patches, conv, call->a.data, call->problem->type))
        return -1;
    if (all.stages_filter && pass_copy(call, &all.filter, &all.stored_filter))
        return -1;
    if (output_before(call, &all.output))
        return -1;
    const bool call_per_group = conv->groups <= conv->n;
    const int64_t items = call_per_group ? 1 : conv->groups;
    for (int64_t i = 0; i < all.calls; i++) {
        if (blas_multiply(call, &all.core, false, all.workspace))
            return -1;
        advance(&all.core.a, call_per_group ? all.filter.batch_stride : 0);
        advance(&all.core.b, items * all.patches.batch_stride);
        advance(&all.core.d, items * all.core.m * all.core.n);
    }
    return output_after(call, &all.output);
}

RL_KERNEL = {
    RL_KERNEL_HEADER,
    .name = "im2col",
    .accepts = "conv pass=fprop " CONV_KEYS,
    .role = RL_ROLE_BASELINE,
    .list = list,
    .prepare = blas_open,
    .launch = launch,
    .versions = cublas_versions,
};
