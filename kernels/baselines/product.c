#include "product.h"

#include <math.h>

#include "conv_tensors.h"

static matrix stored(const rl_gemm *gemm, const rl_tensor *tensor, matrix shape, int64_t ld, bool shared) {
    shape.data = tensor->data;
    shape.items = tensor->items;
    shape.ld = ld;
    shape.shared = shared;
    shape.batch_stride = shared ? 0 : shape.rows * ld;
    shape.scattered = gemm->batching == RL_BATCH_POINTERS && !shared;
    shape.skew = (int)(divide_up(gemm->offset * (int64_t)rl_type_bits(shape.type), 8) % FULL_ALIGNMENT);
    shape.alignment = shape.skew ? shape.skew & -shape.skew : FULL_ALIGNMENT;
    return shape;
}

static matrix beside(const rl_gemm *gemm, const matrix *operand, const rl_tensor *tensor, rl_type type,
                     int64_t rows, int64_t columns, int64_t ld_step) {
    return stored(gemm, tensor, dense_matrix(NULL, type, operand->batch, rows, columns),
                  round_up(columns, ld_step),
                  operand->shared || (operand->batch == 1 && !operand->scattered));
}

static void add_scales(const rl_call *call, product *to) {
    const rl_gemm *gemm = &call->problem->gemm;
    if (to->b.type == RL_I4) {
        const int64_t groups = divide_up(to->k, to->group_size);
        to->b_scale = beside(gemm, &to->b, &call->b_scale, to->type, groups, to->n, 1);
        to->b_zero = beside(gemm, &to->b, &call->b_zero, RL_I8, groups, to->n, 1);
    } else if (to->scale == RL_SCALE_BLOCK) {
        const int64_t depth = divide_up(to->k, RL_SCALE_BLOCK_SIZE),
                      width = divide_up(to->n, RL_SCALE_BLOCK_SIZE);
        to->a_scale = beside(gemm, &to->a, &call->a_scale, RL_F32, depth, to->m, 4);
        to->b_scale = beside(gemm, &to->b, &call->b_scale, RL_F32, to->b_transposed ? width : depth,
                             to->b_transposed ? depth : width, 1);
    } else if (to->scale != RL_SCALE_NONE) {
        const bool is_one = to->scale == RL_SCALE_TENSOR;
        to->a_scale = beside(gemm, &to->a, &call->a_scale, RL_F32, 1, is_one ? 1 : to->m, 1);
        to->b_scale = beside(gemm, &to->b, &call->b_scale, RL_F32, 1, is_one ? 1 : to->n, 1);
    }
}

static matrix addend(void *data, const rl_epilogue *epilogue, matrix d) {
    d.data = data;
    if (epilogue->bias == RL_BIAS_VECTOR) {
        d.ld = d.batch_stride = 0;
        d.scattered = false;
    }
    return d;
}

product product_of_gemm(const rl_call *call) {
    const rl_problem *problem = call->problem;
    const rl_gemm *gemm = &problem->gemm;
    const int64_t m = gemm->m, n = rl_b_columns(gemm), k = gemm->k;
    const bool ta = rl_a_transposed(gemm->layout), tb = rl_b_transposed(gemm->layout);
    product whole = {
        .m = m,
        .n = n,
        .k = k,
        .a_transposed = ta,
        .b_transposed = tb,
        .type = problem->type,
        .acc = problem->acc,
        .mul = problem->mul,
        .epilogue = gemm->epilogue,
        .gate = gemm->gate,
        .scale = gemm->scale,
        .group_size = gemm->group_size,
        .has_zero_points = gemm->zero_points == RL_ZERO_POINTS_YES,
    };
    if (problem->op == RL_OP_GROUPED) {
        whole.groups = problem->grouped.groups;
        whole.ragged = problem->grouped.ragged;
    }
    const int64_t b_items = product_is_ragged(&whole, RL_RAGGED_M) ? whole.groups : gemm->batch;
    const int64_t d_items = product_is_ragged(&whole, RL_RAGGED_K) ? whole.groups : gemm->batch;
    const matrix d = dense_matrix(NULL, problem->out, d_items, m, gemm->n);
    whole.a = stored(gemm, &call->a, dense_matrix(NULL, problem->type, gemm->batch, ta ? k : m, ta ? m : k),
                     gemm->lda, gemm->shared == RL_SHARED_A);
    whole.b = stored(gemm, &call->b, dense_matrix(NULL, gemm->b_type, b_items, tb ? n : k, tb ? k : n),
                     gemm->ldb, gemm->shared == RL_SHARED_B);
    whole.c = addend(call->c.data, &gemm->epilogue, stored(gemm, &call->c, d, gemm->ldd, false));
    whole.d = stored(gemm, &call->d, d, gemm->ldd, false);
    add_scales(call, &whole);
    return whole;
}

