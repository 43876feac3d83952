/* Cross-correlation in two or three dimensions, and its two gradients. */
#include <inttypes.h>

#include "ops/conv_mistakes.h"
#include "ops/operation.h"

static const key_word pass_words[] = {{"fprop", RL_FPROP}, {"dgrad", RL_DGRAD}, {"wgrad", RL_WGRAD}, {0}};
static const key_word layout_words[] = {{"nhwc", RL_NHWC}, {"nchw", RL_NCHW}, {0}};

#define WINDOW_KEY(both, axis, field, lowest)                                                                \
    INTEGER_KEY(both axis, field, lowest, KEY_LARGEST_WINDOW), .fallback = (lowest), .shorthand = (both)

#define DEPTH_KEY(key, field, lowest)                                                                        \
    INTEGER_KEY(key, field, lowest, KEY_LARGEST_WINDOW), .fallback = (lowest)
#define END_PAD_KEY(key, field, before) INTEGER_KEY(key, field, 0, KEY_LARGEST_WINDOW), .follow = (before)

static double follow_pad_d(const rl_problem *problem) {
    return (double)problem->conv.pad_d;
}

static double follow_pad_h(const rl_problem *problem) {
    return (double)problem->conv.pad_h;
}

static double follow_pad_w(const rl_problem *problem) {
    return (double)problem->conv.pad_w;
}

static const key_row keys[] = {
    {CHOICE_KEY("pass", conv.pass, pass_words), RELEASED_UP_TO(RL_WGRAD),
     .help = "computes y, the gradient of x, or that of the filter"},
    {SIZE_KEY("n", conv.n, 1), .help = "images"},
    {SIZE_KEY("c", conv.c, 1), .help = "channels of x"},
    {INTEGER_KEY("d", conv.d, 1, KEY_LARGEST_SIZE), .fallback = 1,
     .help = "depth of x, for three dimensions"},
    {SIZE_KEY("h", conv.h, 1), .help = "height of x"},
    {SIZE_KEY("w", conv.w, 1), .help = "width of x"},
    {SIZE_KEY("k", conv.k, 1), .help = "channels of y"},
    {DEPTH_KEY("t", conv.t, 1), .help = "depth of the filter"},
    {INTEGER_KEY("r", conv.r, 1, KEY_LARGEST_WINDOW), .required = true, .help = "height of the filter"},
    {INTEGER_KEY("s", conv.s, 1, KEY_LARGEST_WINDOW), .required = true, .help = "width of the filter"},
    {DEPTH_KEY("pad_d", conv.pad_d, 0), .help = "planes of zeros in front and behind"},
    {WINDOW_KEY("pad", "_h", conv.pad_h, 0), .help = "zeros above and below; pad sets h and w"},
    {WINDOW_KEY("pad", "_w", conv.pad_w, 0), .help = "zeros left and right"},
    {END_PAD_KEY("pad_d_end", conv.pad_d_end, follow_pad_d),
     .help = "planes of zeros behind; as pad_d by default"},
    {END_PAD_KEY("pad_h_end", conv.pad_h_end, follow_pad_h), .help = "zeros below; as pad_h by default"},
    {END_PAD_KEY("pad_w_end", conv.pad_w_end, follow_pad_w),
     .help = "zeros on the right; as pad_w by default"},
    {DEPTH_KEY("stride_d", conv.stride_d, 1), .help = "planes between outputs"},
    {WINDOW_KEY("stride", "_h", conv.stride_h, 1), .help = "rows between outputs; stride sets h and w"},
    {WINDOW_KEY("stride", "_w", conv.stride_w, 1), .help = "columns between outputs"},
    {DEPTH_KEY("dilation_d", conv.dilation_d, 1), .help = "planes between taps"},
    {WINDOW_KEY("dilation", "_h", conv.dilation_h, 1), .help = "rows between taps; dilation sets h and w"},
    {WINDOW_KEY("dilation", "_w", conv.dilation_w, 1), .help = "columns between taps"},
    {INTEGER_KEY("groups", conv.groups, 1, KEY_LARGEST_SIZE), .fallback = 1, .help = "must divide c and k"},
    {CHOICE_KEY("layout", conv.layout, layout_words), RELEASED_UP_TO(RL_NCHW), .help = "of every tensor"},
    PRECISION_KEYS,
    {STORED_TYPE_KEY("filter_type", conv.filter_type), .follow = follow_type,
     .help = "the filter as an input; as type by default"},
    EPILOGUE_KEYS("", conv.epilogue),
    SPLIT_KEYS(conv.split),
    {0},
};

