#include "import/cutlass_problem.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "import/conv_call.h"
#include "import/cutlass_kernel_name.h"
#include "import/gemm_call.h"
#include "number/format.h"
#include "util/memory.h"
#include "util/text.h"

static const struct {
    const char *names[10];
    double conv_default, gemm_default; /* the profiler's own */
} options[CUTLASS_OPTIONS] = {
    [CUTLASS_M] = {{"m", "problem_size::m"}, 0, 1024},
    [CUTLASS_N] = {{"n", "problem_size::n", "input_n"}, 1, 1024},
    [CUTLASS_K] = {{"k", "problem_size::k", "filter_k"}, 64, 1024},
    [CUTLASS_BATCH] = {{"batch_count"}, 1, 1},
    [CUTLASS_SLICES] = {{"split_k_slices"}, 0, 0},
    [CUTLASS_CHANNELS] = {{"c", "input_c"}, 64, 0},
    [CUTLASS_DEPTH] = {{"d", "input_d"}, 16, 0},
    [CUTLASS_H] = {{"h", "input_h"}, 16, 0},
    [CUTLASS_W] = {{"w", "input_w"}, 16, 0},
    [CUTLASS_T] = {{"t", "filter_t"}, 3, 0},
    [CUTLASS_R] = {{"r", "filter_r"}, 3, 0},
    [CUTLASS_S] = {{"s", "filter_s"}, 3, 0},
    [CUTLASS_GROUPS] = {{"g", "groups"}, 1, 0},
    [CUTLASS_PAD_D] = {{"pad_d"}, 1, 0},
    [CUTLASS_PAD_H] = {{"pad_h"}, 1, 0},
    [CUTLASS_PAD_W] = {{"pad_w"}, 1, 0},
    [CUTLASS_STRIDE_D] = {{"stride_d", "stride::d"}, 1, 0},
    [CUTLASS_STRIDE_H] = {{"stride_h", "stride::h"}, 1, 0},
    [CUTLASS_STRIDE_W] = {{"stride_w", "stride::w"}, 1, 0},
    [CUTLASS_DILATION_D] = {{"dilation_d", "dilation::d"}, 1, 0},
    [CUTLASS_DILATION_H] = {{"dilation_h", "dilation::h"}, 1, 0},
    [CUTLASS_DILATION_W] = {{"dilation_w", "dilation::w"}, 1, 0},
    [CUTLASS_Z] = {{"z", "output_z"}, 0, 0},
    [CUTLASS_P] = {{"p", "output_p"}, 0, 0},
    [CUTLASS_Q] = {{"q", "output_q"}, 0, 0},
    [CUTLASS_ALPHA] = {{"alpha", "epilogue::alpha"}, 1, 1},
    [CUTLASS_BETA] = {{"beta", "epilogue::beta"}, 0, 0},
    [CUTLASS_OPERATION] = {.names = {"operation", "function"}},
    [CUTLASS_GEMM_KIND] = {.names = {"gemm_kind"}},
    [CUTLASS_CONV_KIND] = {.names = {"conv_kind"}},
    [CUTLASS_SPLIT_MODE] = {.names = {"split_k_mode"}},
    [CUTLASS_A] = {.names = {"A", "Activation"}},
    [CUTLASS_B] = {.names = {"B", "Filter"}},
    [CUTLASS_C] = {.names = {"C", "Output"}},
    [CUTLASS_D] = {.names = {"D"}},
    [CUTLASS_ACCUMULATOR] = {.names = {"accum", "accumulator_type"}},
    [CUTLASS_CONV_MODE] = {.names = {"conv_mode"}},
    [CUTLASS_OP_CLASS] = {.names = {"op_class", "opcode_class"}},
    [CUTLASS_GROUP_SIZES] = {.names = {"num_groups", "problem_sizes", "problem_sizes_file"}},
    [CUTLASS_NARROW_FORMAT] = {.names = {"runtime_input_datatype_a", "runtime_input_datatype_b",
                                         "runtime_input_datatype::a", "runtime_input_datatype::b",
                                         "scale_vec_size_m", "scale_vec_size_n", "scale_vec_size_k"}},
    [CUTLASS_KERNELS] = {.names = {"kernels"}},
};