static bool is_pointwise(const rl_conv *conv) {
    return conv->t * conv->r * conv->s * conv->groups == 1 &&
           conv->stride_d * conv->stride_h * conv->stride_w == 1 && conv->z == conv->d &&
           conv->p == conv->h && conv->q == conv->w;
}

static matrix as_one_item(const matrix *of) {
    return dense_matrix(of->data, of->type, 1, of->batch * of->rows, of->columns);
}

int product_of_conv(rl_call *call, product *whole) {
    const rl_problem *problem = call->problem;
    const rl_conv *conv = &problem->conv;
    if (!is_pointwise(conv))
        return rl_fail(call, "only a 1 x 1 filter without stride, padding or groups makes a plain GEMM");
    if (conv->layout == RL_NCHW && conv->pass == RL_WGRAD && conv->n > 1)
        return rl_fail(call, "in NCHW, wgrad sums over the images, which a batch of GEMMs cannot");
    const conv_tensors given = conv_tensors_of(call);
    const bool is_nhwc = conv->layout == RL_NHWC;
    *whole = (product){
        .type = problem->type, .acc = problem->acc, .mul = problem->mul, .epilogue = conv->epilogue};
    if (conv->pass == RL_WGRAD) {
        whole->a = as_one_item(&given.a);
        whole->b = as_one_item(&given.b);
        whole->d = dense_matrix(given.d.data, given.d.type, 1, conv->k, conv->c);
        whole->a_transposed = is_nhwc;
        whole->b_transposed = !is_nhwc;
    } else if (is_nhwc) {
        whole->a = as_one_item(&given.a);
        whole->b = dense_matrix(given.b.data, given.b.type, 1, conv->k, conv->c);
        whole->d = as_one_item(&given.d);
        whole->b_transposed = conv->pass == RL_FPROP;
    } else {
        whole->a = dense_matrix(given.b.data, given.b.type, conv->n, conv->k, conv->c);
        whole->a.shared = true;
        whole->a.batch_stride = 0;
        whole->b = given.a;
        whole->d = given.d;
        whole->a_transposed = conv->pass == RL_DGRAD;
    }
    whole->c = addend(given.c.data, &conv->epilogue, whole->d);
    if (given.c.repeats_column) {
        whole->c.repeats_column = true;
        whole->c.ld = 1;
    }
    whole->m = whole->d.rows;
    whole->n = whole->d.columns;
    whole->k = whole->a_transposed ? whole->a.rows : whole->a.columns;
    return 0;
}

void products_of_b2b(const rl_call *call, arena *memory, product halves[2]) {
    const rl_problem *problem = call->problem;
    const rl_b2b *b2b = &problem->b2b;
    const matrix shape = dense_matrix(NULL, problem->type, b2b->batch, b2b->m, b2b->n0);
    const product both = {
        .m = b2b->m, .b_transposed = true, .type = problem->type, .acc = problem->acc, .mul = problem->mul};
    product *first = &halves[0], *second = &halves[1];
    *first = *second = both;

    first->n = b2b->n0;
    first->k = b2b->k0;
    first->a = dense_matrix(call->a.data, problem->type, b2b->batch, b2b->m, b2b->k0);
    first->b = dense_matrix(call->b.data, problem->type, b2b->batch, b2b->n0, b2b->k0);
    first->d = arena_matrix(memory, &shape, 1);
    first->c = addend(call->c.data, &b2b->epilogue0, first->d);
    first->epilogue = b2b->epilogue0;

    second->n = b2b->n1;
    second->k = b2b->n0;
    second->a = first->d;
    second->b = dense_matrix(call->b1.data, problem->type, b2b->batch, b2b->n1, b2b->n0);
    second->d = dense_matrix(call->d.data, problem->out, b2b->batch, b2b->m, b2b->n1);
    second->c = addend(call->c1.data, &b2b->epilogue1, second->d);
    second->epilogue = b2b->epilogue1;
}

