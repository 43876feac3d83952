/* CUDNN_LOGLEVEL_DBG=3: an "I!" line that names the function, then "i!" lines for the arguments and their
 * fields. The graph API's cudnnBackendExecute prints its whole plan, with the same names for the tensors. */
#include "import/cudnn_log.h"

#include <stdlib.h>
#include <string.h>

#include "import/conv_call.h"
#include "import/gemm_call.h"
#include "import/number_list.h"
#include "util/memory.h"
#include "util/text.h"

typedef enum { X, FILTER, Y, CONVOLUTION, ACTIVATION, OTHER, SECTIONS } section;

typedef struct {
    char type[32], mode[48];
    number_list sizes, strides;
    bool is_virtual, says_nhwc, says_vectorised;
} descriptor;

typedef struct {
    char function[64];  /* without "cudnn"; empty while no call is wanted */
    char operation[80]; /* of a graph: its convolution, or else its first operation */
    size_t line, operations, convolutions;
    bool in_other_operation, allows_tf32, has_default_math, allows_f16;
    section current;
    descriptor descriptors[SECTIONS];
    number_list pads, dilations;
    float alpha, beta;
} logged_call;

typedef struct {
    call_counts *calls;
    logged_call call;
    logged_call last_direct; /* the last convolution outside the graph API, until a graph has run */
    bool knows_tf32;
} log_reader;

static bool is_graph(const logged_call *logged) {
    return strcmp(logged->function, "BackendExecute") == 0;
}

static bool read_pass(const logged_call *logged, rl_pass *pass) {
    static const struct {
        const char *name;
        rl_pass pass;
    } passes[] = {{"ConvolutionForward", RL_FPROP},         {"ConvolutionBiasActivationForward", RL_FPROP},
                  {"ConvolutionBackwardData", RL_DGRAD},    {"ConvolutionBackwardFilter", RL_WGRAD},
                  {"CONVOLUTION_FORWARD", RL_FPROP},        {"CONVOLUTION_BACKWARD_DATA", RL_DGRAD},
                  {"CONVOLUTION_BACKWARD_FILTER", RL_WGRAD}};
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        *pass = passes[i].pass;
        if (strcmp(passes[i].name, is_graph(logged) ? logged->operation : logged->function) == 0)
            return true;
    }
    return false;
}

static bool read_type(call_counts *calls, const descriptor *tensor, rl_type *type) {
    static const type_name known[] = {
        {"CUDNN_DATA_HALF", RL_F16}, {"CUDNN_DATA_BFLOAT16", RL_BF16}, {"CUDNN_DATA_FLOAT", RL_F32}, {0}};
    return read_tensor_type(calls, known, tensor->type, type);
}

/* A tensor that a fused graph never stores has no type of its own in memory. */
static bool read_types(call_counts *calls, const logged_call *logged, conv_call *call) {
    static const section roles[][3] = {
        [RL_FPROP] = {X, FILTER, Y}, [RL_DGRAD] = {Y, FILTER, X}, [RL_WGRAD] = {Y, X, FILTER}};
    const descriptor *first = &logged->descriptors[roles[call->pass][0]],
                     *second = &logged->descriptors[roles[call->pass][1]],
                     *result = &logged->descriptors[roles[call->pass][2]];
    if (!read_type(calls, first, &call->type) || !read_type(calls, second, &call->filter_type) ||
        !read_type(calls, result->is_virtual ? first : result, &call->out) ||
        !read_type(calls, &logged->descriptors[CONVOLUTION], &call->acc))
        return false;
    call->f32_mul = logged->allows_f16 ? RL_F16 : logged->allows_tf32 ? RL_TF32 : RL_F32;
    if (call->type == RL_F32 && logged->allows_tf32 && logged->has_default_math)
        calls_assume(calls, "mul=tf32, which CUDNN_DEFAULT_MATH allows from Ampere on");
    if (call->pass != RL_WGRAD || call->type == call->filter_type)
        return true;
    calls_leave_out(calls, "x and dy are of different types");
    return false;
}

