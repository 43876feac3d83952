#include "import/torch_ops.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/gemm_call.h"
#include "import/number_list.h"
#include "import/torch_convolution.h"
#include "util/memory.h"

/* The last two dimensions. */
static bool read_matrix(call_counts *calls, const torch_argument *tensor, call_matrix *matrix) {
    number_list sizes = numbers_in(tensor->sizes), strides = numbers_in(tensor->strides);
    if (!torch_read_type(calls, tensor, &matrix->type))
        return false;
    if (strides.count != sizes.count)
        return true; /* row-major, until the rest of the trace shows otherwise */
    const int64_t *size = sizes.at + sizes.count - 2, *stride = strides.at + sizes.count - 2;
    if (stride[1] == 1 && (stride[0] >= size[1] || size[0] == 1)) {
        matrix->ld = size[0] == 1 ? 0 : stride[0];
    } else if (stride[0] == 1 && (stride[1] >= size[0] || size[1] == 1)) {
        matrix->column_major = true;
        matrix->ld = size[1] == 1 ? 0 : stride[1];
    } else {
        calls_assume(calls, "a row-major copy of a tensor whose strides cuBLAS cannot take");
        return true;
    }
    matrix->has_batch_stride = sizes.count == 3;
    matrix->batch_stride = strides.at[0];
    return true;
}

static bool read_product(call_counts *calls, const torch_argument *factors, gemm_call *call) {
    number_list a = numbers_in(factors[0].sizes), b = numbers_in(factors[1].sizes);
    if (a.count < 2 || a.count > 3 || b.count != a.count || a.at[a.count - 1] != b.at[b.count - 2]) {
        calls_leave_out(calls, "a product whose sizes do not match");
        return false;
    }
    *call = (gemm_call){GEMM_CALL_DEFAULTS, .m = a.at[a.count - 2], .n = b.at[b.count - 1],
                        .k = a.at[a.count - 1]};
    call->batch = a.count == 3 ? a.at[0] : 1;
    if (!read_matrix(calls, &factors[0], &call->a) || !read_matrix(calls, &factors[1], &call->b))
        return false;
    call->d.type = call->a.type;
    torch_note_precision(calls, call->a.type);
    return true;
}

