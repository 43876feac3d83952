/* D = act(alpha A B + beta C), row-major, batched. */
#include "ops/matrices.h"

static const key_word batching_words[] = {
    {"strided", RL_BATCH_STRIDED}, {"pointers", RL_BATCH_POINTERS}, {0}};
static const key_word shared_words[] = {
    {"none", RL_SHARED_NONE}, {"a", RL_SHARED_A}, {"b", RL_SHARED_B}, {0}};

static const key_row keys[] = {
    {SIZE_KEY("m", gemm.m, 1), .help = "rows of D"},
    {SIZE_KEY("n", gemm.n, 1), .help = "columns of D"},
    {SIZE_KEY("k", gemm.k, 0), .help = "the length of the sum"},
    MATRIX_LAYOUT_KEY,
    BATCH_KEY(gemm.batch),
    {CHOICE_KEY("batching", gemm.batching, batching_words), RELEASED_UP_TO(RL_BATCH_POINTERS),
     .help = "how batch items are addressed"},
    {CHOICE_KEY("shared", gemm.shared, shared_words), RELEASED_UP_TO(RL_SHARED_B),
     .help = "the operand that serves every batch item"},
    MATRIX_KEYS,
    SPLIT_KEYS(gemm.split),
    {0},
};

static tensor_table tensors(const rl_problem *problem) {
    return matrix_tensors(problem, problem->gemm.batch, problem->gemm.batch, problem->gemm.batch);
}

static double least_bytes(const rl_problem *problem) {
    tensor_table table = tensors(problem);
    return matrix_bytes(problem, &table, 1);
}

static rl_split *split(rl_problem *problem) {
    return &problem->gemm.split;
}

static formula reference(const rl_problem *problem) {
    tensor_table table = tensors(problem);
    return (formula){1, {matrix_reference(problem, &table)}};
}

static void draw_keys(case_drawing *draw) {
    draw_low_precision(draw);
    draw_put_size(draw, "m", draw->most->side);
    draw_put_size(draw, "n", draw->most->side);
    draw_put(draw, "k", draw_one_in(draw, 50) ? 0 : (double)draw_size(draw, draw->most->depth));
    if (draw_one_in(draw, 4)) {
        draw_put_between(draw, "batch", 2, 9);
        draw_put_between(draw, "batching", RL_BATCH_STRIDED, RL_BATCH_POINTERS);
        if (draw_one_in(draw, 3))
            draw_put_between(draw, "shared", RL_SHARED_A, RL_SHARED_B);
    }
    draw_matrix_keys(draw);
    draw_split(draw);
}

const operation gemm_operation = {
    .name = "gemm",
    .keys = keys,
    .complete = matrix_complete,
    .tensors = tensors,
    .extent = matrix_extent,
    .flops = matrix_flops,
    .least_bytes = least_bytes,
    .split = split,
    .reference = reference,
    .epilogue = matrix_epilogue,
    .mistake = matrix_mistake,
    .draw = draw_keys,
};