/* A tensor with one channel or one pixel is packed both ways. */
static bool is_packed(const descriptor *tensor, bool channels_last) {
    int rank = tensor->sizes.count;
    if (tensor->strides.count != rank)
        return tensor->says_nhwc == channels_last || tensor->sizes.at[1] == 1 ||
               (tensor->sizes.at[2] == 1 && tensor->sizes.at[rank - 1] == 1 &&
                (rank < 5 || tensor->sizes.at[3] == 1));
    double stride = 1;
    for (int i = rank; i-- > 0;) {
        int axis = !channels_last || i == 0 ? i : i == rank - 1 ? 1 : i + 1;
        if (tensor->sizes.at[axis] > 1 && (double)tensor->strides.at[axis] != stride)
            return false;
        stride *= (double)tensor->sizes.at[axis];
    }
    return true;
}

static bool read_channels_last(call_counts *calls, const descriptor *tensors) {
    bool fits[2] = {true, true};
    for (int last = 0; last < 2; last++)
        for (section i = X; i <= Y; i++)
            fits[last] &= is_packed(&tensors[i], last);
    if (fits[0] != fits[1])
        return fits[1];
    if (fits[0])
        return tensors[FILTER].says_nhwc;
    calls_assume(calls, "dense tensors in x's layout, where the call has gaps or mixes layouts");
    return tensors[X].strides.at[1] == 1;
}

static conv_axis read_axis(const logged_call *logged, int axis) {
    const descriptor *tensors = logged->descriptors;
    if (axis < 0)
        return (conv_axis){.input = 1, .taps = 1, .stride = 1, .dilation = 1};
    return (conv_axis){.input = tensors[X].sizes.at[2 + axis],
                       .taps = tensors[FILTER].sizes.at[2 + axis],
                       .pad = logged->pads.at[axis],
                       .stride = tensors[CONVOLUTION].strides.at[axis],
                       .dilation = logged->dilations.at[axis],
                       .outputs = tensors[Y].sizes.at[2 + axis]};
}

static void read_epilogue(call_counts *calls, const logged_call *logged, rl_epilogue *epilogue) {
    const char *activation = logged->descriptors[ACTIVATION].mode;
    *epilogue = (rl_epilogue){.alpha = logged->alpha, .beta = logged->beta};
    if (logged->operations > 1)
        calls_assume(calls, "the convolution alone, without the operations that its graph fuses with it");
    if (!strstr(logged->function, "BiasActivation"))
        return;
    if (strcmp(activation, "CUDNN_ACTIVATION_RELU") == 0)
        epilogue->act = RL_ACT_RELU;
    else if (strcmp(activation, "CUDNN_ACTIVATION_IDENTITY") != 0)
        calls_assume(calls, "no activation for %s", activation);
    if (epilogue->beta != 0) {
        calls_assume(calls, "C alone where the call adds both C and a bias");
        return;
    }
    epilogue->beta = 1;
    epilogue->bias = RL_BIAS_VECTOR;
}

/* Why the record gives no case, or NULL. */
static const char *fault_of(const logged_call *logged) {
    const descriptor *tensors = logged->descriptors;
    int rank = tensors[X].sizes.count;
    if (rank < 3 || tensors[FILTER].sizes.count != rank || tensors[Y].sizes.count != rank ||
        logged->pads.count != rank - 2 || logged->dilations.count != rank - 2 ||
        tensors[CONVOLUTION].strides.count != rank - 2)
        return "incomplete records of convolutions";
    if (rank > 5)
        return "convolutions of more than three dimensions";
    if (logged->convolutions > 1)
        return "graphs of several convolutions";
    if (tensors[FILTER].says_vectorised)
        return "tensors in layout NCHW_VECT_C";
    int64_t group_channels = tensors[FILTER].sizes.at[1];
    if (group_channels < 1 || tensors[X].sizes.at[1] % group_channels ||
        tensors[Y].sizes.at[1] != tensors[FILTER].sizes.at[0])
        return "convolutions whose sizes do not match";
    return NULL;
}

