#include "import/model_config.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "import/config_json.h"
#include "import/gemm_call.h"
#include "import/json_text.h"
#include "import/number_list.h"
#include "number/format.h"
#include "util/memory.h"
#include "util/text.h"

enum { MOST_LAYERS = 10000, MOST_EXPERTS = KEY_LARGEST_WINDOW };

/* What a model's code decides, and its config does not say. */
enum {
    PLAIN_MLP = 1, /* no gate beside the up projection */
    QKV_BIAS = 2,
    OUTPUT_BIAS = 4,
    MLP_BIAS = 8,
    BIASES = QKV_BIAS | OUTPUT_BIAS | MLP_BIAS,
    NO_HEAD = 16,
    WEIGHTS_K_BY_N = 32,
    GATED_QUERY = 64,
    SHARED_EXPERT = 128, /* one, as wide as the others */
};

static const struct {
    const char *model_types; /* each between spaces */
    unsigned traits;
} families[] = {
    {" llama mistral mixtral ministral qwen3 qwen3_moe qwen3_vl_text qwen3_vl_moe_text gemma gemma2 gemma3_text phi3 olmo "
     "olmo2 olmoe granite granitemoe cohere cohere2 smollm3 deepseek deepseek_v2 deepseek_v3 deepseek_v32 kimi_k2 ",
     0},
    {" qwen2 qwen2_moe qwen2_vl qwen2_vl_text qwen2_5_vl qwen2_5_vl_text ", QKV_BIAS},
    {" qwen3_next qwen3_5_text qwen3_5_moe_text ", GATED_QUERY},
    {" llama4_text ", SHARED_EXPERT},
    {" gpt_oss ", BIASES},
    {" gpt2 ", PLAIN_MLP | BIASES | WEIGHTS_K_BY_N},
    {" gpt_neox gpt_bigcode opt bloom phi starcoder2 ", PLAIN_MLP | BIASES},
    {" gptj ", PLAIN_MLP | MLP_BIAS},
    {" falcon mpt nemotron ", PLAIN_MLP},
    {" bert roberta xlm-roberta distilbert electra mpnet vit deit ", PLAIN_MLP | BIASES | NO_HEAD},
};

typedef struct {
    config_json *config;
    call_counts *calls;
    unsigned traits;
    rl_type type;
    int64_t tokens, layers, hidden;
    char quantization[32];   /* the method; empty if there is none */
    bool is_quantized;       /* the part being added */
    int64_t quantized_count; /* of products that are left out */
    gemm_call quantized;     /* its types and scales, if cases can state them */
    bool knows_quantization;
} model;

static int64_t setting(const model *net, const char *keys, int64_t fallback) {
    return config_integer(net->config, keys, fallback);
}

/* `count` products of `rows` tokens, which are shared out among `experts` unless that is 0. */
typedef struct {
    int64_t rows, count, experts;
} usage;

static void add_linear(model *net, usage used, int64_t inputs, int64_t outputs, bool has_bias) {
    if (used.count <= 0)
        return;
    if (net->is_quantized && !net->knows_quantization) {
        net->quantized_count += used.count;
        return;
    }
    gemm_call call = net->is_quantized
                         ? net->quantized
                         : (gemm_call){GEMM_CALL_DEFAULTS, .a.type = net->type, .b.type = net->type};
    call.m = used.rows, call.n = outputs, call.k = inputs;
    call.count = used.count;
    call.d.type = net->type;
    call.groups = used.experts;
    call.spread = used.rows > used.experts ? RL_SPREAD_RANDOM : RL_SPREAD_EVEN;
    call.b.column_major = !(net->traits & WEIGHTS_K_BY_N);
    if (has_bias)
        call.epilogue = (rl_epilogue){.alpha = 1, .beta = 1, .bias = RL_BIAS_VECTOR};
    add_gemm_call(net->calls, call);
}

/* Quantized models keep their routers and their head in the model's type. */
static void add_unquantized(model *net, int64_t count, int64_t outputs) {
    bool was_quantized = net->is_quantized;
    net->is_quantized = false;
    add_linear(net, (usage){net->tokens, count, 0}, net->hidden, outputs, false);
    net->is_quantized = was_quantized;
}

/* DeepSeek's queries, keys and values pass through narrow projections. */
static void add_latent_attention(model *net, usage used, int64_t heads) {
    int64_t rotated = setting(net, "qk_rope_head_dim", 0), unrotated = setting(net, "qk_nope_head_dim", 0);
    int64_t value = setting(net, "v_head_dim", 0), query_rank = setting(net, "q_lora_rank", 0);
    int64_t rank = setting(net, "kv_lora_rank", 0);
    if (query_rank)
        add_linear(net, used, net->hidden, query_rank, false);
    add_linear(net, used, query_rank ? query_rank : net->hidden, times(heads, unrotated + rotated), false);
    add_linear(net, used, net->hidden, rank + rotated, false);
    add_linear(net, used, rank, times(heads, unrotated + value), false);
    add_linear(net, used, times(heads, value), net->hidden, false);
}