bool cutlass_option_is_harmless(const char *name) {
    static const char *const globs[] = {"cta_[mnk]",
                                        "cluster[-_]*",
                                        "threadblock-*",
                                        "stages",
                                        "warps_[mnk]",
                                        "warp-count::?",
                                        "inst_[mnk]",
                                        "instruction-shape::?",
                                        "m[ia][nx]_cc",
                                        "*compute-capability",
                                        "raster[-_]order",
                                        "swizzle[-_]size",
                                        "use[-_]pdl",
                                        "enable[-_]sm90[-_]mixed*",
                                        "iterator_algo*",
                                        "eq[-_]gemm[-_]provider",
                                        "profiling-*",
                                        "*-iterations",
                                        "verification-*",
                                        "initialization-*",
                                        "library-algo*",
                                        "providers",
                                        "device",
                                        "devices",
                                        "dist",
                                        "seed",
                                        "epsilon",
                                        "nonzero-floor",
                                        "save-workspace",
                                        "workspace-count",
                                        "llc-capacity",
                                        "sleep-duration",
                                        "sm-count",
                                        "use-cuda-graphs",
                                        "mode",
                                        "output",
                                        "junit-output",
                                        "append",
                                        "tags",
                                        "verbose",
                                        "report-not-run",
                                        "sort-results*",
                                        "print-kernel-before-running",
                                        "error-*",
                                        "ignore-kernels",
                                        "enable-best-kernel-for-fixed-shape"};
    for (size_t i = 0; i < COUNT_OF(globs); i++)
        if (fnmatch(globs[i], name, 0) == 0)
            return true;
    return false;
}

cutlass_option cutlass_option_named(const char *name) {
    char plain[64];
    TEXT_SET(plain, "%s", name);
    for (char *at = plain; (at = strchr(at, '-'));)
        *at = '_';
    for (cutlass_option option = 0; option < CUTLASS_OPTIONS; option++)
        for (size_t i = 0; i < COUNT_OF(options[option].names); i++)
            if (options[option].names[i] && strcmp(options[option].names[i], plain) == 0)
                return option;
    return CUTLASS_OPTIONS;
}

/* f16:column, either half of which may be missing or a star. */
typedef struct {
    cutlass_word type, layout;
} tensor_text;

typedef struct {
    call_counts *calls;
    const char *const *values;
    double numbers[CUTLASS_OPERATION];
    cutlass_kernel kernel;
    tensor_text a, b, d;
    bool is_3d;
    gemm_call call; /* its types and split serve convolutions too */
} profiler_problem;

static bool is_one_of(const char *word, const char *first, const char *second) {
    return strcasecmp(word, first) == 0 || strcasecmp(word, second) == 0;
}

static tensor_text split_tensor(const char *text) {
    tensor_text tensor = {"", ""};
    const char *colon = text ? strchrnul(text, ':') : NULL;
    if (colon && text[0] != '*' && !text_starts_with(text, "void"))
        TEXT_SET(tensor.type, "%.*s", (int)(colon - text), text);
    if (colon && *colon && colon[1] != '*')
        TEXT_SET(tensor.layout, "%s", colon + 1);
    return tensor;
}

static bool is_of_depth(cutlass_option option) {
    return option == CUTLASS_DEPTH || option == CUTLASS_T || option == CUTLASS_PAD_D ||
           option == CUTLASS_STRIDE_D || option == CUTLASS_DILATION_D || option == CUTLASS_Z;
}

static bool read_numbers(profiler_problem *problem, bool is_conv) {
    for (cutlass_option option = 0; option < CUTLASS_OPERATION; option++) {
        if (is_of_depth(option) && !problem->is_3d)
            continue;
        const char *text = problem->values[option];
        double *number = &problem->numbers[option];
        char *end = NULL;
        *number = text      ? strtod(text, &end)
                  : is_conv ? options[option].conv_default
                            : options[option].gemm_default;
        bool is_whole = *number >= 0 && *number <= KEY_LARGEST_SIZE && *number == (double)(int64_t)*number;
        if (text && (end == text || *end || (option < CUTLASS_ALPHA && !is_whole))) {
            calls_leave_out(problem->calls, "--%s=%s is no valid number", options[option].names[0], text);
            return false;
        }
        bool is_padding = is_conv && option >= CUTLASS_PAD_D && option <= CUTLASS_PAD_W;
        if (!text && (*number > 1 || is_padding))
            calls_assume(problem->calls, "--%s=%g, the profiler's default", options[option].names[0],
                         *number);
    }
    return true;
}