typedef struct {
    int64_t input, taps, pad, pad_end, stride, dilation;
} axis;

static axis deep(const rl_conv *conv) {
    return (axis){conv->d, conv->t, conv->pad_d, conv->pad_d_end, conv->stride_d, conv->dilation_d};
}

static bool has_depth(const rl_conv *conv) {
    return conv->d > 1 || conv->t > 1 || conv->pad_d || conv->pad_d_end || conv->stride_d > 1 ||
           conv->dilation_d > 1;
}

static axis vertical(const rl_conv *conv) {
    return (axis){conv->h, conv->r, conv->pad_h, conv->pad_h_end, conv->stride_h, conv->dilation_h};
}

static axis horizontal(const rl_conv *conv) {
    return (axis){conv->w, conv->s, conv->pad_w, conv->pad_w_end, conv->stride_w, conv->dilation_w};
}

static bool output_size(axis along, const char *unit, int64_t *outputs, failure *why) {
    int64_t span = (along.taps - 1) * along.dilation + 1, padded = along.input + along.pad + along.pad_end;
    if (span > padded)
        return refuse(why, EXIT_USAGE,
                      "the output is empty: the filter spans %" PRId64 " %s, the padded input only %" PRId64,
                      span, unit, padded);
    *outputs = (padded - span) / along.stride + 1;
    return true;
}

static bool complete(rl_problem *problem, failure *why) {
    rl_conv *conv = &problem->conv;
    if (conv->c % conv->groups || conv->k % conv->groups)
        return refuse(why, EXIT_USAGE, "groups=%" PRId64 " must divide both c=%" PRId64 " and k=%" PRId64,
                      conv->groups, conv->c, conv->k);
    if (conv->filter_type != problem->type && problem->type != RL_F32)
        return refuse(why, EXIT_USAGE, "filter_type may differ from type only when type=f32");
    if (conv->filter_type == RL_BF16 && problem->mul == RL_F16)
        return refuse(why, EXIT_USAGE, "mul=f16 does not go with filter_type=bf16: only f32 may be rounded");
    /* The limit on multiply-adds does not bound this. */
    if ((double)conv->n * (double)conv->d * (double)conv->h * (double)conv->w > 0x1p48)
        return refuse(why, EXIT_USAGE, "x is too large: the limit is 2^48 elements");
    return output_size(deep(conv), "planes", &conv->z, why) &&
           output_size(vertical(conv), "rows", &conv->p, why) &&
           output_size(horizontal(conv), "columns", &conv->q, why);
}

/* `sizes` has the depth third, which two dimensions leave out. */
static tensor_shape planes(const rl_conv *conv, const char *name, rl_type type, const int64_t sizes[5]) {
    static const int flat_order[][4] = {[RL_NHWC] = {0, 2, 3, 1}, [RL_NCHW] = {0, 1, 2, 3}};
    static const int deep_order[][5] = {[RL_NHWC] = {0, 2, 3, 4, 1}, [RL_NCHW] = {0, 1, 2, 3, 4}};
    if (has_depth(conv))
        return dense_tensor(name, type, 1, 5, sizes, deep_order[conv->layout]);
    return dense_tensor(name, type, 1, 4, (int64_t[]){sizes[0], sizes[1], sizes[3], sizes[4]},
                        flat_order[conv->layout]);
}