static void add_head_projections(model *net, usage used, int64_t heads) {
    int64_t size = setting(net, "head_dim kv_channels", net->hidden / heads),
            value_size = setting(net, "v_head_dim", size);
    bool has_one_key = setting(net, "multi_query", 0) && !setting(net, "new_decoder_architecture", 0);
    int64_t key_heads =
        has_one_key ? 1 : setting(net, "num_key_value_heads num_kv_heads multi_query_group_num", heads);
    bool has_bias =
        setting(net, "attention_bias use_qkv_bias qkv_bias add_qkv_bias use_bias", net->traits & QKV_BIAS);
    bool is_gated = setting(net, "attn_output_gate", net->traits & GATED_QUERY);
    add_linear(net, used, net->hidden, times(heads, is_gated ? 2 * size : size), has_bias);
    add_linear(net, used, net->hidden, times(key_heads, size), has_bias);
    add_linear(net, used, net->hidden, times(key_heads, value_size), has_bias);
    add_linear(net, used, times(heads, value_size), net->hidden,
               setting(net, "attention_bias use_bias", net->traits & OUTPUT_BIAS));
}

static int64_t count_attention_layers(const model *net) {
    int64_t listed = config_count(net->config, "layer_types", "*attention", net->layers);
    if (listed >= 0)
        return listed - config_count(net->config, "layer_types", "linear_attention", net->layers);
    int64_t interval = setting(net, "full_attention_interval", 1);
    return interval ? net->layers / interval : 0;
}

static void add_attention(model *net, int64_t heads) {
    usage used = {net->tokens, count_attention_layers(net), 0};
    const char *unknown =
        config_has(net->config, "o_lora_rank swa_num_key_value_heads global_head_dim linear_attn_config");
    if (unknown) {
        calls_remark(net->calls,
                     "left out the attention of all %" PRId64 " layers, whose %s import does not know",
                     net->layers, unknown);
        return;
    }
    if (used.count < net->layers)
        calls_remark(net->calls, "left out the linear attention or other mixing of %" PRId64 " layers",
                     net->layers - used.count);
    if (config_has(net->config, "index_n_heads"))
        calls_remark(net->calls, "left out the sparse attention's indexer in %" PRId64 " layers", used.count);
    calls_remark(net->calls,
                 "left out the 2 products within attention in %" PRId64
                 " layers, which depend on the context's length",
                 used.count);
    if (config_has(net->config, "kv_lora_rank"))
        add_latent_attention(net, used, heads);
    else
        add_head_projections(net, used, heads);
}

static void add_mlp(model *net, usage used, int64_t width) {
    bool has_bias = setting(net, "mlp_bias use_bias", net->traits & MLP_BIAS);
    add_linear(net, (usage){used.rows, used.count * (net->traits & PLAIN_MLP ? 1 : 2), used.experts},
               net->hidden, width, has_bias);
    add_linear(net, used, width, net->hidden, has_bias);
}

static int64_t count_expert_layers(const model *net) {
    int64_t listed = config_count(net->config, "moe_layer_freq", "1", net->layers);
    if (listed < 0)
        listed = config_count(net->config, "mlp_layer_types", "sparse", net->layers);
    if (listed >= 0)
        return listed;
    int64_t first = setting(net, "first_k_dense_replace num_dense_layers moe_layer_start_index", 0);
    int64_t period = setting(net, "moe_layer_freq", 1);
    int64_t step = setting(net, "decoder_sparse_step interleave_moe_layer_step", 1), count = 0;
    const char *dense = config_text(net->config, "mlp_only_layers");
    char list[4096];
    TEXT_SET(list, ",%.*s,", dense[0] == '[' ? (int)strcspn(dense + 1, "]") : 0, dense + (dense[0] == '['));
    for (int64_t layer = first; period && step && layer < net->layers; layer++) {
        char item[32];
        TEXT_SET(item, ",%" PRId64 ",", layer);
        count += layer % period == 0 && (layer + 1) % step == 0 && !strstr(list, item);
    }
    return count;
}

static void add_shared_experts(model *net, int64_t layers, int64_t expert_width) {
    int64_t count = setting(net, "n_shared_experts num_shared_experts", (net->traits & SHARED_EXPERT) != 0);
    int64_t width =
        setting(net, "shared_expert_intermediate_size shared_intermediate_size", times(count, expert_width));
    if (width)
        add_mlp(net, (usage){net->tokens, layers, 0}, width);
    if (setting(net, "shared_expert_intermediate_size", 0))
        add_unquantized(net, layers, 1); /* Qwen's gate for it */
}

