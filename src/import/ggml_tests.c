/* MUL_MAT(type_a=f16,type_b=f32,m=16,n=1,k=256,bs=[1,1],nr=[1,1]), or as two cells of CSV, SQL or Markdown.
 * ggml lists sizes with the contiguous one first. */
#include "import/ggml_tests.h"

#include <ctype.h>
#include <string.h>

#include "import/conv_call.h"
#include "import/gemm_call.h"
#include "import/number_list.h"
#include "util/memory.h"
#include "util/text.h"

typedef struct {
    char operation[48];
    const char *parameters;
} ggml_test;

/* The rest of the line from the value on, or an empty string. */
static const char *parameter(const ggml_test *test, const char *name) {
    size_t length = strlen(name);
    for (const char *at = test->parameters; (at = strstr(at, name)); at += length)
        if ((at == test->parameters || at[-1] == ',' || at[-1] == ' ') && at[length] == '=')
            return at + length + 1;
    return "";
}

static int64_t integer(const ggml_test *test, const char *name) {
    return numbers_in(parameter(test, name)).at[0];
}

static bool has_all(call_counts *calls, const ggml_test *test, const char *const *names) {
    bool is_whole = strpbrk(test->parameters, ")\"'|");
    for (; *names; names++)
        is_whole &= parameter(test, *names)[0] != '\0';
    if (!is_whole)
        calls_leave_out(calls, "an incomplete %s", test->operation);
    return is_whole;
}

/* f32 if the test has no such parameter. */
static bool read_type(call_counts *calls, const ggml_test *test, const char *name, rl_type *type) {
    static const type_name types[] = {{"f16", RL_F16}, {"bf16", RL_BF16}, {"f32", RL_F32}, {0}};
    const char *value = parameter(test, name);
    char word[24];
    TEXT_SET(word, "%.*s", (int)strcspn(value, ",)\"'| "), value);
    return read_tensor_type(calls, types, word[0] ? word : "f32", type);
}

/* 1 if the test has no such parameter. */
static int64_t product_of(const ggml_test *test, const char *name) {
    number_list factors = numbers_in(parameter(test, name));
    int64_t result = 1;
    for (int i = 0; i < factors.count && i < 2; i++)
        result = times(result, factors.at[i]);
    return result;
}

static bool is_permuted(const ggml_test *test) {
    number_list order = numbers_in(parameter(test, "per"));
    for (int i = 0; i < order.count; i++)
        if (order.at[i] != i)
            return true;
    return integer(test, "src_overlap");
}

/* ggml's a is the weight, with m rows of k; its b has n rows of k, and the result is f32. */
static bool read_product(call_counts *calls, const ggml_test *test, gemm_call *call) {
    *call = (gemm_call){GEMM_CALL_DEFAULTS,      .m = integer(test, "n"), .n = integer(test, "m"),
                        .k = integer(test, "k"), .b.column_major = true,  .d.type = RL_F32};
    if (!has_all(calls, test, (const char *const[]){"type_a", "type_b", "m", "n", "k", NULL}) ||
        !read_type(calls, test, "type_a", &call->b.type) || !read_type(calls, test, "type_b", &call->a.type))
        return false;
    if (is_permuted(test)) {
        calls_leave_out(calls, "permuted or overlapping operands");
        return false;
    }
    if (call->a.type == RL_F32 && call->b.type != RL_F32) {
        calls_assume(calls, "f32 activations are already converted to the weight's type");
        call->a.type = call->b.type;
    }
    return true;
}

/* Each of n tokens chooses n_used of the n_mats weights. */
static void add_mul_mat_id(call_counts *calls, const ggml_test *test) {
    gemm_call call;
    if (!has_all(calls, test, (const char *const[]){"n_mats", "n_used", NULL}) ||
        !read_product(calls, test, &call))
        return;
    call.groups = integer(test, "n_mats");
    call.m = times(call.m, integer(test, "n_used"));
    call.spread = call.m > call.groups ? RL_SPREAD_RANDOM : RL_SPREAD_EVEN;
    calls_assume(calls, "the tokens are already sorted by the weight that they chose");
    add_gemm_call(calls, call);
}

/* There are `bs` weights, and each serves `nr` items. */
static void add_mul_mat(call_counts *calls, const ggml_test *test) {
    gemm_call call;
    if (!read_product(calls, test, &call))
        return;
    call.batch = product_of(test, "bs");
    if (call.batch == 1) {
        call.batch = product_of(test, "nr");
        call.b.has_batch_stride = true;
    } else if (product_of(test, "nr") != 1) {
        call.m = times(call.m, product_of(test, "nr"));
        calls_assume(calls, "the items that share one of several weights are one taller matrix");
    }
    /* Older versions have v=1 for rows of twice the length. */
    bool is_half_view = integer(test, "v") && call.k > 0 && call.k <= KEY_LARGEST_SIZE;
    call.a.ld = call.b.ld = is_half_view ? 2 * call.k : integer(test, "k_v");
    add_gemm_call(calls, call);
}