/* The trace has the number of a ScalarType, or nothing for the operands' type. */
static void read_out_dtype(const torch_argument *argument, gemm_call *call) {
    static const type_name numbers[] = {
        {"5", RL_F16}, {"6", RL_F32}, {"15", RL_BF16}, {"23", RL_E5M2}, {"24", RL_E4M3}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (strcmp(argument->value, numbers[i].name) == 0)
            call->d.type = numbers[i].type;
}

/* An out= tensor, which torch.compile passes, may be a slice or a transpose. One of other sizes is resized.
 */
static bool read_out(call_counts *calls, const torch_argument *tensor, gemm_call *call) {
    number_list sizes = numbers_in(tensor->sizes);
    return sizes.count < 2 || sizes.at[sizes.count - 2] != call->m || sizes.at[sizes.count - 1] != call->n ||
           read_matrix(calls, tensor, &call->d);
}

static void add_mm(call_counts *calls, const torch_argument *arguments) {
    gemm_call call;
    if (!read_product(calls, arguments, &call))
        return;
    read_out_dtype(&arguments[2], &call);
    if (read_out(calls, &arguments[2 + (arguments[2].value[0] != '\0')], &call))
        add_gemm_call(calls, call);
}

static float read_scale(call_counts *calls, const torch_argument *scalar) {
    char *end = NULL;
    float value = strtof(scalar->value, &end);
    if (end != scalar->value)
        return value;
    calls_assume(calls, "1 for an alpha or beta that the trace does not show");
    return 1;
}

static double elements_of(const torch_argument *tensor) {
    number_list sizes = numbers_in(tensor->sizes);
    double elements = 1;
    for (int i = 0; i < sizes.count; i++)
        elements *= (double)sizes.at[i];
    return elements;
}

static bool is_row_vector(const torch_argument *tensor, int64_t length) {
    number_list sizes = numbers_in(tensor->sizes), strides = numbers_in(tensor->strides);
    for (int i = 0; i + 1 < sizes.count; i++)
        if (sizes.at[i] != 1 && !(i < strides.count && strides.at[i] == 0))
            return false;
    return sizes.count && sizes.at[sizes.count - 1] == length;
}

/* (C, A, B, beta, alpha), and use_gelu for _addmm_activation. An out_dtype comes before beta. */
static void add_with_addend(call_counts *calls, const torch_argument *arguments, rl_act act) {
    gemm_call call;
    if (!read_product(calls, arguments + 1, &call))
        return;
    bool has_out_dtype = act == RL_ACT_NONE && arguments[5].value[0];
    if (has_out_dtype)
        read_out_dtype(&arguments[3], &call);
    call.epilogue.beta = read_scale(calls, &arguments[3 + has_out_dtype]);
    call.epilogue.alpha = read_scale(calls, &arguments[4 + has_out_dtype]);
    call.epilogue.act = act;
    if (!read_out(calls, &arguments[5 + (has_out_dtype || act != RL_ACT_NONE)], &call))
        return;
    if (is_row_vector(&arguments[0], call.n) && !call.d.column_major)
        call.epilogue.bias = RL_BIAS_VECTOR;
    else if (call.epilogue.beta != 0 &&
             elements_of(&arguments[0]) != (double)call.batch * (double)call.m * (double)call.n)
        calls_assume(calls, "a full C for one that is broadcast");
    add_gemm_call(calls, call);
}

static void add_addmm(call_counts *calls, const torch_argument *arguments) {
    add_with_addend(calls, arguments, RL_ACT_NONE);
}

static void add_addmm_activation(call_counts *calls, const torch_argument *arguments) {
    add_with_addend(calls, arguments, arguments[5].value[0] == 'T' ? RL_ACT_GELU : RL_ACT_RELU);
}

static void add_int_mm(call_counts *calls, const torch_argument *arguments) {
    gemm_call call;
    if (!read_product(calls, arguments, &call))
        return;
    call.d.type = RL_I32;
    add_gemm_call(calls, call);
}

/* The recipe shows in how many scales A and each B have. `rest` is the bias, the result's scale, out_dtype
 * and use_fast_accum. */
static void add_scaled(call_counts *calls, gemm_call call, const torch_argument *scales,
                       const torch_argument *rest) {
    double of_a = elements_of(&scales[0]),
           of_b = elements_of(&scales[1]) / (call.groups ? (double)call.groups : 1);
    double blocks = ceil((double)call.k / RL_SCALE_BLOCK_SIZE);
    bool is_row = of_a == (double)call.m && of_b == (double)call.n, is_tensor = of_a == 1 && of_b == 1;
    bool is_block = of_a == (double)call.m * blocks && of_b < (double)call.n * blocks;
    if (strcmp(scales[0].type, "float") != 0 || !(is_tensor || is_row || is_block)) {
        calls_leave_out(calls,
                        "scales other than fp32 for a tensor, a row, or blocks of 1 x 128 and 128 x 128");
        return;
    }
    call.scale = is_tensor ? RL_SCALE_TENSOR : is_row ? RL_SCALE_ROW : RL_SCALE_BLOCK;
    if (numbers_in(rest[0].sizes).count)
        call.epilogue = (rl_epilogue){.alpha = 1, .beta = 1, .bias = RL_BIAS_VECTOR};
    read_out_dtype(&rest[2], &call);
    call.acc = rest[3].value[0] == 'T' && call.scale != RL_SCALE_BLOCK ? RL_FAST : RL_F32;
    add_gemm_call(calls, call);
}

static void add_scaled_mm(call_counts *calls, const torch_argument *arguments) {
    gemm_call call;
    if (read_product(calls, arguments, &call))
        add_scaled(calls, call, arguments + 2, arguments + 4);
}

/* The operands' ranks say which size the offsets divide. Without offsets it is a batch. */
static bool read_groups(call_counts *calls, const torch_argument *factors, const torch_argument *offsets,
                        gemm_call *call) {
    number_list a = numbers_in(factors[0].sizes), b = numbers_in(factors[1].sizes);
    if (a.count == 3 && b.count == 3)
        return read_product(calls, factors, call);
    if (a.count != 2 || b.count < 2 || b.count > 3 || a.at[1] != b.at[b.count - 2] ||
        !numbers_in(offsets->sizes).at[0]) {
        calls_leave_out(calls, "%s",
                        a.count == 3 ? "groups that differ in n" : "a product whose sizes do not match");
        return false;
    }
    *call = (gemm_call){GEMM_CALL_DEFAULTS,
                        .m = a.at[0],
                        .n = b.at[b.count - 1],
                        .k = a.at[1],
                        .groups = numbers_in(offsets->sizes).at[0],
                        .ragged = b.count == 3 ? RL_RAGGED_M : RL_RAGGED_K,
                        .spread = RL_SPREAD_RANDOM};
    if (!read_matrix(calls, &factors[0], &call->a) || !read_matrix(calls, &factors[1], &call->b))
        return false;
    call->d.type = call->a.type;
    calls_assume(calls, "spread=random, as a trace does not hold the groups' sizes");
    return true;
}

static void add_grouped_mm(call_counts *calls, const torch_argument *arguments) {
    gemm_call call;
    if (!read_groups(calls, arguments, &arguments[2], &call))
        return;
    read_out_dtype(&arguments[4], &call);
    add_gemm_call(calls, call);
}

static void add_scaled_grouped_mm(call_counts *calls, const torch_argument *arguments) {
    gemm_call call;
    if (!read_groups(calls, arguments, &arguments[4], &call))
        return;
    call.d.type = RL_BF16;
    add_scaled(calls, call, arguments + 2, arguments + 5);
}

typedef struct {
    const char *name;
    void (*add)(call_counts *calls,
                const torch_argument *arguments); /* NULL: matrix work that no case can state */
} torch_operator;

static const torch_operator torch_operators[] = {
    {"aten::mm", add_mm},
    {"aten::bmm", add_mm},
    {"aten::addmm", add_addmm},
    {"aten::addmm_", add_addmm},
    {"aten::baddbmm", add_addmm},
    {"aten::baddbmm_", add_addmm},
    {"aten::_addmm_activation", add_addmm_activation},
    {"aten::_int_mm", add_int_mm},
    {"aten::_scaled_mm", add_scaled_mm},
    {"aten::_grouped_mm", add_grouped_mm},
    {"aten::_scaled_grouped_mm", add_scaled_grouped_mm},
    {"aten::convolution", add_torch_convolution},
    {"aten::_convolution", add_torch_convolution}, /* TorchScript calls it directly */
    {"aten::convolution_backward", add_torch_convolution_backward},
    {"aten::addbmm", NULL},
    {"aten::mv", NULL},
    {"aten::addmv", NULL},
    {"aten::_scaled_mm_v2", NULL},
    {"aten::cudnn_convolution_relu", NULL},
    {"aten::cudnn_convolution_add_relu", NULL},
    {"aten::mkldnn_rnn_layer", NULL},
    {"aten::mkldnn_rnn_layer_backward", NULL},
    {"aten::miopen_rnn", NULL},
    {"aten::miopen_rnn_backward", NULL},
    {"aten::_scaled_dot_product_flash_attention_for_cpu", NULL},
    {"aten::_scaled_dot_product_flash_attention_for_cpu_backward", NULL},
    {"aten::_weight_int4pack_mm", NULL},
    {"aten::_weight_int8pack_mm", NULL},
    {"aten::_cslt_sparse_mm", NULL},
    {"aten::_cudnn_rnn", NULL},
    {"aten::_cudnn_rnn_backward", NULL},
    {"aten::_scaled_dot_product_flash_attention", NULL},
    {"aten::_scaled_dot_product_flash_attention_backward", NULL},
    {"aten::_scaled_dot_product_efficient_attention", NULL},
    {"aten::_scaled_dot_product_efficient_attention_backward", NULL},
    {"aten::_scaled_dot_product_cudnn_attention", NULL},
    {"aten::_scaled_dot_product_cudnn_attention_backward", NULL},
};

static const torch_operator *find_operator(const char *name) {
    for (size_t i = 0; i < COUNT_OF(torch_operators); i++)
        if (strcmp(torch_operators[i].name, name) == 0)
            return &torch_operators[i];
    return NULL;
}

bool torch_operator_is_counted(const char *name) {
    return find_operator(name);
}

void add_torch_call(call_counts *calls, const torch_call *call) {
    const torch_operator *known = find_operator(call->name);
    if (!known || !known->add)
        calls_leave_out(calls, "%s, which no case can state", call->name);
    else if (!call->arguments[0].sizes[0])
        calls_leave_out(calls, "operators without sizes; profile with record_shapes=True");
    else
        known->add(calls, call->arguments);
}
