#include "code/operands.h"

#include <math.h>
#include <stdlib.h>

#include "baselines/table.h"
#include "ops/groups.h"
#include "util/memory.h"
#include "util/text.h"

extern const char reference_product_c_in[], reference_b2b_c_in[], reference_conv_c_in[];

enum { AXES = 5 };

typedef struct {
    double least, most;
} range;

/* `rounding` is twice the most that rounding to the type can change a value by, relatively. */
static const struct {
    int key;
    const char *format;
    range values;
    double rounding, largest;
} code_types[] = {
    {RL_F16, "F16", {-1, 1}, 0x1p-10, 65504},
    {RL_BF16, "BF16", {-1, 1}, 0x1p-7, 1e38},
    {RL_F32, "F32", {-1, 1}, 0x1p-14 /* for long sums and for Winograd's method */, 1e38},
    {RL_TF32, "F32", {-1, 1}, 0x1p-10, 1e38},
    {RL_E4M3, "E4M3", {-1, 1}, 0x1p-4, 448},
    {RL_E5M2, "E5M2", {-1, 1}, 0x1p-3, 57344},
    {RL_I8, "I8", {-128, 128 - 1e-9}, 0, 127},
    {RL_I4, "I4", {0, 16 - 1e-9}, 0, 15},
    {RL_I32, "I32", {-1000, 1000}, 0, 0x1p31},
};

const char *float_literal(float value) {
    static char texts[8][32];
    static unsigned next;
    char *text = texts[next++ % COUNT_OF(texts)];
    text_set(text, sizeof *texts, "%.9g", (double)value);
    if (!strpbrk(text, ".e"))
        text_append(text, sizeof *texts, ".0");
    text_append(text, sizeof *texts, "f");
    return text;
}

typedef struct {
    char text[32];
} short_name;

static short_name items_variable(const char *tensor) {
    short_name name;
    TEXT_SET(name.text, "ITEMS_OF_%s", tensor);
    return name;
}

const char *operands_items(const variables *all, const char *tensor) {
    return variable_text(all, items_variable(tensor).text);
}

static void add_tensor(variables *all, const char *name, rl_type type, int64_t count, const int64_t *strides,
                       int rank, range values, int skew) {
    variable_set(all, items_variable(name).text, "NULL");
    variable_list(all, "LIST", strides, rank);
    variable_append(all, "TENSORS", "static tensor %s = {%s, %lld, {%s}, %.12g, %.12g, %d, NULL, NULL};\n",
                    name, ROW_OF(code_types, type).format, (long long)count, variable_text(all, "LIST"),
                    values.least, values.most, skew);
    variable_append(all, "TENSOR_LIST", "%s&%s", *variable_text(all, "TENSOR_LIST") ? ", " : "", name);
}

static void add_matrix_in(variables *all, const char *name, const matrix *of, bool transposed, range values) {
    const int64_t along = !of->repeats_column;
    const int64_t item_stride =
        of->batch == 1 ? 0 : round_up(of->batch_stride, of->scattered ? FULL_ALIGNMENT : 1);
    const int64_t count = (of->batch - 1) * item_stride + (of->ld ? of->rows * of->ld : of->columns);
    const int64_t strides[] = {item_stride, transposed ? along : of->ld, transposed ? of->ld : along};
    add_tensor(all, name, of->type, count, strides, 3, values, of->skew);
    if (of->scattered)
        variable_set(all, items_variable(name).text, "pointers_to(&%s, %lld)", name, (long long)of->batch);
}

static void add_matrix(variables *all, const char *name, const matrix *of, bool transposed) {
    add_matrix_in(all, name, of, transposed, ROW_OF(code_types, of->type).values);
}

/* Sets a variable to the expression for `value` after the activation. */
static void set_activated(variables *all, const char *name, rl_act act, const char *value) {
    static const char *const names[] = {
        [RL_ACT_RELU] = "RELU", [RL_ACT_GELU] = "GELU", [RL_ACT_SILU] = "SILU"};
    if (act == RL_ACT_NONE) {
        variable_set(all, name, "%s", value);
        return;
    }
    variable_flag(all, "ACTIVATES", true);
    variable_set(all, name, "activate(%s, %s)", names[act], value);
}

