#include "code/call_cudnn.h"

#include "baselines/cudnn/choice.h"
#include "baselines/name_text.h"
#include "baselines/table.h"
#include "code/operands.h"
#include "util/text.h"

extern const char cudnn_call_c_in[];

static const struct {
    int key;
    const char *name;
} cudnn_type_names[] = {{RL_F16, "HALF"},
                        {RL_BF16, "BFLOAT16"},
                        {RL_F32, "FLOAT"},
                        {RL_I8, "INT8"},
                        {RL_I32, "INT32"}},
  cudnn_activation_names[] = {
      {RL_ACT_RELU, "RELU_FWD"}, {RL_ACT_GELU, "GELU_APPROX_TANH_FWD"}, {RL_ACT_SILU, "SWISH_FWD"}};

static const struct {
    const char *descriptor, *address;
} bound[ID_FIRST_VIRTUAL] = {
    [ID_A] = {"a", "A.data"},
    [ID_B] = {"b", "B.data"},
    [ID_D] = {"d", "D.data"},
    [ID_C] = {"c", "C.data"},
    [ID_ALPHA] = {"alpha", "&alpha"},
    [ID_BETA] = {"beta", "&beta"},
    [ID_A_SCALE] = {"a_scale", "A_scale.data"},
    [ID_B_SCALE] = {"b_scale", "B_scale.data"},
    [ID_OFFSETS] = {"starts", "offsets_on_device()"},
};

static void declare(variables *all, const char *name, int id, const graph_tensor *shape, rl_type type) {
    variable_list(all, "LIST", shape->sizes, shape->rank);
    variable_append(all, "DESCRIPTORS", "    descriptor %s = describe(%d, %s, CUDNN_DATA_%s, AT(%s)", name,
                    id,
                    id >= ID_FIRST_VIRTUAL            ? "VIRTUAL"
                    : id == ID_ALPHA || id == ID_BETA ? "BY_VALUE"
                                                      : "IN_MEMORY",
                    ROW_OF(cudnn_type_names, type).name, variable_text(all, "LIST"));
    variable_list(all, "LIST", shape->strides, shape->rank);
    variable_append(all, "DESCRIPTORS", ", AT(%s));\n", variable_text(all, "LIST"));
}

static void bind_tensors(variables *all, const graph_spec *spec) {
    variable_set(all, "HOST_VALUES", "%s", "");
    for (int id = ID_A; id < ID_FIRST_VIRTUAL; id++) {
        if (spec->tensors[id].rank == 0)
            continue;
        declare(all, bound[id].descriptor, id, &spec->tensors[id], spec->tensors[id].type);
        variable_append(all, "IDS", "%s%d", id == ID_A ? "" : ", ", id);
        variable_append(all, "ADDRESSES", "%s%s", id == ID_A ? "" : ", ", bound[id].address);
        if (id == ID_ALPHA || id == ID_BETA)
            variable_append(all, "HOST_VALUES", "    static float %s = %s;\n", bound[id].descriptor,
                            float_literal(id == ID_ALPHA ? spec->alpha : spec->beta));
    }
}

/* The virtual tensors are v0, v1 and so on. */
static void name_of(int id, char name[16]) {
    if (id >= ID_FIRST_VIRTUAL)
        text_set(name, 16, "v%d", id - ID_FIRST_VIRTUAL);
    else
        text_set(name, 16, "%s", id ? bound[id].descriptor : "NULL");
}

static void add_nodes(variables *all, const graph_spec *spec) {
    static const char *const modes[] = {
        [NODE_MULTIPLY] = "MUL", [NODE_ADD] = "ADD", [NODE_IDENTITY] = "IDENTITY"};
    graph_node nodes[MOST_GRAPH_NODES];
    const int count = spec_nodes(spec, nodes);
    variable_set(all, "POINTWISE", "%s", "");
    for (const graph_node *node = nodes; node < nodes + count; node++) {
        char first[16], second[16], result[16];
        name_of(node->first, first);
        name_of(node->second, second);
        name_of(node->result, result);
        if (node->result >= ID_FIRST_VIRTUAL)
            declare(all, result, node->result, &node->shape, node->shape.type);
        if (node->kind == NODE_PRODUCT)
            variable_set(all, "PRODUCT_RESULT", "%s", result);
        else
            variable_append(all, "POINTWISE", "    add_pointwise(CUDNN_POINTWISE_%s, %s, %s, %s);\n",
                            node->kind == NODE_ACTIVATE ? ROW_OF(cudnn_activation_names, spec->act).name
                                                        : modes[node->kind],
                            first, second, result);
    }
}

