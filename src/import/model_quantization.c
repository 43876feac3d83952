#include "import/model_quantization.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/memory.h"
#include "util/text.h"

static bool says(config_json *config, const char *key, const char *value) {
    return strcmp(config_text(config, key), value) == 0;
}

/* Unlike a size, it may be negative: a group_size of -1 is a whole column. */
static int64_t number(config_json *config, const char *key) {
    return strtoll(config_text(config, key), NULL, 10);
}

static bool use_4_bits(gemm_call *call, rl_type type, int64_t group_size, bool has_zero_points) {
    call->a.type = type;
    call->b.type = RL_I4;
    call->group_size = group_size;
    call->zero_points = has_zero_points ? RL_ZERO_POINTS_YES : RL_ZERO_POINTS_NO;
    return group_size > 0 && type != RL_F32;
}

static bool use_blocks(gemm_call *call, config_json *config, const char *key) {
    call->scale = RL_SCALE_BLOCK;
    return says(config, key, "[128,128]") || says(config, key, "[128.0,128.0]");
}

/* compressed-tensors and ModelOpt describe the weights and the inputs of each group of layers. */
static bool read_group(config_json *config, rl_type type, gemm_call *call) {
    config_unfold(config, "quantization.config_groups", "groups.");
    config_unfold(config, "groups.group_0", "group.");
    config_unfold(config, "group.weights", "weights.");
    config_unfold(config, "group.input_activations", "inputs.");
    bool is_integer = says(config, "weights.type", "int");
    if (config_has(config, "groups.group_1"))
        return false;
    if (!config_has(config, "inputs.num_bits"))
        return is_integer && number(config, "weights.num_bits") == 4 &&
               use_4_bits(call, type, number(config, "weights.group_size"),
                          says(config, "weights.symmetric", "0"));
    if (number(config, "weights.num_bits") != 8 || number(config, "inputs.num_bits") != 8 ||
        number(config, "weights.group_size") > 0 || says(config, "inputs.symmetric", "0"))
        return false;
    call->a.type = call->b.type = is_integer ? RL_I8 : RL_E4M3;
    if (config_has(config, "weights.block_structure"))
        return use_blocks(call, config, "weights.block_structure");
    bool by_row = says(config, "weights.strategy", "channel") || says(config, "inputs.strategy", "token");
    call->scale = by_row ? RL_SCALE_ROW : RL_SCALE_TENSOR;
    return true;
}

/* False if no case can state the scheme. */
static bool read_scheme(config_json *config, const char *method, rl_type type, gemm_call *call) {
    *call = (gemm_call){GEMM_CALL_DEFAULTS, .a.type = RL_E4M3, .b.type = RL_E4M3};
    if (config_has(config, "quantization.config_groups"))
        return read_group(config, type, call);
    bool is_awq = strcmp(method, "awq") == 0;
    if (is_awq || strcmp(method, "gptq") == 0)
        return number(config, "quantization.bits") == 4 &&
               use_4_bits(call, type, number(config, "quantization.group_size"),
                          is_awq ? !says(config, "quantization.zero_point", "0")
                                 : says(config, "quantization.sym", "0"));
    if (config_has(config, "quantization.weight_block_size"))
        return strcmp(method, "fp8") == 0 && use_blocks(call, config, "quantization.weight_block_size");
    call->scale = strcmp(method, "fbgemm_fp8") == 0 ? RL_SCALE_ROW : RL_SCALE_TENSOR;
    return call->scale == RL_SCALE_ROW || strcmp(method, "fp8") == 0 ||
           says(config, "quantization.quant_algo", "FP8");
}

static bool matches(const char *glob, const char *text) {
    return fnmatch(glob, text, FNM_EXTMATCH) == 0;
}

/* An entry is a module's name, a glob or a regular expression. A part that is listed projection by projection
 * counts once, by its last. False if the entry names projections that are no whole part. */
