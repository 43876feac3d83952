/* CUBLASLT_LOG_LEVEL=2 and above: a line per call, which omits the fields that are at their default. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "import/cublaslt_log.h"
#include "import/gemm_call.h"

typedef struct {
    char text[64];
} field_text;

/* Empty if `fields` has no name=value. */
static field_text field(const char *fields, const char *name) {
    field_text value = {""};
    size_t length = strlen(name);
    for (const char *at = fields; (at = strstr(at, name)); at += length) {
        if ((at == fields || at[-1] == ' ') && at[length] == '=') {
            size_t count = strcspn(at + length + 1, " ");
            memcpy(value.text, at + length + 1, count < sizeof value.text ? count : sizeof value.text - 1);
            break;
        }
    }
    return value;
}

static int64_t integer_field(const char *fields, const char *name, int64_t fallback) {
    field_text value = field(fields, name);
    return value.text[0] ? strtoll(value.text, NULL, 10) : fallback;
}

/* Cuts out the inside of the next `opening`...], and moves on past it. */
static const char *take_group(char **rest, const char *opening) {
    char *start = *rest ? strstr(*rest, opening) : NULL, *end = start ? strchr(start, ']') : NULL;
    *rest = end ? end + 1 : NULL;
    if (!end)
        return "";
    *end = '\0';
    return start + strlen(opening);
}

typedef struct {
    call_matrix matrix;
    int64_t rows, columns; /* after any transposition */
} operand;

static bool read_operand(call_counts *calls, const char *layout, const char *operation_name, operand *read) {
    field_text order = field(layout, "order");
    bool row_major = strstr(order.text, "ROW"),
         is_transposed = operation_name[0] && !strstr(operation_name, "OP_N");
    if (order.text[0] && !row_major && strcmp(order.text, "ORDER_COL") != 0) {
        calls_leave_out(calls, "matrices in %s", order.text);
        return false;
    }
    read->rows = integer_field(layout, is_transposed ? "cols" : "rows", 0);
    read->columns = integer_field(layout, is_transposed ? "rows" : "cols", 0);
    read->matrix = (call_matrix){.column_major = row_major == is_transposed,
                                 .ld = integer_field(layout, "ld", 0),
                                 .has_batch_stride = true,
                                 .batch_stride = integer_field(layout, "stridedBatchOffset", 0)};
    return read_cuda_type(calls, field(layout, "type").text, &read->matrix.type);
}

/* The log writes ? for any beta but 0. */
static float read_beta(call_counts *calls, const char *text) {
    char *end = NULL;
    float beta = strtof(text, &end);
    if (!*end)
        return beta;
    calls_assume(calls, "beta=1 where the log shows only that it may not be 0");
    return 1;
}

static void read_epilogue(call_counts *calls, const char *name, rl_epilogue *epilogue) {
    if (strstr(name, "_DRELU") || strstr(name, "_DGELU") || strstr(name, "_BGRAD")) {
        calls_assume(calls, "a plain GEMM for %s", name);
        return;
    }
    epilogue->act = strstr(name, "_RELU") ? RL_ACT_RELU : strstr(name, "_GELU") ? RL_ACT_GELU : RL_ACT_NONE;
    if (strstr(name, "_AUX"))
        calls_assume(calls, "no auxiliary output for %s", name);
    if (!strstr(name, "_BIAS"))
        return;
    if (epilogue->beta != 0) {
        calls_assume(calls, "C alone where the call adds both C and a bias");
        return;
    }
    epilogue->beta = 1;
    epilogue->bias = RL_BIAS_VECTOR;
}

/* cuBLAS's A is the weight, which becomes B. A scale mode is at its default, one for the tensor, unless
 * shown. */