int products_of(rl_call *call, arena *memory, product parts[MOST_PRODUCTS]) {
    if (call->problem->op == RL_OP_CONV)
        return product_of_conv(call, parts) ? -1 : 1;
    if (call->problem->op == RL_OP_B2B) {
        products_of_b2b(call, memory, parts);
        return 2;
    }
    *parts = product_of_gemm(call);
    return 1;
}

static bool fits_half(float value) {
    return value == 0 || (fabsf(value) >= 0x1p-14F && fabsf(value) <= 65504);
}

bool product_sums_in_half(const product *of) {
    return of->acc == RL_F16 && of->a.type == RL_F16 && of->d.type == RL_F16 &&
           fits_half(of->epilogue.alpha) && fits_half(of->epilogue.beta);
}

bool product_can_fold(const product *of) {
    return of->b.shared && of->d.batch > 1 && !of->d.scattered && !of->a_transposed &&
           of->scale == RL_SCALE_NONE;
}

product product_folded(const product *of) {
    product tall = *of;
    tall.m *= of->d.batch;
    tall.a.rows = tall.c.rows = tall.d.rows = tall.m;
    tall.a.batch = tall.b.batch = tall.c.batch = tall.d.batch = 1;
    return tall;
}

static matrix some_items(const matrix *of, int64_t first, int64_t count) {
    matrix part = matrix_from(of, first, 0, 0);
    part.batch = count;
    return part;
}

product product_item(const product *of, int64_t item) {
    product one = *of;
    matrix *const all[] = {&one.a, &one.b, &one.c, &one.d, &one.a_scale, &one.b_scale};
    for (size_t i = 0; i < sizeof all / sizeof(matrix *); i++)
        *all[i] = some_items(all[i], item, 1);
    return one;
}

/* Cuts the only item into a batch of bands. */
static matrix bands(const matrix *of, bool of_columns, int64_t first, group_run run) {
    matrix part = matrix_from(of, 0, of_columns ? 0 : first, of_columns ? first : 0);
    *(of_columns ? &part.columns : &part.rows) = run.size;
    part.batch = run.count;
    part.batch_stride = run.size * (of_columns ? 1 : of->ld);
    return part;
}

product product_of_run(const product *of, group_run run) {
    product part = *of;
    part.groups = 0;
    if (of->ragged == RL_RAGGED_M) {
        part.m = run.size;
        part.a = bands(&of->a, of->a_transposed, run.first, run);
        part.b = some_items(&of->b, run.group, run.count);
        part.b_scale = some_items(&of->b_scale, run.group, run.count);
        part.c = bands(&of->c, false, run.first_in_d, run);
        part.d = bands(&of->d, false, run.first_in_d, run);
    } else {
        part.k = run.size;
        part.a = bands(&of->a, !of->a_transposed, run.first, run);
        part.b = bands(&of->b, of->b_transposed, run.first, run);
        part.c = some_items(&of->c, run.group, run.count);
        part.d = some_items(&of->d, run.group, run.count);
    }
    return part;
}

const char *product_blas_function(const product *core, bool hgemm) {
    if (core->groups > 0)
        return "cublasGemmGroupedBatchedEx";
    if (core->d.scattered)
        return hgemm ? "cublasHgemmBatched" : "cublasGemmBatchedEx";
    if (core->d.batch > 1)
        return hgemm ? "cublasHgemmStridedBatched" : "cublasGemmStridedBatchedEx";
    return hgemm ? "cublasHgemm" : "cublasGemmEx";
}
