/* Two GEMMs back to back: D0 = act0(alpha0 A B0 + beta0 C0), then D1 = act1(alpha1 D0 B1 + beta1 C1). */
#include "ops/operation.h"

static const key_row keys[] = {
    {SIZE_KEY("m", b2b.m, 1), .help = "rows of A and of both results"},
    {SIZE_KEY("k0", b2b.k0, 1), .help = "columns of A"},
    {SIZE_KEY("n0", b2b.n0, 1), .help = "columns of the intermediate"},
    {SIZE_KEY("n1", b2b.n1, 1), .help = "columns of the result"},
    BATCH_KEY(b2b.batch),
    PRECISION_KEYS,
    EPILOGUE_KEYS("0", b2b.epilogue0),
    EPILOGUE_KEYS("1", b2b.epilogue1),
    {0},
};

static bool complete(rl_problem *problem, failure *why) {
    (void)problem, (void)why; /* any sizes go together */
    return true;
}

enum { TENSOR_B1 = COMMON_TENSORS, TENSOR_C1 };

static tensor_table tensors(const rl_problem *problem) {
    const rl_b2b *b2b = &problem->b2b;
    tensor_shape d0 = dense_matrix("D0", problem->type, b2b->batch, b2b->m, b2b->n0, false);
    tensor_shape d1 = dense_matrix("D1", problem->out, b2b->batch, b2b->m, b2b->n1, false);
    tensor_table table =
        tensor_table_start(dense_matrix("A", problem->type, b2b->batch, b2b->m, b2b->k0, false),
                           dense_matrix("B0", problem->type, b2b->batch, b2b->k0, b2b->n0, true),
                           addend_tensor("C0", d0, b2b->epilogue0.bias, b2b->n0), d1);
    tensor_table_add(&table, dense_matrix("B1", problem->type, b2b->batch, b2b->n0, b2b->n1, true),
                     CALL_MEMBER(b1));
    tensor_table_add(&table, addend_tensor("C1", d1, b2b->epilogue1.bias, b2b->n1), CALL_MEMBER(c1));
    return table;
}

/* The second GEMM, whose result is the operation's. */
static gemm_extent extent(const rl_problem *problem) {
    const rl_b2b *b2b = &problem->b2b;
    return (gemm_extent){b2b->m, b2b->n1, b2b->n0, b2b->batch};
}

static double flops(const rl_problem *problem) {
    const rl_b2b *b2b = &problem->b2b;
    return 2 * (double)b2b->batch * (double)b2b->m * (double)b2b->n0 * (double)(b2b->k0 + b2b->n1);
}

static double least_bytes(const rl_problem *problem) {
    tensor_table table = tensors(problem);
    const tensor_shape *shapes = table.rows;
    double bytes = tensor_element_bytes(&shapes[TENSOR_A]) + tensor_element_bytes(&shapes[TENSOR_B]) +
                   tensor_element_bytes(&shapes[TENSOR_B1]) + tensor_element_bytes(&shapes[TENSOR_D]);
    if (problem->b2b.epilogue0.beta != 0)
        bytes += tensor_element_bytes(&shapes[TENSOR_C]);
    if (problem->b2b.epilogue1.beta != 0)
        bytes += tensor_element_bytes(&shapes[TENSOR_C1]);
    return bytes;
}

static formula reference(const rl_problem *problem) {
    const rl_b2b *b2b = &problem->b2b;
    product first = matrix_product(b2b->batch, b2b->m, b2b->n0, b2b->k0, b2b->epilogue0);
    product second = matrix_product(b2b->batch, b2b->m, b2b->n1, b2b->n0, b2b->epilogue1);
    first.axes[AXIS_SUM].names[0] = "k0";
    second.axes[AXIS_SUM].names[0] = "n0";
    second.b.tensor = TENSOR_B1;
    second.c.tensor = TENSOR_C1;
    return (formula){2, {first, second}};
}

static rl_epilogue *epilogue(rl_problem *problem, int product_index) {
    return product_index ? &problem->b2b.epilogue1 : &problem->b2b.epilogue0;
}

static const char *mistake(int index, formula *altered) {
    product *first = &altered->products[0], *second = &altered->products[1];
    switch (index) {
    case 0:
        first->epilogue.beta = 0;
        return "beta0 is ignored: C0 is not added";
    case 1:
        first->epilogue.alpha = 1;
        return "alpha0 is ignored";
    case 2:
        first->epilogue.act = RL_ACT_NONE;
        return "act0 is ignored";
    case 3:
        transpose_operand(first, &first->b, AXIS_COLUMN);
        return "B0 is read transposed";
    case 4:
        transpose_operand(second, &second->b, AXIS_COLUMN);
        return "B1 is read transposed";
    case 5:
        first->epilogue.beta = first->epilogue.beta != 0;
        return "beta0 is ignored: C0 is added unscaled";
    case 6:
        first->epilogue.beta *= first->epilogue.alpha;
        return "the first epilogue's steps are in the wrong order: alpha0 scales C0 too";
    case 7:
        first->epilogue.act = second->epilogue.act;
        return "act1 is applied to the intermediate in place of act0";
    case 8:
        first->epilogue.alpha = second->epilogue.alpha;
        return "alpha1 scales the intermediate in place of alpha0";
    case 9: {
        rl_act act = first->epilogue.act;
        first->epilogue.act = second->epilogue.act;
        second->epilogue.act = act;
        return "act0 and act1 are swapped";
    }
    default:
        return NULL;
    }
}

static void draw_keys(case_drawing *draw) {
    draw_precision(draw);
    draw_put_size(draw, "m", draw->most->depth / 2);
    draw_put_size(draw, "k0", draw->most->channels * 3);
    draw_put_size(draw, "n0", draw->most->channels * 4);
    draw_put_size(draw, "n1", draw->most->channels * 3);
    if (draw_one_in(draw, 4))
        draw_put_between(draw, "batch", 2, 5);
    draw_epilogue(draw, "alpha0", "beta0", "bias0", "act0");
    draw_epilogue(draw, "alpha1", "beta1", "bias1", "act1");
}

const operation b2b_operation = {
    .name = "b2b",
    .keys = keys,
    .complete = complete,
    .tensors = tensors,
    .extent = extent,
    .flops = flops,
    .least_bytes = least_bytes,
    .reference = reference,
    .epilogue = epilogue,
    .mistake = mistake,
    .draw = draw_keys,
};