static void add_convolution(call_counts *calls, const logged_call *logged, rl_pass pass) {
    const descriptor *tensors = logged->descriptors;
    const char *fault = fault_of(logged);
    if (fault) {
        calls_leave_out(calls, "%s", fault);
        return;
    }
    int rank = tensors[X].sizes.count;
    conv_call call = {.pass = pass,
                      .n = tensors[X].sizes.at[0],
                      .c = tensors[X].sizes.at[1],
                      .k = tensors[FILTER].sizes.at[0],
                      .groups = tensors[X].sizes.at[1] / tensors[FILTER].sizes.at[1],
                      .depth = read_axis(logged, rank - 5),
                      .height = read_axis(logged, rank - 4),
                      .width = read_axis(logged, rank - 3)};
    if (!read_types(calls, logged, &call))
        return;
    call.channels_last = read_channels_last(calls, tensors);
    read_epilogue(calls, logged, &call.epilogue);
    if (strcmp(tensors[CONVOLUTION].mode, "CUDNN_CONVOLUTION") == 0)
        calls_assume(calls, "cross-correlation, which does the same work with the filter flipped");
    add_conv_call(calls, &call);
}

/* cuDNN may serve a direct call through a graph of its own, and log both. */
static bool repeats_direct_call(const logged_call *graph, rl_pass pass, const logged_call *direct) {
    rl_pass direct_pass;
    bool repeats = read_pass(direct, &direct_pass) && direct_pass == pass;
    for (section i = X; i <= Y; i++)
        repeats &= memcmp(graph->descriptors[i].sizes.at, direct->descriptors[i].sizes.at,
                          sizeof graph->descriptors[i].sizes.at) == 0;
    return repeats;
}

static void finish_call(log_reader *reader) {
    logged_call *logged = &reader->call;
    rl_pass pass;
    if (!logged->function[0])
        return;
    reader->calls->line = logged->line;
    if (!read_pass(logged, &pass))
        calls_leave_out(reader->calls, "cudnn%s%s%s", logged->function, logged->operation[0] ? " of " : "",
                        logged->operation);
    else if (!is_graph(logged) || !repeats_direct_call(logged, pass, &reader->last_direct))
        add_convolution(reader->calls, logged, pass);
    reader->last_direct = is_graph(logged) ? (logged_call){0} : *logged;
    logged->function[0] = '\0';
}

/* Descriptors, plans and queries are no work that a user would miss. */
static bool is_housekeeping(const char *function) {
    static const char *const starts[] = {"Create", "Destroy", "Set",   "Get",  "Find",  "Query",
                                         "Derive", "Init",    "Graph", "Make", "Build", "Restore"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(function, starts[i]))
            return true;
    return strstr(function, "Version") ||
           (text_starts_with(function, "Backend") && strcmp(function, "BackendExecute") != 0);
}

static const char *record_start(const char *line) {
    const char *start = strstr(line, "I! CuDNN (");
    return start ? start : strstr(line, "I! cuDNN (");
}

static void start_call(log_reader *reader, const char *start, size_t line) {
    static const char before_name[] = " function cudnn";
    const char *name = strstr(start, before_name), *version = strstr(start, "(v");
    logged_call *logged = &reader->call;
    *logged = (logged_call){.line = line, .current = OTHER, .alpha = 1};
    reader->knows_tf32 = version && strtol(version + 2, NULL, 10) >= 8000;
    name = name ? name + strlen(before_name) : "";
    TEXT_SET(logged->function, "%.*s", (int)strcspn(name, "("), name);
    if (is_housekeeping(logged->function))
        logged->function[0] = '\0';
}

static void start_operation(logged_call *logged, const char *kind) {
    const char *end = strstr(kind, "_DESCRIPTOR");
    bool is_convolution = text_starts_with(kind, "CONVOLUTION_");
    if (is_convolution || !logged->operations)
        TEXT_SET(logged->operation, "%.*s", end ? (int)(end - kind) : 0, kind);
    logged->operations++;
    logged->convolutions += is_convolution;
    logged->in_other_operation = !is_convolution;
}

