/* The types, scales and zero points that `gemm` and `grouped` have beyond the other operations. */
#ifndef RIDGELINE_OPS_LOW_PRECISION_H
#define RIDGELINE_OPS_LOW_PRECISION_H

#include "ops/operation.h"

extern const key_word matrix_type_words[], matrix_b_type_words[], matrix_accumulator_words[],
    matrix_result_words[], matrix_multiplier_words[], scale_words[], zero_point_words[];

double default_accumulator(const rl_problem *problem);
double default_result(const rl_problem *problem);

enum { DEFAULT_GROUP_SIZE = 128 };

/* clang-format off */
#define LOW_PRECISION_KEYS \
    {TYPE_KEY("type", type, matrix_type_words), RELEASED_UP_TO(RL_F32), .fallback = RL_F16, \
     .help = "the operands in memory"}, \
    {TYPE_KEY("b_type", gemm.b_type, matrix_b_type_words), RELEASED_UP_TO(RL_I4), .follow = follow_type, \
     .help = "B in memory: the other fp8, or i4 under f16 or bf16; as type by default"}, \
    {TYPE_KEY("acc", acc, matrix_accumulator_words), .released = 1u << RL_F32 | 1u << RL_F16, \
     .follow = default_accumulator, .help = "the accumulator; f32 by default, i32 for i8; fast is fp8's unpromoted sum"}, \
    {TYPE_KEY("out", out, matrix_result_words), RELEASED_UP_TO(RL_F32), .follow = default_result, \
     .help = "the result and its C; as type by default, bf16 for 8-bit types"}, \
    {TYPE_KEY("mul", mul, matrix_multiplier_words), .released = 1u << RL_F16 | 1u << RL_F32 | 1u << RL_TF32, \
     .follow = follow_type, .help = "tf32, f16 or bf16 lets f32 operands be rounded so; as type by default"}, \
    {CHOICE_KEY("scale", gemm.scale, scale_words), RELEASED_UP_TO(RL_SCALE_BLOCK), \
     .help = "fp32 scales of 8-bit operands; a block is 1 x 128 of A and 128 x 128 of B"}, \
    {INTEGER_KEY("group_size", gemm.group_size, 1, KEY_LARGEST_SIZE), .fallback = DEFAULT_GROUP_SIZE, \
     .help = "the k that share a scale in a column of an i4 B"}, \
    {CHOICE_KEY("zero_points", gemm.zero_points, zero_point_words), RELEASED_UP_TO(RL_ZERO_POINTS_YES), \
     .help = "each such group has its own zero, in place of 8"}
/* clang-format on */

/* Checks those keys against each other and against the epilogue. */
bool check_low_precision(const rl_problem *problem, failure *why);

/* Adds the rows that A and B need, laid out as kernel.h says. */
void add_scale_tensors(tensor_table *table, const rl_problem *problem);

/* Any precision, these among them. */
void draw_low_precision(case_drawing *draw);

#endif
