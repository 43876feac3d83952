#include "ops/matrices.h"

#include <inttypes.h>

const key_word matrix_layout_words[] = {
    {"nt", RL_LAYOUT_NT}, {"nn", RL_LAYOUT_NN}, {"tn", RL_LAYOUT_TN}, {"tt", RL_LAYOUT_TT}, {0}};
const key_word gate_words[] = {{"none", RL_ACT_NONE}, {"silu", RL_ACT_SILU}, {"gelu", RL_ACT_GELU}, {0}};

static int64_t a_columns(const rl_gemm *gemm) {
    return rl_a_transposed(gemm->layout) ? gemm->m : gemm->k;
}

static int64_t b_columns(const rl_gemm *gemm) {
    return rl_b_transposed(gemm->layout) ? gemm->k : rl_b_columns(gemm);
}

/* A leading dimension is at least 1 even when k is 0, as in BLAS. */
static int64_t dense_stride(int64_t columns) {
    return columns ? columns : 1;
}

double dense_lda(const rl_problem *problem) {
    return (double)dense_stride(a_columns(&problem->gemm));
}

double dense_ldb(const rl_problem *problem) {
    int64_t stride = dense_stride(b_columns(&problem->gemm));
    return (double)(problem->gemm.b_type == RL_I4 ? stride + stride % 2 : stride);
}

double dense_ldd(const rl_problem *problem) {
    return (double)problem->gemm.n;
}

static bool check_stride(const char *key, int64_t stride, const char *tensor, int64_t columns, failure *why) {
    if (stride >= columns)
        return true;
    return refuse(why, EXIT_USAGE,
                  "%s=%" PRId64 " is less than the %" PRId64 " elements in a stored row of %s", key, stride,
                  columns, tensor);
}

bool matrix_complete(rl_problem *problem, failure *why) {
    const rl_gemm *gemm = &problem->gemm;
    if (gemm->gate != RL_ACT_NONE && (gemm->epilogue.beta != 0 || gemm->epilogue.act != RL_ACT_NONE))
        return refuse(why, EXIT_USAGE, "a gate is the whole epilogue, so it needs beta=0 and act=none");
    if (gemm->b_type == RL_I4 && gemm->ldb % 2)
        return refuse(why, EXIT_USAGE,
                      "ldb=%" PRId64 " must be even: the rows of an i4 B start on whole bytes", gemm->ldb);
    if (rl_b_columns(gemm) > KEY_LARGEST_SIZE || gemm->ldb > KEY_LARGEST_SIZE)
        return refuse(why, EXIT_USAGE, "B is too wide: the limit is %d elements", KEY_LARGEST_SIZE);
    return check_low_precision(problem, why) && check_stride("lda", gemm->lda, "A", a_columns(gemm), why) &&
           check_stride("ldb", gemm->ldb, "B", b_columns(gemm), why) &&
           check_stride("ldd", gemm->ldd, "D", gemm->n, why);
}

static tensor_shape placed(const rl_gemm *gemm, tensor_shape shape, int64_t row_stride) {
    shape.row_stride = row_stride;
    shape.offset = gemm->offset;
    shape.scattered = gemm->batching == RL_BATCH_POINTERS;
    return shape;
}

tensor_table matrix_tensors(const rl_problem *problem, int64_t a_items, int64_t b_items, int64_t d_items) {
    const rl_gemm *gemm = &problem->gemm;
    tensor_shape a =
        dense_matrix("A", problem->type, a_items, gemm->m, gemm->k, rl_a_transposed(gemm->layout));
    tensor_shape b =
        dense_matrix("B", gemm->b_type, b_items, gemm->k, rl_b_columns(gemm), rl_b_transposed(gemm->layout));
    tensor_shape d =
        placed(gemm, dense_matrix("D", problem->out, d_items, gemm->m, gemm->n, false), gemm->ldd);
    a.shared = gemm->shared == RL_SHARED_A;
    b.shared = gemm->shared == RL_SHARED_B;
    tensor_table table = tensor_table_start(placed(gemm, a, gemm->lda), placed(gemm, b, gemm->ldb),
                                            addend_tensor("C", d, gemm->epilogue.bias, gemm->n), d);
    add_scale_tensors(&table, problem);
    return table;
}

double matrix_bytes(const rl_problem *problem, const tensor_table *table, double b_share) {
    const tensor_shape *b = &table->rows[TENSOR_B];
    double bytes = 0;
    for (int i = 0; i < table->count; i++) {
        bool is_of_b = i == TENSOR_B || (i >= COMMON_TENSORS && (i == b->scale || i == b->zero_point));
        if (i != TENSOR_C || problem->gemm.epilogue.beta != 0)
            bytes += tensor_element_bytes(&table->rows[i]) * (is_of_b ? b_share : 1);
    }
    return bytes;
}