static void describe_product(variables *all, const graph_spec *spec) {
    static const struct {
        const char *convolution, *prefix, *a, *b, *d;
    } operations[] = {
        [GRAPH_FPROP] = {"FORWARD", "CONVOLUTION_FORWARD", "X", "W", "Y"},
        [GRAPH_DGRAD] = {"BACKWARD_DATA", "CONVOLUTION_BWD_DATA", "DY", "W", "DX"},
        [GRAPH_WGRAD] = {"BACKWARD_FILTER", "CONVOLUTION_BWD_FILTER", "DY", "X", "DW"},
        [GRAPH_MATMUL] = {"", "MATMUL", "ADESC", "BDESC", "CDESC"},
        [GRAPH_EXPERTS] = {"", "MOE_GROUPED_MATMUL", "TOKEN_DESC", "WEIGHT_DESC", "OUTPUT_DESC"},
    };
    const int rank = spec->tensors[ID_D].rank;
    variable_set(all, "CONVOLUTION", "%s", operations[spec->operation].convolution);
    variable_set(all, "PREFIX", "OPERATION_%s", operations[spec->operation].prefix);
    variable_set(all, "A_ROLE", "%s", operations[spec->operation].a);
    variable_set(all, "B_ROLE", "%s", operations[spec->operation].b);
    variable_set(all, "D_ROLE", "%s", operations[spec->operation].d);
    variable_set(all, "SUM_TYPE", "CUDNN_DATA_%s", ROW_OF(cudnn_type_names, spec->acc).name);
    variable_set(all, "RANK", "%d", rank);
    variable_set(all, "AXES", "%d", rank - 2);
    variable_list(all, "PADS_BEFORE", spec->pads_before, rank - 2);
    variable_list(all, "PADS_AFTER", spec->pads_after, rank - 2);
    variable_list(all, "WINDOW_STRIDES", spec->strides, rank - 2);
    variable_list(all, "WINDOW_DILATIONS", spec->dilations, rank - 2);
    variable_set(all, "OWN_ALPHA", "%s", float_literal(spec->fused ? 1 : spec->alpha));
    variable_set(all, "OWN_BETA", "%s", float_literal(spec->fused ? 0 : spec->beta));
    variable_flag(all, "FUSED", spec->fused);
}

/* The name has the knobs' values, and the notes their types too: "knobs 2=1 13=0". */
static bool set_knobs(variables *all, const engine_config *config, const char *notes) {
    const char *text = strstr(notes, "; knobs");
    text = text ? text + strlen("; knobs") : "";
    for (int i = 0; i < config->knob_count; i++) {
        int32_t type = 0, value = 0;
        if (!read_number(&text, &type) || !skip_word(&text, "=") || !read_number(&text, &value) ||
            value != config->values[i])
            return false;
        variable_append(all, "KNOBS", "%s{%d, %d}", i ? ", " : "", type, value);
    }
    variable_set(all, "KNOB_COUNT", "%d", config->knob_count);
    variable_set(all, "ENGINE", "%d", config->index);
    return true;
}

static void add_conv_operands(variables *all, const rl_problem *given, const cudnn_sequence *steps) {
    rl_problem seen = *given;
    seen.conv = steps->conv;
    seen.type = seen.conv.filter_type = steps->way.operands;
    seen.out = steps->spec.tensors[ID_D].type;
    operands_of_conv(all, &seen, !steps->spec.fused);
    const char *moves = steps->way.to_nhwc ? "transposes" : "converts";
    if (steps->stages_a || steps->stages_b)
        variable_append(all, "LEFT_OUT", "; %s %s", moves,
                        !steps->stages_a  ? "B"
                        : steps->stages_b ? "A and B"
                                          : "A");
    variable_append(all, "LEFT_OUT", "%s%s%s", steps->way.pads ? "; writes out the uneven padding" : "",
                    steps->output.fills_target ? "; copies C" : "",
                    output_has_last_pass(&steps->output) ? "; a pass over D" : "");
}

static bool is_in_one_graph(const rl_problem *problem) {
    const rl_gemm *gemm = &problem->gemm;
    return problem->op != RL_OP_B2B && (problem->type <= RL_BF16 || problem->type == RL_I8) &&
           gemm->b_type == problem->type && problem->out != RL_E4M3 && gemm->gate == RL_ACT_NONE &&
           gemm->scale != RL_SCALE_BLOCK;
}

bool call_cudnn(variables *all, const winner *of, failure *why) {
    const rl_problem *problem = of->problem;
    const rl_call call = {.problem = problem};
    cudnn_choice chosen;
    if ((problem->op != RL_OP_CONV && !is_in_one_graph(problem)) ||
        !cudnn_read_name(problem, of->config, &chosen))
        return refuse(why, EXIT_USAGE, "'%.64s' is no engine of cuDNN for that case", of->config);
    if (!set_knobs(all, &chosen.config, of->notes))
        return refuse(why, EXIT_USAGE, "the stored notes of '%.64s' do not say which knobs it sets",
                      of->config);
    const cudnn_sequence steps = cudnn_sequence_plan(&call, chosen.way, &(arena){0});
    if (problem->op == RL_OP_CONV) {
        add_conv_operands(all, problem, &steps);
    } else {
        const product whole = product_of_gemm(&call);
        if (whole.groups > 0)
            operands_add_offsets(all, &problem->grouped);
        variable_flag(all, "DEVICE_OFFSETS", whole.groups > 0);
        operands_of_product(all, &whole, false);
    }
    bind_tensors(all, &steps.spec);
    add_nodes(all, &steps.spec);
    describe_product(all, &steps.spec);
    variable_set(all, "HEADER", "<cudnn.h>");
    variable_set(all, "LIBRARIES", "-lcudnn");
    variable_render(all, "CALL", cudnn_call_c_in);
    return true;
}