static void set_result(variables *all, const char *name, const rl_epilogue *epilogue, const char *scaled_sum,
                       const char *c, const char *at) {
    char value[256];
    TEXT_SET(value, "(%s", scaled_sum);
    if (epilogue->beta != 0)
        TEXT_APPEND(value, " + %s * input(&%s, %s)", float_literal(epilogue->beta), c, at);
    TEXT_APPEND(value, ")");
    set_activated(all, name, epilogue->act, value);
}

static void set_scaled_result(variables *all, const char *name, const rl_epilogue *epilogue, const char *sum,
                              const char *c, const char *at) {
    char scaled[64];
    TEXT_SET(scaled, "%s * %s", float_literal(epilogue->alpha), sum);
    set_result(all, name, epilogue, scaled, c, at);
}

/* Of the relative error: that of the coarsest rounding on the way, with room for a few. */
static double limit_of(rl_type type, rl_type mul, rl_type acc, rl_type out, int64_t k) {
    const bool is_fp8 = type == RL_E4M3 || type == RL_E5M2;
    const double of_products = is_fp8 ? 0x1p-9 : ROW_OF(code_types, mul).rounding;
    const double of_sums = acc == RL_F16    ? 0x1p-11 * sqrt((double)k)
                           : acc == RL_FAST ? 0x1p-13 * sqrt((double)k)
                                            : 0;
    return fmin(2 * (of_products + of_sums + ROW_OF(code_types, out).rounding), 0.5);
}

static void set_result_shape(variables *all, const int64_t sizes[AXES], rl_type out, double limit) {
    variable_list(all, "RESULT_SIZES", sizes, AXES);
    variable_set(all, "LARGEST", "%g", ROW_OF(code_types, out).largest);
    variable_set(all, "LIMIT", "%.2g", limit);
}

static void set_product_result(variables *all, const product *of, double roundings) {
    set_result_shape(all, (int64_t[AXES]){of->d.batch, of->m, of->d.columns, 1, 1}, of->d.type,
                     roundings * limit_of(of->type, of->mul, of->acc, of->d.type, of->k));
}

static void add_scales(variables *all, const product *of) {
    const range scales = of->type == RL_I8 ? (range){0.004, 0.012} : (range){0.5, 1.5};
    variable_set(all, "A_VALUE", "input(&A, AT(item, i, k))");
    variable_set(all, "B_VALUE", "input(&B, AT(item, k, j))");
    if (of->b.type == RL_I4) {
        char zero[64] = "8";
        add_matrix_in(all, "B_scale", &of->b_scale, false, (range){0.06, 0.18});
        if (of->has_zero_points) {
            add_matrix_in(all, "B_zero", &of->b_zero, false, ROW_OF(code_types, RL_I4).values);
            TEXT_SET(zero, "input(&B_zero, AT(item, k / %lld, j))", (long long)of->group_size);
        }
        variable_set(all, "B_VALUE",
                     "(input(&B, AT(item, k, j)) - %s) * input(&B_scale, AT(item, k / %lld, j))", zero,
                     (long long)of->group_size);
    } else if (of->scale != RL_SCALE_NONE) {
        const bool has_blocks = of->scale == RL_SCALE_BLOCK, has_rows = of->scale == RL_SCALE_ROW;
        add_matrix_in(all, "A_scale", &of->a_scale, true, scales);
        add_matrix_in(all, "B_scale", &of->b_scale, has_blocks && of->b_transposed, scales);
        variable_append(all, "A_VALUE", " * input(&A_scale, AT(item%s))",
                        has_blocks ? ", i, k / 128"
                        : has_rows ? ", i"
                                   : "");
        variable_append(all, "B_VALUE", " * input(&B_scale, AT(item%s))",
                        has_blocks ? ", k / 128, j / 128"
                        : has_rows ? ", 0, j"
                                   : "");
    }
}

