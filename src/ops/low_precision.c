#include "ops/low_precision.h"

#include "number/format.h"
#include "util/memory.h"

/* clang-format off */
#define WIDE_WORDS {"f16", RL_F16}, {"bf16", RL_BF16}, {"f32", RL_F32}
#define BYTE_WORDS {"e4m3", RL_E4M3}, {"e5m2", RL_E5M2}, {"i8", RL_I8}
/* clang-format on */

const key_word matrix_type_words[] = {WIDE_WORDS, BYTE_WORDS, {0}};
const key_word matrix_b_type_words[] = {WIDE_WORDS, BYTE_WORDS, {"i4", RL_I4}, {0}};
const key_word matrix_accumulator_words[] = {
    {"f32", RL_F32}, {"f16", RL_F16}, {"i32", RL_I32}, {"fast", RL_FAST}, {0}};
const key_word matrix_result_words[] = {WIDE_WORDS, {"e4m3", RL_E4M3}, {"i32", RL_I32}, {0}};
const key_word matrix_multiplier_words[] = {WIDE_WORDS, {"tf32", RL_TF32}, BYTE_WORDS, {0}};
const key_word scale_words[] = {{"none", RL_SCALE_NONE},
                                {"tensor", RL_SCALE_TENSOR},
                                {"row", RL_SCALE_ROW},
                                {"block", RL_SCALE_BLOCK},
                                {0}};
const key_word zero_point_words[] = {{"no", RL_ZERO_POINTS_NO}, {"yes", RL_ZERO_POINTS_YES}, {0}};

static bool has_byte_operands(const rl_problem *problem) {
    return format_of(problem->type).bits == 8;
}

double default_accumulator(const rl_problem *problem) {
    return problem->type == RL_I8 ? RL_I32 : RL_F32;
}

double default_result(const rl_problem *problem) {
    return has_byte_operands(problem) ? RL_BF16 : problem->type;
}

static bool check_operands(const rl_problem *problem, failure *why) {
    const rl_gemm *gemm = &problem->gemm;
    rl_type a = problem->type, b = gemm->b_type;
    if (b != a && !(is_fp8(a) && is_fp8(b)) && !(b == RL_I4 && format_of(a).bits == 16))
        return refuse(
            why, EXIT_USAGE,
            "b_type=%s does not go with type=%s: B may differ only as the other fp8, or as i4 under f16 or bf16",
            format_name(b), format_name(a));
    if (gemm->scale != RL_SCALE_NONE && !has_byte_operands(problem))
        return refuse(why, EXIT_USAGE, "scale needs type=e4m3, e5m2 or i8%s",
                      b == RL_I4 ? "; an i4 B always has scales, by group_size" : "");
    if (b != RL_I4 && (gemm->group_size != DEFAULT_GROUP_SIZE || gemm->zero_points != RL_ZERO_POINTS_NO))
        return refuse(why, EXIT_USAGE, "group_size and zero_points need b_type=i4");
    return true;
}

static bool check_accumulator(const rl_problem *problem, failure *why) {
    if ((problem->acc == RL_I32) != (problem->type == RL_I8))
        return refuse(why, EXIT_USAGE, "acc=%s does not go with type=%s: i8, and only i8, is summed in i32",
                      format_name(problem->acc), format_name(problem->type));
    if (problem->acc == RL_FAST && !is_fp8(problem->type))
        return refuse(why, EXIT_USAGE, "acc=fast needs type=e4m3 or e5m2");
    if (problem->acc == RL_FAST && problem->gemm.scale == RL_SCALE_BLOCK)
        return refuse(why, EXIT_USAGE,
                      "acc=fast does not go with scale=block: each block's sum is scaled in fp32");
    if (problem->acc == RL_F16 && (format_of(problem->gemm.b_type).bits < 16 || problem->out == RL_E4M3))
        return refuse(why, EXIT_USAGE, "acc=f16 needs operands and a result of 16 or 32 bits");
    return true;
}

static bool check_integer_result(const rl_problem *problem, failure *why) {
    const rl_gemm *gemm = &problem->gemm;
    rl_epilogue epilogue = gemm->epilogue;
    if (problem->type != RL_I8 || gemm->scale != RL_SCALE_NONE)
        return refuse(why, EXIT_USAGE, "out=i32 needs type=i8 without scales");
    if (epilogue.alpha != 1 || (epilogue.beta != 0 && epilogue.beta != 1) || gemm->gate != RL_ACT_NONE ||
        (epilogue.act != RL_ACT_NONE && epilogue.act != RL_ACT_RELU))
        return refuse(why, EXIT_USAGE,
                      "out=i32 is exact, so it needs alpha=1, beta=0 or 1, act=none or relu, and no gate");
    return true;
}