static tensor_table tensors(const rl_problem *problem) {
    const rl_conv *conv = &problem->conv;
    const int64_t x[] = {conv->n, conv->c, conv->d, conv->h, conv->w};
    const int64_t y[] = {conv->n, conv->k, conv->z, conv->p, conv->q};
    const int64_t filter[] = {conv->k, conv->c / conv->groups, conv->t, conv->r, conv->s};
    tensor_shape inputs[] = {planes(conv, "x", problem->type, x), planes(conv, "dy", problem->type, y),
                             planes(conv, "filter", conv->filter_type, filter)};
    tensor_shape results[] = {[RL_FPROP] = planes(conv, "y", problem->out, y),
                              [RL_DGRAD] = planes(conv, "dx", problem->out, x),
                              [RL_WGRAD] = planes(conv, "dfilter", problem->out, filter)};
    tensor_shape d = results[conv->pass];
    return tensor_table_start(
        inputs[conv->pass == RL_FPROP ? 0 : 1], inputs[conv->pass == RL_WGRAD ? 0 : 2],
        addend_tensor("C", d, conv->epilogue.bias, conv->pass == RL_DGRAD ? conv->c : conv->k), d);
}

/* Groups are the batch. */
static gemm_extent extent(const rl_problem *problem) {
    const rl_conv *conv = &problem->conv;
    int64_t c = conv->c / conv->groups, k = conv->k / conv->groups, taps = conv->t * conv->r * conv->s;
    if (conv->pass == RL_FPROP)
        return (gemm_extent){conv->n * conv->z * conv->p * conv->q, k, c * taps, conv->groups};
    if (conv->pass == RL_DGRAD)
        return (gemm_extent){conv->n * conv->d * conv->h * conv->w, c, k * taps, conv->groups};
    return (gemm_extent){k, c * taps, conv->n * conv->z * conv->p * conv->q, conv->groups};
}

/* The same in every pass: the zeros between the outputs of a strided dgrad are no work. */
static double flops(const rl_problem *problem) {
    const rl_conv *conv = &problem->conv;
    int64_t group_channels = conv->c / conv->groups;
    double outputs = (double)conv->n * (double)conv->k * (double)conv->z * (double)conv->p * (double)conv->q;
    return 2 * outputs * (double)group_channels * (double)(conv->t * conv->r * conv->s);
}

/* How many outputs, counted from 0, put a tap that starts at `first` below `limit`. */
static int64_t outputs_below(int64_t limit, int64_t first, int64_t stride, int64_t outputs) {
    int64_t count = limit > first ? (limit - first + stride - 1) / stride : 0;
    return count < outputs ? count : outputs;
}

/* The share of the taps that fall inside the input. */
static double share_inside(axis along, int64_t outputs) {
    int64_t inside = 0;
    for (int64_t tap = 0; tap < along.taps; tap++) {
        int64_t first = tap * along.dilation - along.pad;
        inside += outputs_below(along.input, first, along.stride, outputs) -
                  outputs_below(0, first, along.stride, outputs);
    }
    return (double)inside / (double)(along.taps * outputs);
}

static double least_flops(const rl_problem *problem) {
    const rl_conv *conv = &problem->conv;
    return flops(problem) * share_inside(deep(conv), conv->z) * share_inside(vertical(conv), conv->p) *
           share_inside(horizontal(conv), conv->q);
}

/* The share of the input that some tap reads. Taps `period` apart read the same positions, `shift`
 * outputs apart, so a later one adds only what it reads for its last `shift` outputs. */
static double share_read(axis along, int64_t outputs) {
    int64_t period = 1;
    while (period * along.dilation % along.stride)
        period++;
    int64_t shift = period * along.dilation / along.stride, read = 0;
    for (int64_t tap = 0; tap < along.taps; tap++) {
        int64_t first = tap * along.dilation - along.pad;
        int64_t begin = outputs_below(0, first, along.stride, outputs);
        int64_t end = outputs_below(along.input, first, along.stride, outputs);
        if (tap >= period && begin < outputs - shift)
            begin = outputs - shift;
        read += end > begin ? end - begin : 0;
    }
    return (double)read / (double)along.input;
}