gemm_extent matrix_extent(const rl_problem *problem) {
    const rl_gemm *gemm = &problem->gemm;
    return (gemm_extent){gemm->m, rl_b_columns(gemm), gemm->k, gemm->batch};
}

double matrix_flops(const rl_problem *problem) {
    gemm_extent size = matrix_extent(problem);
    return 2 * (double)size.m * (double)size.n * (double)size.k * (double)size.batch;
}

product matrix_reference(const rl_problem *problem, const tensor_table *table) {
    const rl_gemm *gemm = &problem->gemm;
    product only = matrix_product(table->rows[TENSOR_D].items, gemm->m, gemm->n, gemm->k, gemm->epilogue);
    only.a = matrix_access(table, TENSOR_A, AXIS_ROW, AXIS_SUM);
    only.b = matrix_access(table, TENSOR_B, AXIS_SUM, AXIS_COLUMN);
    only.d = matrix_access(table, TENSOR_D, AXIS_ROW, AXIS_COLUMN);
    if (gemm->epilogue.bias == RL_BIAS_MATRIX)
        only.c = matrix_access(table, TENSOR_C, AXIS_ROW, AXIS_COLUMN);
    only.gate = (gating){gemm->gate, {[UP_HALF] = gemm->n}, 1};
    return only;
}

rl_epilogue *matrix_epilogue(rl_problem *problem, int product_index) {
    (void)product_index;
    return &problem->gemm.epilogue;
}

static const char *gate_mistake(int index, product *gated) {
    gating *gate = &gated->gate;
    switch (index) {
    case 0:
        gate->first_columns[GATE_HALF] = gate->first_columns[UP_HALF];
        gate->first_columns[UP_HALF] = 0;
        return "gate and up are swapped: the activation belongs to the first n columns of B";
    case 1:
        *gate = (gating){gate->act, {0, 1}, 2};
        return "the columns of gate and up are taken as interleaved, and B has them in two halves";
    case 2:
        gate->first_columns[UP_HALF] = 0;
        return "the gate's columns of B are used for both products";
    case 3:
        gate->act = gate->act == RL_ACT_SILU ? RL_ACT_GELU : RL_ACT_SILU;
        return gate->act == RL_ACT_SILU ? "the gate is SiLU, and the case asks for GELU"
                                        : "the gate is GELU, and the case asks for SiLU";
    case 4:
        gate->act = RL_ACT_RELU;
        return "the gate is ReLU, which the case does not ask for";
    case 5:
        gated->epilogue.act = gate->act;
        gate->act = RL_ACT_NONE;
        return "the gate is not multiplied by the second product";
    case 6:
        gated->epilogue.alpha = 1;
        return "alpha is ignored";
    default:
        return NULL;
    }
}

const char *matrix_mistake(int index, formula *altered) {
    static const char *const names[] = {"A is read transposed", "B is read transposed",
                                        "A and B are both read transposed"};
    product *only = &altered->products[0];
    if (index > 2)
        return is_gated(only) ? gate_mistake(index - 3, only) : NULL;
    if (index != 1)
        transpose_operand(only, &only->a, AXIS_ROW);
    if (index != 0)
        transpose_operand(only, &only->b, AXIS_COLUMN);
    return names[index];
}

static void draw_stride(case_drawing *draw, const char *key, int64_t columns) {
    if (draw_one_in(draw, 5))
        draw_put(draw, key, (double)(columns + draw_between(draw, 1, 9) * (draw->aligned ? 8 : 1)));
}

void draw_matrix_keys(case_drawing *draw) {
    const rl_gemm *gemm = &draw->problem->gemm;
    draw_put_between(draw, "layout", RL_LAYOUT_NT, RL_LAYOUT_TT);
    if (draw->problem->out == RL_I32) {
        draw_put_between(draw, "beta", 0, 1);
        draw_put_between(draw, "act", RL_ACT_NONE, RL_ACT_RELU);
    } else if (draw_one_in(draw, 8)) {
        draw_put_between(draw, "gate", RL_ACT_GELU, RL_ACT_SILU);
        draw_put(draw, "alpha", draw_one_in(draw, 3) ? -0.75 : 1);
    } else {
        draw_epilogue(draw, "alpha", "beta", "bias", "act");
    }
    draw_stride(draw, "lda", a_columns(gemm));
    draw_stride(draw, "ldb", b_columns(gemm));
    draw_stride(draw, "ldd", gemm->n);
    if (draw_one_in(draw, 7))
        draw_put_between(draw, "offset", 1, 8);
}