bool check_low_precision(const rl_problem *problem, failure *why) {
    return check_operands(problem, why) && check_accumulator(problem, why) &&
           (problem->out != RL_I32 || check_integer_result(problem, why));
}

static void add_group_scales(tensor_table *table, const rl_problem *problem) {
    const int64_t block[] = {problem->gemm.group_size, 1};
    tensor_shape scales = scale_tensor("B_scale", problem->type, &table->rows[TENSOR_B], block, false);
    tensor_table_add_scale(table, TENSOR_B, scales, block, CALL_MEMBER(b_scale));
    if (problem->gemm.zero_points == RL_ZERO_POINTS_NO)
        return;
    tensor_shape zeros = scale_tensor("B_zero", RL_I8, &table->rows[TENSOR_B], block, false);
    zeros.role = RL_TENSOR_ZERO_POINT;
    table->rows[TENSOR_B].zero_point = tensor_table_add(table, zeros, CALL_MEMBER(b_zero));
}

void add_scale_tensors(tensor_table *table, const rl_problem *problem) {
    enum { BLOCK = RL_SCALE_BLOCK_SIZE };
    static const int64_t blocks[][2][2] = {
        [RL_SCALE_TENSOR] = {{WHOLE_AXIS, WHOLE_AXIS}, {WHOLE_AXIS, WHOLE_AXIS}},
        [RL_SCALE_ROW] = {{1, WHOLE_AXIS}, {WHOLE_AXIS, 1}},
        [RL_SCALE_BLOCK] = {{1, BLOCK}, {BLOCK, BLOCK}}};
    const rl_gemm *gemm = &problem->gemm;
    if (gemm->b_type == RL_I4)
        add_group_scales(table, problem);
    if (gemm->scale == RL_SCALE_NONE)
        return;
    const int64_t *of_a = blocks[gemm->scale][0], *of_b = blocks[gemm->scale][1];
    bool in_blocks = gemm->scale == RL_SCALE_BLOCK;
    tensor_shape a = scale_tensor("A_scale", RL_F32, &table->rows[TENSOR_A], of_a, in_blocks);
    tensor_shape b = scale_tensor("B_scale", RL_F32, &table->rows[TENSOR_B], of_b,
                                  in_blocks && rl_b_transposed(gemm->layout));
    if (in_blocks)
        a.row_stride = (a.row_stride + 3) / 4 * 4;
    tensor_table_add_scale(table, TENSOR_A, a, of_a, CALL_MEMBER(a_scale));
    tensor_table_add_scale(table, TENSOR_B, b, of_b, CALL_MEMBER(b_scale));
}

static void draw_int4(case_drawing *draw) {
    static const int group_sizes[] = {128, 128, 128, 64, 64, 32, 256, 24};
    draw_put(draw, "type", draw_one_in(draw, 2) ? RL_F16 : RL_BF16);
    draw_put(draw, "b_type", RL_I4);
    draw_put(draw, "group_size", group_sizes[draw_between(draw, 0, COUNT_OF(group_sizes) - 1)]);
    draw_put_between(draw, "zero_points", RL_ZERO_POINTS_NO, RL_ZERO_POINTS_YES);
}

static void draw_byte_operands(case_drawing *draw) {
    rl_type type = draw_one_in(draw, 3) ? RL_I8 : draw_one_in(draw, 4) ? RL_E5M2 : RL_E4M3;
    draw_put(draw, "type", type);
    draw_put_between(draw, "scale", RL_SCALE_NONE, RL_SCALE_BLOCK);
    if (is_fp8(type) && draw_one_in(draw, 4))
        draw_put(draw, "b_type", type == RL_E4M3 ? RL_E5M2 : RL_E4M3);
    if (is_fp8(type) && draw->problem->gemm.scale != RL_SCALE_BLOCK && draw_one_in(draw, 3))
        draw_put(draw, "acc", RL_FAST);
}

void draw_low_precision(case_drawing *draw) {
    static const rl_type results[] = {RL_F16, RL_F32, RL_E4M3};
    int64_t roll = draw_between(draw, 0, 19);
    if (roll >= 8) {
        draw_precision(draw);
        if (draw->problem->type == RL_F32 && draw_one_in(draw, 6))
            draw_put(draw, "mul", RL_BF16);
        return;
    }
    if (roll < 2)
        draw_int4(draw);
    else
        draw_byte_operands(draw);
    if (draw->problem->type == RL_I8 && draw->problem->gemm.scale == RL_SCALE_NONE && !draw_one_in(draw, 4))
        draw_put(draw, "out", RL_I32);
    else if (draw_one_in(draw, 3))
        draw_put(draw, "out", results[draw_between(draw, 0, COUNT_OF(results) - 1)]);
}
