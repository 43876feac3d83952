/* What `gemm` and `grouped` share: the product of two matrices, described by a problem's `gemm`. */
#ifndef RIDGELINE_OPS_MATRICES_H
#define RIDGELINE_OPS_MATRICES_H

#include "ops/low_precision.h"

extern const key_word matrix_layout_words[], gate_words[];

double dense_lda(const rl_problem *problem);
double dense_ldb(const rl_problem *problem);
double dense_ldd(const rl_problem *problem);

/* clang-format off */
#define MATRIX_LAYOUT_KEY \
    {CHOICE_KEY("layout", gemm.layout, matrix_layout_words), RELEASED_UP_TO(RL_LAYOUT_TT), \
     .help = "of A, then B; t stores A k x m and B n x k"}

#define MATRIX_KEYS \
    LOW_PRECISION_KEYS, \
    {CHOICE_KEY("gate", gemm.gate, gate_words), RELEASED_UP_TO(RL_ACT_SILU), \
     .help = "B has 2n columns, B0 then B1, and D = gate(A B0) * (A B1)"}, \
    {INTEGER_KEY("lda", gemm.lda, 1, KEY_LARGEST_SIZE), .follow = dense_lda, \
     .help = "elements between stored rows of A; dense by default"}, \
    {INTEGER_KEY("ldb", gemm.ldb, 1, KEY_LARGEST_SIZE), .follow = dense_ldb, .help = "the same for B"}, \
    {INTEGER_KEY("ldd", gemm.ldd, 1, KEY_LARGEST_SIZE), .follow = dense_ldd, \
     .help = "the same for D and a matrix C"}, \
    {INTEGER_KEY("offset", gemm.offset, 0, KEY_LARGEST_WINDOW), \
     .help = "elements by which every tensor is off alignment"}, \
    EPILOGUE_KEYS("", gemm.epilogue)
/* clang-format on */

tensor_table matrix_tensors(const rl_problem *problem, int64_t a_items, int64_t b_items, int64_t d_items);

/* Of all that is read and written, with that share of B and its scales. */
double matrix_bytes(const rl_problem *problem, const tensor_table *table, double b_share);

product matrix_reference(const rl_problem *problem, const tensor_table *table);

/* After the precision and the sizes. */
void draw_matrix_keys(case_drawing *draw);

/* These serve as members of an operation. */
bool matrix_complete(rl_problem *problem, failure *why);
gemm_extent matrix_extent(const rl_problem *problem);
double matrix_flops(const rl_problem *problem);
rl_epilogue *matrix_epilogue(rl_problem *problem, int product_index);
const char *matrix_mistake(int index, formula *altered);

#endif