/* `axis` is 0 for the width. A depthwise test has one value for both axes. */
static conv_axis read_axis(const ggml_test *test, int axis, bool is_depthwise) {
    static const char *const names[][3] = {{"padding0", "stride0", "dilation0"},
                                           {"padding1", "stride1", "dilation1"},
                                           {"padding", "stride", "dilation"}};
    const char *const *name = names[is_depthwise ? 2 : axis];
    return (conv_axis){.input = numbers_in(parameter(test, "ne_input")).at[axis],
                       .taps = numbers_in(parameter(test, "ne_kernel")).at[axis],
                       .pad = integer(test, name[0]),
                       .stride = integer(test, name[1]),
                       .dilation = integer(test, name[2])};
}

static void add_conv_2d(call_counts *calls, const ggml_test *test, bool is_depthwise) {
    number_list input = numbers_in(parameter(test, "ne_input")),
                filter = numbers_in(parameter(test, "ne_kernel"));
    conv_call call = {CONV_CALL_DEFAULTS,
                      .n = input.at[3],
                      .c = input.at[2],
                      .k = filter.at[3],
                      .height = read_axis(test, 1, is_depthwise),
                      .width = read_axis(test, 0, is_depthwise),
                      .channels_last = integer(test, "cwhn"),
                      .type = RL_F32,
                      .out = RL_F32};
    call.groups = is_depthwise ? call.c : 1;
    if (has_all(calls, test, (const char *const[]){"ne_input", "ne_kernel", NULL}) &&
        read_type(calls, test, "type_kernel", &call.filter_type))
        add_conv_call(calls, &call);
}

/* Its parameters are numbered from the width. */
static conv_axis read_3d_axis(const ggml_test *test, char letter, char number) {
    return (conv_axis){.input = integer(test, (char[]){'I', letter, 0}),
                       .taps = integer(test, (char[]){'K', letter, 0}),
                       .pad = integer(test, (char[]){'p', number, 0}),
                       .stride = integer(test, (char[]){'s', number, 0}),
                       .dilation = integer(test, (char[]){'d', number, 0})};
}

static void add_conv_3d(call_counts *calls, const ggml_test *test) {
    conv_call call = {CONV_CALL_DEFAULTS,
                      .n = integer(test, "N"),
                      .c = integer(test, "IC"),
                      .k = integer(test, "OC"),
                      .depth = read_3d_axis(test, 'D', '2'),
                      .height = read_3d_axis(test, 'H', '1'),
                      .width = read_3d_axis(test, 'W', '0'),
                      .type = RL_F32,
                      .out = RL_F32};
    if (has_all(calls, test, (const char *const[]){"N", "ID", "KD", "p2", NULL}) &&
        read_type(calls, test, "type_kernel", &call.filter_type))
        add_conv_call(calls, &call);
}

/* Only operations that multiply matrices are of interest. */
static bool find_test(const char *line, ggml_test *test) {
    static const char *const starts[] = {"MUL_MAT", "CONV_", "OUT_PROD", "FLASH_ATTN"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const char *name = strstr(line, starts[i]);
        if (!name || (name > line && (name[-1] == '_' || isupper((unsigned char)name[-1]))))
            continue;
        size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"),
               gap = strspn(name + length, "(\"',;| \t");
        test->parameters = name + length + gap;
        TEXT_SET(test->operation, "%.*s", (int)length, name);
        if (gap &&
            test->parameters[strspn(test->parameters, "abcdefghijklmnopqrstuvwxyzNICDHWK0123456789_")] == '=')
            return true;
    }
    return false;
}

static bool recognises(const char *line) {
    ggml_test test;
    return find_test(line, &test);
}

static void add_test(call_counts *calls, const ggml_test *test) {
    bool is_depthwise = strcmp(test->operation, "CONV_2D_DW") == 0;
    if (strcmp(test->operation, "MUL_MAT") == 0)
        add_mul_mat(calls, test);
    else if (is_depthwise || strcmp(test->operation, "CONV_2D") == 0)
        add_conv_2d(calls, test, is_depthwise);
    else if (strcmp(test->operation, "MUL_MAT_ID") == 0)
        add_mul_mat_id(calls, test);
    else if (strcmp(test->operation, "CONV_3D") == 0)
        add_conv_3d(calls, test);
    else
        calls_leave_out(calls, "%s", test->operation);
}

/* Each backend repeats the tests. */
static bool read_tests(text_source *source, char *line, call_counts *calls, failure *why) {
    (void)why;
    calls_start_listing(calls);
    for (ggml_test test; line; line = import_line(source, &ggml_tests_format, calls))
        if (find_test(line, &test))
            add_test(calls, &test);
    return true;
}

const line_format ggml_tests_format = {"ggml's test-backend-ops", recognises, read_tests};