static bool read_type(profiler_problem *problem, const char *name, rl_type *type) {
    static const type_name known[] = {{"f16", RL_F16},
                                      {"bf16", RL_BF16},
                                      {"f32", RL_F32},
                                      {"tf32", RL_F32},
                                      {"e4m3", RL_E4M3},
                                      {"fe4m3", RL_E4M3},
                                      {"e5m2", RL_E5M2},
                                      {"fe5m2", RL_E5M2},
                                      {"s8", RL_I8},
                                      {"s32", RL_I32},
                                      {0}};
    if (!name || !name[0] || name[0] == '*')
        return true;
    if (strcasecmp(name, "tf32") == 0)
        problem->call.f32_mul = RL_TF32;
    return read_tensor_type(problem->calls, known, name, type);
}

static const char *either(const char *first, const char *second) {
    return first && first[0] && first[0] != '*' ? first : second;
}

/* Options come before the kernel's name, except that --C is not the result's type where the name has a D. */
static bool read_types(profiler_problem *problem) {
    gemm_call *call = &problem->call;
    const cutlass_kernel *kernel = &problem->kernel;
    const char *operand =
        either(problem->a.type, either(kernel->b[0] ? kernel->a : "", either(problem->b.type, kernel->a)));
    const char *result =
        problem->values[CUTLASS_D] ? either(problem->d.type, kernel->d) : either(kernel->d, problem->d.type);
    const char *accumulator = either(problem->values[CUTLASS_ACCUMULATOR], kernel->accumulator);
    if (!read_type(problem, either(operand, "f16"), &call->a.type))
        return false;
    if (!operand[0])
        calls_assume(problem->calls, "operands of type f16");
    call->b.type = call->d.type = call->a.type;
    if (!result[0])
        calls_assume(problem->calls, "the result has the operands' type");
    if (!accumulator[0])
        calls_assume(problem->calls, "accumulation in f32");
    if (kernel->rounded_to[0])
        call->f32_mul = format_named(kernel->rounded_to)->type;
    if (call->a.type == RL_F32 && call->f32_mul == RL_F32 && !problem->values[CUTLASS_KERNELS] &&
        strcasecmp(either(problem->values[CUTLASS_OP_CLASS], ""), "tensorop") == 0) {
        calls_assume(problem->calls, "mul=tf32 for f32 on tensor cores");
        call->f32_mul = RL_TF32;
    }
    return read_type(problem, either(problem->b.type, kernel->b), &call->b.type) &&
           read_type(problem, result, &call->d.type) && read_type(problem, accumulator, &call->acc);
}

static bool read_split(profiler_problem *problem) {
    const char *mode = problem->values[CUTLASS_SPLIT_MODE];
    rl_split *split = &problem->call.split;
    split->count = (int64_t)problem->numbers[CUTLASS_SLICES];
    if (split->count > 1)
        split->mode = mode && strcasecmp(mode, "parallel") == 0 ? RL_SPLIT_PARALLEL : RL_SPLIT_SERIAL;
    if (!mode || is_one_of(mode, "serial", "parallel"))
        return true;
    calls_leave_out(problem->calls, "--split_k_mode=%s", mode);
    return false;
}

static bool read_order(call_counts *calls, const char *name, const char *layout, bool fallback,
                       call_matrix *matrix) {
    matrix->column_major =
        layout[0] ? is_one_of(layout, "column", "col") || strcmp(layout, "n") == 0 : fallback;
    if (!layout[0])
        calls_assume(calls, "%s is %s-major", name, fallback ? "column" : "row");
    else if (!matrix->column_major && !is_one_of(layout, "row", "t")) {
        calls_leave_out(calls, "matrices in layout %s", layout);
        return false;
    }
    return true;
}