static section section_named(const char *name) {
    static const char *const names[][2] = {[X] = {"xDesc", "dxDesc"},
                                           [FILTER] = {"wDesc", "dwDesc"},
                                           [Y] = {"yDesc", "dyDesc"},
                                           [CONVOLUTION] = {"convDesc", "convDesc"},
                                           [ACTIVATION] = {"activationDesc", "activationDesc"}};
    section found = X;
    while (found < OTHER && strcmp(name, names[found][0]) != 0 && strcmp(name, names[found][1]) != 0)
        found++;
    return found;
}

static void read_field(log_reader *reader, const char *name, const char *value) {
    logged_call *logged = &reader->call;
    descriptor *into = &logged->descriptors[logged->current];
    int word = (int)strcspn(value, " ;");
    if (strcmp(name, "dataType") == 0 || strcmp(name, "type") == 0 || strcmp(name, "computeType") == 0) {
        TEXT_SET(into->type, "%.*s", word, value);
    } else if (strcmp(name, "mode") == 0) {
        TEXT_SET(into->mode, "%.*s", word, value);
    } else if (strcmp(name, "dimA") == 0) {
        into->sizes = numbers_in(value);
    } else if (strcmp(name, "strideA") == 0) {
        into->strides = numbers_in(value);
    } else if (strcmp(name, "isVirtual") == 0) {
        into->is_virtual = value[0] == 't';
    } else if (strcmp(name, "format") == 0) {
        into->says_nhwc = strstr(value, "NHWC");
        into->says_vectorised = strstr(value, "VECT");
    } else if (strcmp(name, "padA") == 0 || strcmp(name, "lowerPadA") == 0) {
        logged->pads = numbers_in(value);
    } else if (strcmp(name, "dilationA") == 0) {
        logged->dilations = numbers_in(value);
    } else if (strcmp(name, "mathType") == 0) {
        logged->allows_tf32 = reader->knows_tf32 && !strstr(value, "FMA");
        logged->allows_f16 = strstr(value, "ALLOW_CONVERSION");
        logged->has_default_math = strstr(value, "DEFAULT");
    } else if (strcmp(name, "alpha") == 0 || strcmp(name, "alpha1") == 0) {
        logged->alpha = strtof(value, NULL);
    } else if (strcmp(name, "beta") == 0 || strcmp(name, "alpha2") == 0) {
        logged->beta = strtof(value, NULL);
    }
}

/* Goes by names, since pasted logs lose their indentation. */
static void add_detail(log_reader *reader, const char *detail) {
    static const char operation_type[] = "type=CUDNN_BACKEND_OPERATION_", before_value[] = "val=";
    logged_call *logged = &reader->call;
    const char *operation_kind = strstr(detail, operation_type), *value = strstr(detail, before_value);
    char name[48];
    detail += strspn(detail, " \t");
    TEXT_SET(name, "%.*s", (int)strcspn(detail, ":"), detail);
    if (strcmp(name, "status") == 0)
        logged->function[0] = '\0'; /* the record of a call's return */
    else if (operation_kind)
        start_operation(logged, operation_kind + strlen(operation_type));
    else if (value && strcmp(name, "CUDNN_NUMERICAL_NOTE_TENSOR_CORE") == 0)
        logged->allows_tf32 = strstr(value, "true");
    else if (value && !logged->in_other_operation)
        read_field(reader, name, value + strlen(before_value));
    else if (!value)
        logged->current = section_named(name);
}

static bool recognises(const char *line) {
    return record_start(line);
}

static bool read_log(text_source *source, char *line, call_counts *calls, failure *why) {
    (void)why;
    log_reader reader = {.calls = calls};
    for (const char *at; line; line = import_line(source, &cudnn_log_format, calls)) {
        if ((at = record_start(line))) {
            finish_call(&reader);
            start_call(&reader, at, source_line_number(source));
        } else if (strstr(line, "! cuBLAS (")) {
            finish_call(&reader); /* whose details look alike */
        } else if (reader.call.function[0] && (at = strstr(line, "i!"))) {
            add_detail(&reader, at + 2);
        }
    }
    finish_call(&reader);
    return true;
}

const line_format cudnn_log_format = {"a cuDNN log", recognises, read_log};