static bool add_exemption(const char *entry, int64_t layers, int64_t exempt[MODEL_PARTS]) {
    static const char *const endings[PART_UNQUANTIZED] = {
        [PART_ATTENTION] = "*@(self_attn|.attn)?(.o_proj)",
        [PART_LINEAR_ATTENTION] = "*linear_attn?(.out_proj)",
        [PART_MLP] = "*@(mlp|feed_forward)?(.down_proj|.*down[)]_proj)",
        [PART_SHARED_EXPERTS] = "*shared_expert?(s)?(.down_proj)",
        [PART_EXPERTS] = "?(*[.*:])experts?(?(.0).down_proj)"};
    const char *layer = strstr(entry, "layers.");
    bool has_layer = layer && isdigit((unsigned char)layer[strlen("layers.")]);
    if (matches("*@(vision|visual|audio|projector|mtp|indexer)*", entry) ||
        (has_layer && strtoll(layer + strlen("layers."), NULL, 10) >= layers))
        return true;
    bool is_whole_layer = matches("*layers.+([0-9])", entry), is_known = false;
    for (model_part part = 0; part < PART_UNQUANTIZED; part++) {
        if (matches(endings[part], entry) ||
            (is_whole_layer && (part == PART_ATTENTION || part == PART_MLP))) {
            exempt[part] = has_layer ? exempt[part] + 1 : layers;
            is_known = true;
        }
    }
    return is_known || has_layer || !strstr(entry, "_proj");
}

static void read_exemptions(config_json *config, int64_t layers, int64_t exempt[MODEL_PARTS],
                            call_counts *calls) {
    const char *at = config_text(config, "quantization.modules_to_not_convert quantization.ignore "
                                         "quantization.ignored_layers quantization.llm_int8_skip_modules");
    int64_t partial = 0;
    while ((at = strchr(at, '"'))) {
        char entry[120];
        size_t length = 0;
        for (at++; *at && *at != '"'; at++)
            if (*at != '\\' && length + 1 < sizeof entry)
                entry[length++] = *at;
        at += *at == '"';
        while (length && strchr(".*$", entry[length - 1]))
            length--;
        entry[length] = '\0';
        partial += !add_exemption(entry, layers, exempt);
    }
    if (partial)
        calls_remark(calls,
                     "assumed that single projections are quantized, though the config exempts %" PRId64,
                     partial);
}

model_quantization model_quantization_read(config_json *config, rl_type type, int64_t layers,
                                           int64_t dense_layers, call_counts *calls) {
    model_quantization read = {.exempt[PART_UNQUANTIZED] = INT64_MAX};
    const char *settings = config_text(config, "quantization_config");
    if (settings[0] != '{' || settings[1] == '}')
        return read;
    config_unfold(config, "quantization_config", "quantization.");
    const char *method = config_text(config, "quantization.quant_method quantization.quant_algo");
    TEXT_SET(read.method, "%s", method[0] ? method : "unnamed");
    bool has_case = read_scheme(config, read.method, type, &read.call);
    read_exemptions(config, layers, read.exempt, calls);
    /* The experts of a layer go by the name of the MLP that they replace. */
    int64_t expert_layers = read.exempt[PART_MLP] < layers ? read.exempt[PART_MLP] - dense_layers : 0;
    for (model_part part = 0; part < PART_UNQUANTIZED; part++) {
        read.has_case[part] = has_case;
        if (expert_layers > 0 && (part == PART_SHARED_EXPERTS || part == PART_EXPERTS))
            read.exempt[part] += expert_layers;
        if (strcmp(read.method, "mxfp4") == 0 && part != PART_EXPERTS)
            read.exempt[part] = layers;
    }
    if (says(config, "expert_dtype", "fp4")) {
        read.has_case[PART_EXPERTS] = false;
        TEXT_APPEND(read.method, ", experts in fp4");
    }
    return read;
}