static void add_profiler_gemm(profiler_problem *problem) {
    gemm_call *call = &problem->call;
    const cutlass_kernel *kernel = &problem->kernel;
    if (!read_types(problem) ||
        !read_order(problem->calls, "A", either(problem->a.layout, kernel->a_order), false, &call->a) ||
        !read_order(problem->calls, "B", either(problem->b.layout, kernel->b_order), true, &call->b) ||
        !read_order(problem->calls, "the result", either(problem->d.layout, kernel->d_order), true, &call->d))
        return;
    call->m = (int64_t)problem->numbers[CUTLASS_M];
    call->n = (int64_t)problem->numbers[CUTLASS_N];
    call->k = (int64_t)problem->numbers[CUTLASS_K];
    call->batch = (int64_t)problem->numbers[CUTLASS_BATCH];
    if (strstr(either(problem->values[CUTLASS_KERNELS], ""), "fastaccum") &&
        format_of(call->a.type).bits == 8)
        call->acc = RL_FAST;
    call->epilogue.alpha = (float)problem->numbers[CUTLASS_ALPHA];
    call->epilogue.beta = (float)problem->numbers[CUTLASS_BETA];
    add_gemm_call(problem->calls, *call);
}

/* Each option of the height lies between those of the depth, -1, and of the width, 1. */
static conv_axis read_axis(const profiler_problem *problem, int axis) {
    const double *numbers = problem->numbers;
    return (conv_axis){.input = (int64_t)numbers[CUTLASS_H + axis],
                       .taps = (int64_t)numbers[CUTLASS_R + axis],
                       .pad = (int64_t)numbers[CUTLASS_PAD_H + axis],
                       .stride = (int64_t)numbers[CUTLASS_STRIDE_H + axis],
                       .dilation = (int64_t)numbers[CUTLASS_DILATION_H + axis],
                       .outputs = (int64_t)numbers[CUTLASS_P + axis]};
}

/* The options name the tensors of the forward pass. A gradient reads the output, and writes one of the
 * others. */
static void add_pass(profiler_problem problem, rl_pass pass) {
    tensor_text activation = problem.a, filter = problem.b, output = problem.d;
    if (pass != RL_FPROP) {
        problem.a = output;
        problem.b = pass == RL_DGRAD ? filter : activation;
        problem.d = pass == RL_DGRAD ? activation : filter;
        if (!problem.a.type[0] && !problem.b.type[0] && !problem.kernel.a[0])
            problem.a = problem.d;
    }
    if (!read_types(&problem))
        return;
    const gemm_call *types = &problem.call;
    if (pass != RL_FPROP && types->a.type != types->b.type) {
        calls_leave_out(problem.calls, "gradients whose inputs, --Output among them, are of different types");
        return;
    }
    const double *numbers = problem.numbers;
    add_conv_call(problem.calls, &(conv_call){.pass = pass,
                                              .n = (int64_t)numbers[CUTLASS_N],
                                              .c = (int64_t)numbers[CUTLASS_CHANNELS],
                                              .k = (int64_t)numbers[CUTLASS_K],
                                              .groups = (int64_t)numbers[CUTLASS_GROUPS],
                                              .depth = read_axis(&problem, -1),
                                              .height = read_axis(&problem, 0),
                                              .width = read_axis(&problem, 1),
                                              .channels_last = !is_one_of(activation.layout, "nchw", "ncdhw"),
                                              .type = types->a.type,
                                              .filter_type = types->b.type,
                                              .out = types->d.type,
                                              .acc = types->acc,
                                              .f32_mul = types->f32_mul,
                                              .epilogue = {.alpha = (float)numbers[CUTLASS_ALPHA],
                                                           .beta = (float)numbers[CUTLASS_BETA]},
                                              .split = types->split});
}

static void add_profiler_conv(const profiler_problem *problem) {
    static const char *const passes[] = {[RL_FPROP] = "fprop", [RL_DGRAD] = "dgrad", [RL_WGRAD] = "wgrad"};
    const char *layout = problem->a.layout,
               *kind = either(problem->values[CUTLASS_CONV_KIND], problem->kernel.pass);
    if (layout[0] && !is_one_of(layout, "nhwc", "nchw") && !is_one_of(layout, "ndhwc", "ncdhw")) {
        calls_leave_out(problem->calls, "tensors in layout %s", layout);
        return;
    }
    if (kind[0] && strcasecmp(kind, "fprop") != 0 && !is_one_of(kind, "dgrad", "wgrad")) {
        calls_leave_out(problem->calls, "--conv_kind=%s", kind);
        return;
    }
    if (!kind[0])
        calls_assume(problem->calls, "all three passes, as the profiler runs without --conv_kind");
    if (strcasecmp(either(problem->values[CUTLASS_CONV_MODE], "cross"), "cross") != 0)
        calls_assume(problem->calls, "cross-correlation, which does the same work with the filter flipped");
    for (size_t pass = 0; pass < COUNT_OF(passes); pass++)
        if (!kind[0] || strcasecmp(kind, passes[pass]) == 0)
            add_pass(*problem, (rl_pass)pass);
}