static void add_results(variables *all, const product *of, const char *c, const char *d, bool in_place) {
    if (of->epilogue.beta != 0 && !in_place)
        add_matrix(all, c, &of->c, false);
    add_matrix(all, d, &of->d, false);
}

void operands_of_product(variables *all, const product *of, bool in_place) {
    const bool cuts_k = product_is_ragged(of, RL_RAGGED_K);
    variable_set(all, "TENSORS", "/* Indexed by (item, row, column), with A as m x k and B as k x n. */\n");
    add_matrix(all, "A", &of->a, of->a_transposed);
    add_matrix(all, "B", &of->b, of->b_transposed);
    add_results(all, of, "C", "D", in_place);
    add_scales(all, of);
    variable_flag(all, "POINTERS", of->d.scattered);
    variable_set(all, "ALPHA", "%s", float_literal(of->epilogue.alpha));
    variable_set(all, "FIRST_K", cuts_k ? "offsets[item]" : "0");
    variable_set(all, "END_K", "%lld", (long long)of->k);
    if (cuts_k)
        variable_set(all, "END_K", "offsets[item + 1]");
    const char *sum = "sum(at[0], at[1], at[2])";
    set_result(all, "RESULT", &of->epilogue, sum, in_place ? "D" : "C", "at");
    if (of->gate != RL_ACT_NONE) {
        set_activated(all, "RESULT", of->gate, sum);
        variable_append(all, "RESULT", " * sum(at[0], at[1], %lld + at[2])", (long long)of->d.columns);
    }
    variable_render(all, "REFERENCE", reference_product_c_in);
    set_product_result(all, of, of->gate == RL_ACT_NONE ? 1 : 2);
}

void operands_of_b2b(variables *all, const product halves[2], bool in_place[2]) {
    variable_set(all, "TENSORS",
                 "/* Indexed by (item, row, column): D0 comes from A and B0, and D from D0 and B. */\n");
    add_matrix(all, "A", &halves[0].a, false);
    add_matrix(all, "B0", &halves[0].b, true);
    add_results(all, &halves[0], "C0", "D0", in_place[0]);
    add_matrix(all, "B", &halves[1].b, true);
    add_results(all, &halves[1], "C", "D", in_place[1]);
    variable_set(all, "K0", "%lld", (long long)halves[0].k);
    variable_set(all, "N0", "%lld", (long long)halves[0].n);
    set_scaled_result(all, "RESULT0", &halves[0].epilogue, "first", in_place[0] ? "D0" : "C0",
                      "AT(item, i, j)");
    set_scaled_result(all, "RESULT", &halves[1].epilogue, "total", in_place[1] ? "D" : "C", "at");
    variable_render(all, "REFERENCE", reference_b2b_c_in);
    set_product_result(all, &halves[1], 2);
}

static void add_volume(variables *all, const char *name, rl_type type, const int64_t sizes[AXES],
                       rl_conv_layout layout) {
    int64_t strides[AXES], stride = layout == RL_NHWC ? sizes[1] : 1;
    for (int i = AXES - 1; i >= 2; i--) {
        strides[i] = stride;
        stride *= sizes[i];
    }
    strides[1] = layout == RL_NHWC ? 1 : stride;
    strides[0] = sizes[1] * sizes[2] * sizes[3] * sizes[4];
    add_tensor(all, name, type, sizes[0] * strides[0], strides, AXES, ROW_OF(code_types, type).values, 0);
}

