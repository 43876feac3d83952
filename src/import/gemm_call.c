#include "import/gemm_call.h"

#include <string.h>
#include <strings.h>

/* D' = B' A', and the transpose of a column-major matrix is the same memory read row-major. */
static gemm_call transposed(gemm_call call) {
    gemm_call result = call;
    result.m = call.n;
    result.n = call.m;
    result.a = call.b;
    result.b = call.a;
    result.a.column_major ^= true;
    result.b.column_major ^= true;
    result.d.column_major ^= true;
    return result;
}

static bool is_packed(const call_matrix *matrix, int64_t rows, int64_t columns) {
    int64_t lines = matrix->column_major ? columns : rows, length = matrix->column_major ? rows : columns;
    double item = (double)lines * (double)(matrix->ld ? matrix->ld : length);
    return !matrix->has_batch_stride || (double)matrix->batch_stride == item;
}

static bool is_shared(const gemm_call *call, const call_matrix *matrix) {
    return call->batch > 1 && call->batching == RL_BATCH_STRIDED && call->k > 0 && matrix->has_batch_stride &&
           matrix->batch_stride == 0;
}

static void note_batch_strides(call_counts *calls, const gemm_call *call) {
    if (call->batch > 1 && call->batching == RL_BATCH_STRIDED &&
        !((is_shared(call, &call->a) || is_packed(&call->a, call->m, call->k)) &&
          (is_shared(call, &call->b) || is_packed(&call->b, call->k, call->n)) &&
          is_packed(&call->d, call->m, call->n)))
        calls_assume(calls, "batch items lie one after another; the call spaced or interleaved them");
}

/* PyTorch may give a single row any leading dimension, even one too short for it. */
static void put_stride(case_draft *draft, const char *key, const call_matrix *matrix, int64_t rows,
                       int64_t columns) {
    int64_t lines = matrix->column_major ? columns : rows, length = matrix->column_major ? rows : columns;
    if (matrix->ld && (lines != 1 || matrix->ld >= length))
        draft_put_named(draft, key, (double)matrix->ld);
}

static bool is_fp8(rl_type type) {
    return type == RL_E4M3 || type == RL_E5M2;
}

/* Why no case can state the call, or NULL. */
static const char *obstacle_of(const gemm_call *call) {
    if (call->a.type != call->b.type && call->b.type != RL_I4 &&
        !(is_fp8(call->a.type) && is_fp8(call->b.type)))
        return "A and B are of different types";
    if (call->d.type == RL_E5M2 || call->d.type == RL_I8)
        return call->d.type == RL_I8 ? "results of type i8" : "results of type e5m2";
    return is_shared(call, &call->a) && is_shared(call, &call->b) ? "batches whose items share both operands"
                                                                  : NULL;
}

static void put_operation(case_draft *draft, const gemm_call *call) {
    draft_start_op(draft, call->groups ? RL_OP_GROUPED : RL_OP_GEMM);
    if (call->groups) {
        draft_put_named(draft, "groups", (double)call->groups);
        draft_put_named(draft, "ragged", call->ragged);
        draft_put_named(draft, "spread", call->spread);
        return;
    }
    draft_put_named(draft, "batch", (double)call->batch);
    draft_put_named(draft, "batching", call->batching);
    draft_put_named(draft, "shared",
                    is_shared(call, &call->a)   ? RL_SHARED_A
                    : is_shared(call, &call->b) ? RL_SHARED_B
                                                : RL_SHARED_NONE);
    draft_put_named(draft, "split_k", (double)call->split.count);
    draft_put_named(draft, "split_mode", call->split.mode);
}

static void put_types(case_draft *draft, const gemm_call *call) {
    draft_put_named(draft, "type", call->a.type);
    draft_put_named(draft, "b_type", call->b.type);
    draft_put_named(draft, "acc", call->a.type == RL_I8 ? RL_I32 : call->acc);
    draft_put_named(draft, "out", call->d.type);
    if (call->a.type == RL_F32)
        draft_put_named(draft, "mul", call->f32_mul);
    draft_put_named(draft, "scale", call->scale);
    draft_put_named(draft, "zero_points", call->zero_points);
    if (call->group_size)
        draft_put_named(draft, "group_size", (double)call->group_size);
}

void add_gemm_call(call_counts *calls, gemm_call call) {
    static const rl_layout layouts[2][2] = {{RL_LAYOUT_NN, RL_LAYOUT_NT}, {RL_LAYOUT_TN, RL_LAYOUT_TT}};
    if (obstacle_of(&call)) {
        calls_leave_out(calls, "%s", obstacle_of(&call));
        return;
    }
    if (call.d.column_major)
        call = transposed(call);
    note_batch_strides(calls, &call);
    case_draft draft;
    put_operation(&draft, &call);
    put_types(&draft, &call);
    draft_put_named(&draft, "m", (double)call.m);
    draft_put_named(&draft, "n", (double)call.n);
    draft_put_named(&draft, "k", (double)call.k);
    draft_put_named(&draft, "layout", layouts[call.a.column_major][call.b.column_major]);
    put_stride(&draft, "lda", &call.a, call.m, call.k);
    put_stride(&draft, "ldb", &call.b, call.k, call.n);
    put_stride(&draft, "ldd", &call.d, call.m, call.n);
    draft_put_named(&draft, "alpha", call.epilogue.alpha);
    draft_put_named(&draft, "beta", call.epilogue.beta);
    draft_put_named(&draft, "bias", call.epilogue.beta != 0 ? call.epilogue.bias : RL_BIAS_MATRIX);
    draft_put_named(&draft, "act", call.epilogue.act);

    calls_add_many(calls, &draft, call.count);
}

bool read_tensor_type(call_counts *calls, const type_name *known, const char *name, rl_type *type) {
    for (; known->name; known++)
        if (strcasecmp(known->name, name) == 0) {
            *type = known->type;
            return true;
        }
    calls_leave_out(calls, "tensors of type %s", name);
    return false;
}

bool read_cuda_type(call_counts *calls, const char *name, rl_type *type) {
    static const type_name known[] = {
        {"R_16F", RL_F16},      {"R_16BF", RL_BF16}, {"R_32F", RL_F32}, {"R_8F_E4M3", RL_E4M3},
        {"R_8F_E5M2", RL_E5M2}, {"R_8I", RL_I8},     {"R_32I", RL_I32}, {0}};
    for (const type_name *row = known; row->name; row++)
        if (strstr(name, row->name)) {
            *type = row->type;
            return true;
        }
    calls_leave_out(calls, "matrices of type %.*s", (int)strcspn(name, "("), name[0] ? name : "?");
    return false;
}

bool read_compute_type(call_counts *calls, const char *name, gemm_call *call) {
    if (strstr(name, "COMPUTE_32I") || strstr(name, "R_32I")) {
        call->acc = RL_I32;
        return true;
    }
    bool is_f32 = strstr(name, "COMPUTE_32F") || strstr(name, "R_32F");
    if (!is_f32 && !strstr(name, "COMPUTE_16F") && !strstr(name, "R_16F")) {
        calls_leave_out(calls, "compute type %.*s", (int)strcspn(name, "("), name);
        return false;
    }
    call->acc = is_f32 ? RL_F32 : RL_F16;
    if (strstr(name, "PEDANTIC"))
        call->f32_mul = RL_F32;
    if (strstr(name, "FAST_TF32"))
        call->f32_mul = RL_TF32;
    if (strstr(name, "FAST_16"))
        call->f32_mul = RL_F16;
    if (strstr(name, "FAST_16BF"))
        call->f32_mul = RL_BF16;
    return true;
}
