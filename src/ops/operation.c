#include "ops/operation.h"

#include "number/format.h"

static const double most_elements = 0x1p48, most_multiply_adds = 0x1p62;

extern const operation gemm_operation, conv_operation, b2b_operation, grouped_operation;

const operation *const operations[OPERATION_COUNT] = {
    [RL_OP_GEMM] = &gemm_operation,
    [RL_OP_CONV] = &conv_operation,
    [RL_OP_B2B] = &b2b_operation,
    [RL_OP_GROUPED] = &grouped_operation,
};

const operation *operation_of(const rl_problem *problem) {
    return operations[problem->op];
}

static bool check_multiplier(const rl_problem *problem, failure *why) {
    bool takes_bf16 = problem->op == RL_OP_GEMM || problem->op == RL_OP_GROUPED;
    bool narrows =
        problem->mul == RL_TF32 || problem->mul == RL_F16 || (takes_bf16 && problem->mul == RL_BF16);
    if (problem->mul == problem->type || (problem->type == RL_F32 && narrows))
        return true;
    return refuse(why, EXIT_USAGE, "mul=%s does not go with type=%s: only f32 may be rounded, to %s",
                  format_name(problem->mul), format_name(problem->type),
                  takes_bf16 ? "tf32, f16 or bf16" : "tf32 or f16");
}

static bool check_sizes(const rl_problem *problem, failure *why) {
    const operation *op = operation_of(problem);
    double multiply_adds = op->flops(problem) / 2;
    if (multiply_adds > most_multiply_adds)
        return refuse(why, EXIT_USAGE, "the case is too large: %.3g multiply-adds, and the limit is 2^62",
                      multiply_adds);
    tensor_table table = op->tensors(problem);
    for (const tensor_shape *shape = table.rows; shape < table.rows + table.count; shape++) {
        double elements = (double)shape->items * (double)shape->rows * (double)shape->row_stride;
        if (elements > most_elements)
            return refuse(why, EXIT_USAGE, "%s is too large: %.3g elements, and the limit is 2^48",
                          shape->name, elements);
    }
    return true;
}

bool operation_complete(rl_problem *problem, failure *why) {
    return check_multiplier(problem, why) && operation_of(problem)->complete(problem, why) &&
           check_sizes(problem, why);
}