static bool read_scaling(call_counts *calls, const char *compute, gemm_call *call) {
    field_text a = field(compute, "aScaleMode"), b = field(compute, "bScaleMode");
    if (integer_field(compute, "fastAccumulationFlag", 0) &&
        (call->a.type == RL_E4M3 || call->a.type == RL_E5M2))
        call->acc = RL_FAST;
    if (strstr(a.text, "OUTER_VEC") && strstr(b.text, "OUTER_VEC")) {
        call->scale = RL_SCALE_ROW;
    } else if (strstr(a.text, "128") && strstr(b.text, "128")) {
        call->scale = RL_SCALE_BLOCK;
        call->acc = RL_F32;
        if (!strstr(a.text, "BLK") || !strstr(b.text, "VEC"))
            calls_assume(calls, "scale=block for the scale modes %s and %s", a.text, b.text);
    } else if ((a.text[0] && !strstr(a.text, "SCALAR")) || (b.text[0] && !strstr(b.text, "SCALAR"))) {
        calls_leave_out(calls, "the scale modes %s and %s", a.text, b.text);
        return false;
    } else if (field(compute, "aScalePointer").text[0] || field(compute, "bScalePointer").text[0]) {
        call->scale = RL_SCALE_TENSOR;
    }
    return true;
}

static void read_call(call_counts *calls, char *rest, int64_t count) {
    const char *a_layout = take_group(&rest, " Adesc=["), *b_layout = take_group(&rest, " Bdesc=[");
    const char *c_layout = take_group(&rest, " Cdesc=["), *d_layout = take_group(&rest, " Ddesc=[");
    const char *compute = take_group(&rest, " computeDesc=[");
    if (!rest || !field(rest, "beta").text[0]) {
        calls_leave_out(calls, "an incomplete line");
        return;
    }
    gemm_call call = {GEMM_CALL_DEFAULTS};
    call.count = count;
    operand a, b, d;
    if (!read_operand(calls, a_layout, field(compute, "transa").text, &a) ||
        !read_operand(calls, b_layout, field(compute, "transb").text, &b) ||
        !read_operand(calls, d_layout, "", &d) ||
        !read_compute_type(calls, field(compute, "computeType").text, &call))
        return;
    if (a.rows != d.rows || b.columns != d.columns || a.columns != b.rows) {
        calls_leave_out(calls, "the sizes of A, B and D do not match");
        return;
    }
    call.m = d.rows, call.n = d.columns, call.k = a.columns;
    call.a = a.matrix, call.b = b.matrix, call.d = d.matrix;
    if (!read_scaling(calls, compute, &call))
        return;
    call.batch = integer_field(d_layout, "batchCount", 1);
    call.batching =
        strstr(field(d_layout, "batchMode").text, "POINTER") ? RL_BATCH_POINTERS : RL_BATCH_STRIDED;
    call.epilogue.beta = read_beta(calls, field(rest, "beta").text);
    if (c_layout[0] && integer_field(c_layout, "ld", 0) == 0)
        call.epilogue.bias = RL_BIAS_VECTOR;
    read_epilogue(calls, field(compute, "epilogue").text, &call.epilogue);
    calls_assume(calls, "alpha=1, which the log does not show");
    add_gemm_call(calls, call);
}

static bool recognises(const char *line) {
    return strstr(line, "[cublasLt][");
}

/* `uniq -c` puts a count, seven characters wide, before a line. */
static int64_t repeats_of(call_counts *calls, const char *line) {
    size_t blanks = strspn(line, " "), digits = strspn(line + blanks, "0123456789");
    if (!digits || blanks + digits != 7 || line[7] != ' ' || line[blanks] == '0')
        return 1;
    calls_assume(calls, "the number before a line is its count, as from uniq -c");
    return strtoll(line, NULL, 10);
}

/* Higher log levels repeat each call on an [Api] line, which has no sizes. */
static bool read_log(text_source *source, char *line, call_counts *calls, failure *why) {
    (void)why;
    int64_t traced = 0, announced = 0;
    for (; line; line = import_line(source, &cublaslt_log_format, calls)) {
        char *function = strstr(line, "[Trace][cublasLt");
        char *end = function ? strstr(function, "Matmul]") : NULL;
        if (end)
            read_call(calls, end, repeats_of(calls, line));
        traced += end != NULL;
        announced += strstr(line, "[Api][cublasLtMatmul]") != NULL;
    }
    if (announced > traced)
        calls_remark(
            calls, "left out %" PRId64 " calls that have no [Trace] line; CUBLASLT_LOG_LEVEL=2 writes those",
            announced - traced);
    return true;
}

const line_format cublaslt_log_format = {"a cuBLASLt log", recognises, read_log};