static double least_bytes(const rl_problem *problem) {
    const rl_conv *conv = &problem->conv;
    tensor_table table = tensors(problem);
    const tensor_shape *shapes = table.rows;
    double x_share = share_read(deep(conv), conv->z) * share_read(vertical(conv), conv->p) *
                     share_read(horizontal(conv), conv->q);
    double addend = conv->epilogue.beta != 0 ? tensor_element_bytes(&shapes[TENSOR_C]) : 0;
    return tensor_element_bytes(&shapes[TENSOR_A]) * (conv->pass == RL_FPROP ? x_share : 1) +
           tensor_element_bytes(&shapes[TENSOR_B]) * (conv->pass == RL_WGRAD ? x_share : 1) + addend +
           tensor_element_bytes(&shapes[TENSOR_D]);
}

static rl_split *split(rl_problem *problem) {
    return &problem->conv.split;
}

/* ---- The reference: a direct loop nest, in which each tensor says how it moves with each loop ---- */

typedef enum {
    NO_LOOP,
    BY_N,
    BY_K,
    BY_C,
    BY_R,
    BY_S,
    BY_P,
    BY_Q,
    BY_H,
    BY_W,
    BY_T,
    BY_Z,
    BY_D,
    LOOP_KINDS
} loop;

typedef struct {
    place steps[LOOP_KINDS];
    tensor_access access; /* all but its tensor and steps */
} movement;

/* `loops` run over the outer dimension, the channels, the depth, the height and the width. */
static movement dense_movement(const rl_conv *conv, const loop loops[5], int64_t channels, int64_t depth,
                               int64_t height, int64_t width) {
    int64_t position = conv->layout == RL_NHWC ? channels : 1;
    movement moves = {0};
    moves.steps[loops[0]].offset = channels * depth * height * width;
    moves.steps[loops[1]].offset = conv->layout == RL_NHWC ? 1 : depth * height * width;
    moves.steps[loops[2]].offset = height * width * position;
    moves.steps[loops[3]].offset = width * position;
    moves.steps[loops[4]].offset = position;
    moves.access.group_stride = moves.steps[loops[1]].offset * (channels / conv->groups);
    return moves;
}

/* x at h = p stride + r dilation - pad. */
static movement sliding_x(const rl_conv *conv, movement x) {
    x.access.windowed = true;
    x.access.z = (window){1, conv->d, x.steps[BY_D].offset};
    x.access.y = (window){1, conv->h, x.steps[BY_H].offset};
    x.access.x = (window){1, conv->w, x.steps[BY_W].offset};
    x.access.origin = (place){.z = -conv->pad_d, .y = -conv->pad_h, .x = -conv->pad_w};
    x.steps[BY_Z].z = conv->stride_d;
    x.steps[BY_P].y = conv->stride_h;
    x.steps[BY_Q].x = conv->stride_w;
    x.steps[BY_T].z = conv->dilation_d;
    x.steps[BY_R].y = conv->dilation_h;
    x.steps[BY_S].x = conv->dilation_w;
    return x;
}

/* dy at p = (h + pad - r dilation) / stride. */
static movement sliding_y(const rl_conv *conv, movement y) {
    y.access.windowed = true;
    y.access.z = (window){conv->stride_d, conv->z, y.steps[BY_Z].offset};
    y.access.y = (window){conv->stride_h, conv->p, y.steps[BY_P].offset};
    y.access.x = (window){conv->stride_w, conv->q, y.steps[BY_Q].offset};
    y.access.origin = (place){.z = conv->pad_d, .y = conv->pad_h, .x = conv->pad_w};
    y.steps[BY_D].z = 1;
    y.steps[BY_H].y = 1;
    y.steps[BY_W].x = 1;
    y.steps[BY_T].z = -conv->dilation_d;
    y.steps[BY_R].y = -conv->dilation_h;
    y.steps[BY_S].x = -conv->dilation_w;
    return y;
}