static void add_routed_experts(model *net, int64_t layers, int64_t experts, int64_t chosen, int64_t width) {
    net->is_quantized = net->quantization[0];
    add_mlp(net, (usage){times(net->tokens, chosen), layers, experts}, width);
    calls_remark(net->calls,
                 "assumed that the tokens choose %" PRId64 " of %" PRId64
                 " experts at random, or each choice another if there are no more choices than experts",
                 chosen, experts);
}

static bool add_mlps(model *net, failure *why) {
    int64_t experts = setting(net, "num_local_experts n_routed_experts num_experts moe_num_experts", 0);
    int64_t expert_layers = experts > 1 ? count_expert_layers(net) : 0;
    int64_t dense_layers = setting(net, "enable_moe_block", 0) ? net->layers : net->layers - expert_layers;
    int64_t usual_width = net->traits & PLAIN_MLP ? 4 * net->hidden : 0;
    int64_t width = setting(
        net,
        "intermediate_size_mlp dense_intermediate_size intermediate_size ffn_hidden_size ffn_dim n_inner hidden_dim",
        usual_width);
    if (dense_layers && !width)
        return refuse(why, EXIT_USAGE, "this model config has no intermediate_size");
    add_mlp(net, (usage){net->tokens, dense_layers, 0}, width);
    if (!expert_layers)
        return true;
    int64_t chosen =
        setting(net, "num_experts_per_tok num_experts_per_token experts_per_token top_k_experts moe_k", 0);
    int64_t expert_width = setting(net, "moe_intermediate_size intermediate_size", 0);
    if (!chosen || chosen > experts || experts > MOST_EXPERTS || !expert_width)
        return refuse(why, EXIT_USAGE,
                      "a model with experts needs their width, and a num_experts_per_tok from 1 to their "
                      "number, whose limit is 65,535");
    add_unquantized(net, expert_layers, experts);
    add_shared_experts(net, expert_layers, expert_width);
    if (config_has(net->config, "routed_expert_hidden_size moe_latent_size"))
        calls_remark(net->calls,
                     "left out the routed experts of %" PRId64 " layers, which work in a narrower space",
                     expert_layers);
    else
        add_routed_experts(net, expert_layers, experts, chosen, expert_width);
    return true;
}

static void read_family(model *net) {
    char name[64];
    TEXT_SET(name, " %.60s ", config_text(net->config, "model_type"));
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        if (strstr(families[i].model_types, name)) {
            net->traits = families[i].traits;
            return;
        }
    }
    const char *activation = config_text(net->config, "hidden_act hidden_activation activation_function");
    bool is_plain = (strstr(activation, "gelu") || strstr(activation, "relu")) && !strstr(name, "gemma");
    net->traits = is_plain ? PLAIN_MLP : 0;
    calls_remark(net->calls,
                 "assumed the usual layers, with %s MLP, since import does not know the model_type%s",
                 is_plain ? "an ungated" : "a gated", name[2] ? name : "");
}

static bool member_is(const char *object, const char *key, const char *value) {
    return text_starts_with(json_member(object, key), value);
}

/* False if no case can state the scheme. */
static bool read_quantization(const model *net, const char *settings, gemm_call *call) {
    const char *method = net->quantization;
    *call = (gemm_call){GEMM_CALL_DEFAULTS, .a.type = RL_E4M3, .b.type = RL_E4M3};
    number_list block = numbers_in(member_is(settings, "\"weight_block_size\"", "[")
                                       ? json_member(settings, "\"weight_block_size\"")
                                       : "");
    if (strcmp(method, "fp8") == 0 || strcmp(method, "fbgemm_fp8") == 0) {
        call->scale = block.count                  ? RL_SCALE_BLOCK
                      : strcmp(method, "fp8") == 0 ? RL_SCALE_TENSOR
                                                   : RL_SCALE_ROW;
        return !block.count || (block.at[0] == RL_SCALE_BLOCK_SIZE && block.at[1] == RL_SCALE_BLOCK_SIZE);
    }
    bool is_awq = strcmp(method, "awq") == 0;
    call->a.type = net->type;
    call->b.type = RL_I4;
    call->group_size = strtoll(json_member(settings, "\"group_size\""), NULL, 10);
    call->zero_points =
        (is_awq ? !member_is(settings, "\"zero_point\"", "false") : member_is(settings, "\"sym\"", "false"))
            ? RL_ZERO_POINTS_YES
            : RL_ZERO_POINTS_NO;
    return (is_awq || strcmp(method, "gptq") == 0) &&
           strtol(json_member(settings, "\"bits\""), NULL, 10) == 4 && call->group_size > 0 &&
           net->type != RL_F32;
}