static void describe_window(variables *all, const rl_conv *conv) {
    static const char *const passes[] = {[RL_FPROP] = "FPROP", [RL_DGRAD] = "DGRAD", [RL_WGRAD] = "WGRAD"};
    variable_flag(all, passes[conv->pass], true);
    variable_list(all, "X_SIZES", (int64_t[]){conv->d, conv->h, conv->w}, 3);
    variable_list(all, "Y_SIZES", (int64_t[]){conv->z, conv->p, conv->q}, 3);
    variable_list(all, "PADS", (int64_t[]){conv->pad_d, conv->pad_h, conv->pad_w}, 3);
    variable_list(all, "STRIDES", (int64_t[]){conv->stride_d, conv->stride_h, conv->stride_w}, 3);
    variable_list(all, "DILATIONS", (int64_t[]){conv->dilation_d, conv->dilation_h, conv->dilation_w}, 3);
    variable_set(all, "C_PER_GROUP", "%lld", (long long)(conv->c / conv->groups));
    variable_set(all, "K_PER_GROUP", "%lld", (long long)(conv->k / conv->groups));
    variable_set(all, "A_AT", conv->pass == RL_FPROP ? "x" : "y");
    variable_set(all, "B_AT", conv->pass == RL_WGRAD ? "x" : "filter");
}

void operands_of_conv(variables *all, const rl_problem *problem, bool in_place) {
    const rl_conv *conv = &problem->conv;
    const bool is_wgrad = conv->pass == RL_WGRAD, is_fprop = conv->pass == RL_FPROP;
    const int64_t x[] = {conv->n, conv->c, conv->d, conv->h, conv->w},
                  y[] = {conv->n, conv->k, conv->z, conv->p, conv->q};
    const int64_t filter[] = {conv->k, conv->c / conv->groups, conv->t, conv->r, conv->s};
    const int64_t *d = is_fprop ? y : is_wgrad ? filter : x, *window = is_wgrad ? y : filter;
    variable_set(all, "TENSORS", "/* %s */\n",
                 is_fprop   ? "A is x, B the filter and D is y."
                 : is_wgrad ? "A is dy, B is x and D the filter's gradient."
                            : "A is dy, B the filter and D is dx.");
    add_volume(all, "A", problem->type, is_fprop ? x : y, conv->layout);
    add_volume(all, "B", is_wgrad ? problem->type : conv->filter_type, is_wgrad ? x : filter, conv->layout);
    if (conv->epilogue.beta != 0 && !in_place && conv->epilogue.bias == RL_BIAS_VECTOR)
        add_tensor(all, "C", problem->out, d[!is_wgrad], (int64_t[]){is_wgrad, !is_wgrad}, 2, (range){-1, 1},
                   0);
    else if (conv->epilogue.beta != 0 && !in_place)
        add_volume(all, "C", problem->out, d, conv->layout);
    add_volume(all, "D", problem->out, d, conv->layout);
    const int64_t sum[] = {is_wgrad ? conv->n : (is_fprop ? conv->c : conv->k) / conv->groups, window[2],
                           window[3], window[4]};
    variable_list(all, "SUM_SIZES", sum, 4);
    describe_window(all, conv);
    set_scaled_result(all, "RESULT", &conv->epilogue, "total", in_place ? "D" : "C", "at");
    variable_render(all, "REFERENCE", reference_conv_c_in);
    set_result_shape(
        all, d, problem->out,
        limit_of(problem->type, problem->mul, problem->acc, problem->out, sum[0] * sum[1] * sum[2] * sum[3]));
}

void operands_add_offsets(variables *all, const rl_grouped *grouped) {
    int32_t *offsets = group_offsets(grouped, GROUPS_OF_CASE, 0);
    int64_t *wide = allocate_zeroed((size_t)grouped->groups + 1, sizeof *wide);
    for (int64_t i = 0; i <= grouped->groups; i++)
        wide[i] = offsets[i];
    variable_list(all, "OFFSETS", wide, (int)grouped->groups + 1);
    variable_set(all, "GROUPS", "%lld", (long long)grouped->groups);
    variable_flag(all, "RAGGED_M", grouped->ragged == RL_RAGGED_M);
    variable_set(all, "RAGGED_AXIS", grouped->ragged == RL_RAGGED_M ? "m" : "k");
    free(wide);
    free(offsets);
}