/* By layout, pass and axis, innermost first. k runs in the order of memory, as it does in most kernels. */
static const loop loop_order[2][3][AXES][LOOPS] = {
    [RL_NHWC] = {[RL_FPROP] = {{BY_Q, BY_P, BY_Z, BY_N}, {BY_K}, {BY_C, BY_S, BY_R, BY_T}},
                 [RL_DGRAD] = {{BY_W, BY_H, BY_D, BY_N}, {BY_C}, {BY_K, BY_S, BY_R, BY_T}},
                 [RL_WGRAD] = {{BY_K}, {BY_C, BY_S, BY_R, BY_T}, {BY_Q, BY_P, BY_Z, BY_N}}},
    [RL_NCHW] = {[RL_FPROP] = {{BY_Q, BY_P, BY_Z, BY_N}, {BY_K}, {BY_S, BY_R, BY_T, BY_C}},
                 [RL_DGRAD] = {{BY_W, BY_H, BY_D, BY_N}, {BY_C}, {BY_S, BY_R, BY_T, BY_K}},
                 [RL_WGRAD] = {{BY_K}, {BY_S, BY_R, BY_T, BY_C}, {BY_Q, BY_P, BY_Z, BY_N}}},
};

/* Two dimensions do without the loops over the depth. */
static loop loop_at(const rl_conv *conv, int along, int index) {
    const loop *order = loop_order[conv->layout][conv->pass][along];
    for (int i = 0; i < LOOPS; i++)
        if ((order[i] < BY_T || has_depth(conv)) && index-- == 0)
            return order[i];
    return NO_LOOP;
}

static tensor_access access_of(const rl_conv *conv, int tensor, movement moves) {
    moves.access.tensor = tensor;
    for (int along = 0; along < AXES; along++)
        for (int i = 0; i < LOOPS; i++)
            moves.access.steps[along][i] = moves.steps[loop_at(conv, along, i)];
    return moves.access;
}

static loop_nest nest_of(const rl_conv *conv, axis_kind along) {
    static const char *const names[LOOP_KINDS] = {NULL, "n", "k", "c", "r", "s", "p",
                                                  "q",  "h", "w", "t", "z", "d"};
    int64_t k = conv->k / conv->groups, c = conv->c / conv->groups;
    int64_t sizes[LOOP_KINDS] = {1,       conv->n, k,       c,       conv->r, conv->s, conv->p,
                                 conv->q, conv->h, conv->w, conv->t, conv->z, conv->d};
    loop_nest nest;
    for (int i = 0; i < LOOPS; i++) {
        loop kind = loop_at(conv, along, i);
        nest.sizes[i] = sizes[kind];
        nest.names[i] = names[kind];
    }
    return nest;
}

static formula reference(const rl_problem *problem) {
    const rl_conv *conv = &problem->conv;
    movement x =
        dense_movement(conv, (loop[]){BY_N, BY_C, BY_D, BY_H, BY_W}, conv->c, conv->d, conv->h, conv->w);
    movement y =
        dense_movement(conv, (loop[]){BY_N, BY_K, BY_Z, BY_P, BY_Q}, conv->k, conv->z, conv->p, conv->q);
    movement filter = dense_movement(conv, (loop[]){BY_K, BY_C, BY_T, BY_R, BY_S}, conv->c / conv->groups,
                                     conv->t, conv->r, conv->s);
    filter.access.group_stride = filter.steps[BY_K].offset * (conv->k / conv->groups);
    movement by_channel = {0};
    by_channel.steps[conv->pass == RL_DGRAD ? BY_C : BY_K].offset = 1;
    by_channel.access.group_stride = (conv->pass == RL_DGRAD ? conv->c : conv->k) / conv->groups;

    movement a[] = {[RL_FPROP] = sliding_x(conv, x), [RL_DGRAD] = sliding_y(conv, y), [RL_WGRAD] = y};
    movement b[] = {[RL_FPROP] = filter, [RL_DGRAD] = filter, [RL_WGRAD] = sliding_x(conv, x)};
    movement d[] = {[RL_FPROP] = y, [RL_DGRAD] = x, [RL_WGRAD] = filter};
    product only = {
        .items = conv->groups,
        .grouped = true,
        .axes = {nest_of(conv, AXIS_ROW), nest_of(conv, AXIS_COLUMN), nest_of(conv, AXIS_SUM)},
        .a = access_of(conv, TENSOR_A, a[conv->pass]),
        .b = access_of(conv, TENSOR_B, b[conv->pass]),
        .c = access_of(conv, TENSOR_C, conv->epilogue.bias == RL_BIAS_VECTOR ? by_channel : d[conv->pass]),
        .d = access_of(conv, TENSOR_D, d[conv->pass]),
        .epilogue = conv->epilogue,
    };
    return (formula){1, {only}};
}