static bool read_type(model *net, failure *why) {
    const char *name = config_text(net->config, "torch_dtype dtype");
    const format_row *format = format_named(text_starts_with(name, "torch.") ? strchr(name, '.') + 1 : name);
    if (name[0] && !format)
        return refuse(why, EXIT_USAGE, "no case has the model's type, %.60s", name);
    net->type = format ? format->type : RL_F16;
    if (!format)
        calls_remark(net->calls, "assumed type=f16, as the config names no type");
    const char *quantization = config_text(net->config, "quantization_config");
    const char *method = json_member(quantization, "\"quant_method\"");
    if (quantization[0] == '{' && quantization[1] != '}')
        TEXT_SET(net->quantization, "%.*s", *method == '"' ? (int)strcspn(method + 1, "\"") : 7,
                 *method == '"' ? method + 1 : "unnamed");
    net->knows_quantization = read_quantization(net, quantization, &net->quantized);
    /* mxfp4 covers only the routed experts. */
    net->is_quantized = net->quantization[0] && strcmp(net->quantization, "mxfp4") != 0;
    return true;
}

static void add_ends(model *net) {
    int64_t vocabulary = setting(net, "vocab_size padded_vocab_size", 0);
    bool has_head = vocabulary && !(net->traits & NO_HEAD);
    net->traits &= ~(unsigned)WEIGHTS_K_BY_N;
    if (has_head)
        add_unquantized(net, 1, vocabulary);
    else
        calls_remark(net->calls, "left out 1 head, whose size depends on the task");
    int64_t extra_layers = setting(net, "num_nextn_predict_layers mtp_num_hidden_layers", 0);
    if (extra_layers)
        calls_remark(net->calls, "left out the layers that predict further tokens (%" PRId64 ")",
                     extra_layers);
    const char *tower = config_has(net->config, "vision_config audio_config");
    if (tower)
        calls_remark(net->calls, "left out all but the language model, such as the encoder of %s", tower);
    if (net->quantized_count)
        calls_remark(net->calls,
                     "left out %" PRId64
                     " GEMMs with quantized weights (%s), which no case can state; delete "
                     "quantization_config to get their shapes in %s",
                     net->quantized_count, net->quantization, format_name(net->type));
}

static bool add_model(model *net, failure *why) {
    const char *unknown = config_has(
        net->config,
        "hybrid_override_pattern layers_block_type block_configs attn_layer_period mamba_d_state ffn_config");
    if (unknown)
        return refuse(why, EXIT_USAGE,
                      "import cannot tell the layers of a model with %s; import a trace of it instead",
                      unknown);
    if (setting(net, "is_encoder_decoder", 0))
        return refuse(why, EXIT_USAGE,
                      "import does not read encoder-decoder configs; import a trace of the model instead");
    net->hidden = setting(net, "hidden_size n_embd d_model dim n_embed", 0);
    net->layers = setting(net, "num_hidden_layers n_layer n_layers num_layers", 0);
    int64_t heads = setting(net, "num_attention_heads n_head n_heads", 0);
    if (!net->hidden || !net->layers || !heads)
        return refuse(why, EXIT_USAGE, "this model config has no %s, which a transformer needs",
                      !net->hidden ? "hidden_size"
                      : !heads     ? "num_attention_heads"
                                   : "num_hidden_layers");
    if (net->layers > MOST_LAYERS)
        return refuse(why, EXIT_USAGE, "more layers than the limit of 10,000");
    calls_remark(net->calls,
                 "assumed one forward pass of %" PRId64 " token%s (--tokens), with no projections fused",
                 net->tokens, net->tokens == 1 ? "" : "s");
    read_family(net);
    if (!read_type(net, why))
        return false;
    add_attention(net, heads);
    if (!add_mlps(net, why))
        return false;
    add_ends(net);
    return true;
}

bool model_config_recognised(const char *preview) {
    return preview[strspn(preview, " \t\n")] == '{' && !*json_member(preview, "\"traceEvents\"") &&
           !*json_member(preview, "\"schemaVersion\"") &&
           (*json_member(preview, "\"model_type\"") || *json_member(preview, "\"architectures\"") ||
            *json_member(preview, "\"hidden_size\""));
}

bool model_config_read(text_source *source, int64_t tokens, call_counts *calls, failure *why) {
    model net = {.config = config_read(source, why), .calls = calls, .tokens = tokens};
    if (!net.config)
        return false;
    bool added = add_model(&net, why);
    added = config_is_sound(net.config, why) && added;
    config_free(net.config);
    return added;
}