static bool implies_convolution(const profiler_problem *problem) {
    for (cutlass_option option = CUTLASS_CHANNELS; option <= CUTLASS_Q; option++)
        if (problem->values[option])
            return true;
    return problem->values[CUTLASS_CONV_KIND] || problem->kernel.pass[0];
}

static bool implies_depth(const profiler_problem *problem) {
    for (cutlass_option option = 0; option < CUTLASS_OPERATION; option++)
        if (is_of_depth(option) && problem->values[option])
            return true;
    const char *kernels = either(problem->values[CUTLASS_KERNELS], "");
    return strstr(kernels, "3d") || strstr(kernels, "ndhwc");
}

static const char *unsupported_kind(const profiler_problem *problem) {
    const char *const *values = problem->values;
    const char *op_class = either(values[CUTLASS_OP_CLASS], "");
    if (problem->kernel.unsupported)
        return problem->kernel.unsupported;
    if (strcasestr(op_class, "sp"))
        return "sparse";
    /* The profiler's CSV says "invalid" for a kernel that needs no such type. */
    if (text_starts_with(op_class, "b") ||
        strcasecmp(either(values[CUTLASS_NARROW_FORMAT], "invalid"), "invalid") != 0)
        return "block-scaled or run-time typed";
    if (values[CUTLASS_OPERATION])
        return NULL; /* which ignores the options of other operations */
    return values[CUTLASS_GROUP_SIZES] ? "grouped" : NULL;
}

/* A sweep asks for the same name at every point. */
static cutlass_kernel kernel_named(const char *pattern) {
    static char last_pattern[256];
    static cutlass_kernel last;
    if (strcmp(pattern, last_pattern) != 0) {
        TEXT_SET(last_pattern, "%s", pattern);
        last = cutlass_kernel_named(pattern);
    }
    return last;
}

void add_cutlass_problem(call_counts *calls, const char *const values[CUTLASS_OPTIONS]) {
    const char *name = values[CUTLASS_OPERATION], *kind = values[CUTLASS_GEMM_KIND];
    if (name && strcasecmp(name, "gemm") != 0 && !is_one_of(name, "conv2d", "conv3d")) {
        calls_leave_out(calls, "--operation=%s", name);
        return;
    }
    if (kind && !is_one_of(kind, "gemm", "universal")) {
        calls_leave_out(calls, "--gemm_kind=%s", kind);
        return;
    }
    profiler_problem problem = {.calls = calls, .values = values, .call = {GEMM_CALL_DEFAULTS}};
    problem.kernel = kernel_named(values[CUTLASS_KERNELS] ? values[CUTLASS_KERNELS] : "");
    const char *unsupported = unsupported_kind(&problem);
    if (unsupported) {
        calls_leave_out(calls, "%s kernels", unsupported);
        return;
    }
    problem.a = split_tensor(values[CUTLASS_A]);
    problem.b = split_tensor(values[CUTLASS_B]);
    problem.d = split_tensor(values[CUTLASS_D] ? values[CUTLASS_D] : values[CUTLASS_C]);
    if (!problem.d.layout[0])
        TEXT_SET(problem.d.layout, "%s", split_tensor(values[CUTLASS_C]).layout);
    problem.is_3d = name ? strcasecmp(name, "conv3d") == 0 : implies_depth(&problem);
    bool is_conv = problem.is_3d || (name ? strcasecmp(name, "conv2d") == 0 : implies_convolution(&problem));
    if (!read_numbers(&problem, is_conv) || !read_split(&problem))
        return;
    if (is_conv)
        add_profiler_conv(&problem);
    else
        add_profiler_gemm(&problem);
}