static rl_epilogue *epilogue(rl_problem *problem, int product_index) {
    (void)product_index;
    return &problem->conv.epilogue;
}

static void draw_window_key(case_drawing *draw, const char *vertical, const char *horizontal, int64_t least,
                            int64_t most) {
    double value = (double)draw_between(draw, least, most);
    draw_put(draw, vertical, value);
    draw_put(draw, horizontal, draw_one_in(draw, 3) ? (double)draw_between(draw, least, most) : value);
}

static void draw_channels(case_drawing *draw) {
    int64_t groups = draw_one_in(draw, 5) ? draw_between(draw, 2, 12) : 1;
    bool depthwise = groups > 1 && draw_one_in(draw, 2);
    if (depthwise)
        groups = draw_size(draw, draw->most->channels);
    draw_put(draw, "groups", (double)groups);
    draw_put(draw, "c", (double)(groups * (depthwise ? 1 : draw_size(draw, draw->most->channels / groups))));
    draw_put(draw, "k", (double)(groups * (depthwise ? 1 : draw_size(draw, draw->most->channels / groups))));
}

static void draw_depth(case_drawing *draw) {
    draw_put_between(draw, "d", 1, 6);
    draw_put_between(draw, "t", 1, 3);
    draw_put_between(draw, "pad_d", 0, 2);
    draw_put_between(draw, "stride_d", 1, draw_one_in(draw, 2) ? 3 : 1);
    draw_put_between(draw, "dilation_d", 1, draw_one_in(draw, 4) ? 2 : 1);
    if (draw_one_in(draw, 3))
        draw_put_between(draw, "pad_d_end", 0, 2);
}

static void draw_keys(case_drawing *draw) {
    draw_precision(draw);
    draw_put_between(draw, "pass", RL_FPROP, RL_WGRAD);
    draw_put_between(draw, "n", 1, draw->most->image / 5);
    draw_put_between(draw, "h", 1, draw->most->image);
    draw_put_between(draw, "w", 1, draw->most->image);
    draw_channels(draw);
    draw_window_key(draw, "r", "s", 1, draw_one_in(draw, 4) ? 7 : 3);
    draw_window_key(draw, "pad_h", "pad_w", 0, draw_one_in(draw, 3) ? 3 : 1);
    draw_window_key(draw, "stride_h", "stride_w", 1, draw_one_in(draw, 2) ? 3 : 1);
    draw_window_key(draw, "dilation_h", "dilation_w", 1, draw_one_in(draw, 4) ? 3 : 1);
    if (draw_one_in(draw, 6))
        draw_window_key(draw, "pad_h_end", "pad_w_end", 0, 3);
    if (draw_one_in(draw, 4))
        draw_depth(draw);
    draw_put(draw, "layout", draw_one_in(draw, 3) ? RL_NCHW : RL_NHWC);
    if (draw->problem->type == RL_F32 && draw_one_in(draw, 2))
        draw_put(draw, "filter_type", RL_F16);
    if (draw_one_in(draw, 2))
        draw_epilogue(draw, "alpha", "beta", "bias", "act");
    draw_split(draw);
}

const operation conv_operation = {
    .name = "conv",
    .keys = keys,
    .complete = complete,
    .tensors = tensors,
    .extent = extent,
    .flops = flops,
    .least_flops = least_flops,
    .least_bytes = least_bytes,
    .split = split,
    .reference = reference,
    .epilogue = epilogue,
    .mistake = conv_mistake,
    .draw = draw_keys,
};
