#include "import/model_config.h"

#include <inttypes.h>
#include <string.h>

#include "import/json_text.h"
#include "import/model_attention.h"
#include "import/number_list.h"
#include "number/format.h"
#include "util/memory.h"
#include "util/text.h"

enum { MOST_LAYERS = 10000, MOST_EXPERTS = KEY_LARGEST_WINDOW };

static void add_unquantized(model *net, int64_t layers, int64_t inputs, int64_t outputs, bool has_bias) {
    model_add_linear(net, (usage){PART_UNQUANTIZED, net->tokens, layers, 0}, inputs, outputs, has_bias);
}

static void add_mlp(model *net, usage used, int64_t width) {
    bool has_bias = setting(net, "mlp_bias use_bias bias", net->traits & MLP_BIAS);
    if (!(net->traits & PLAIN_MLP))
        model_add_linear(net, used, net->hidden, width, has_bias);
    model_add_linear(net, used, net->hidden, width, has_bias);
    model_add_linear(net, used, width, net->hidden, has_bias);
}

static bool add_dense_mlps(model *net, int64_t layers, failure *why) {
    int64_t width = setting(
        net,
        "intermediate_size_mlp dense_intermediate_size intermediate_size ffn_hidden_size ffn_dim n_inner hidden_dim",
        0);
    if (!width && net->traits & PLAIN_MLP)
        width = setting(net, "expansion_ratio mlp_ratio", 4) * net->hidden;
    if (layers && !width)
        return refuse(why, EXIT_USAGE, "this model config has no intermediate_size");
    if (net->traits & DOUBLED_WIDTH)
        width /= 2;
    /* Gemma 4 widens the layers that have no keys of their own. */
    int64_t wide = setting(net, "use_double_wide_mlp", 0) ? setting(net, "num_kv_shared_layers", 0) : 0;
    add_mlp(net, (usage){PART_MLP, net->tokens, layers - wide, 0}, width);
    add_mlp(net, (usage){PART_MLP, net->tokens, wide, 0}, times(2, width));
    return true;
}

static int64_t count_expert_layers(const model *net) {
    int64_t listed = config_count(net->config, "moe_layer_freq", "1", net->layers);
    if (listed < 0)
        listed = config_count(net->config, "mlp_layer_types", "sparse", net->layers);
    if (listed >= 0)
        return listed;
    int64_t first = setting(net, "first_k_dense_replace num_dense_layers moe_layer_start_index", 0);
    int64_t period = setting(net, "moe_layer_freq", 1);
    int64_t step = setting(net, "decoder_sparse_step interleave_moe_layer_step moe_layer_interval", 1),
            count = 0;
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
    int64_t count = setting(net, "n_shared_experts num_shared_experts moe_num_shared_experts",
                            (net->traits & SHARED_EXPERT) != 0);
    int64_t width = setting(net, "shared_expert_intermediate_size shared_intermediate_size share_expert_dim",
                            times(count, expert_width));
    if (width)
        add_mlp(net, (usage){PART_SHARED_EXPERTS, net->tokens, layers, 0}, width);
    if (width && net->traits & GATED_SHARED_EXPERT)
        add_unquantized(net, layers, net->hidden, 1, false);
}

static bool add_experts(model *net, int64_t layers, int64_t experts, failure *why) {
    int64_t chosen =
        setting(net, "num_experts_per_tok num_experts_per_token experts_per_token top_k_experts moe_k", 0);
    int64_t width = setting(net, "moe_intermediate_size intermediate_size", 0);
    if (!chosen || chosen > experts || experts > MOST_EXPERTS || !width)
        return refuse(why, EXIT_USAGE,
                      "a model with experts needs their width, and a num_experts_per_tok from 1 to their "
                      "number, whose limit is 65,535");
    add_unquantized(net, layers, net->hidden, experts, net->traits & ROUTER_BIAS);
    add_shared_experts(net, layers, width);
    if (config_has(net->config, "routed_expert_hidden_size moe_latent_size")) {
        calls_remark(net->calls,
                     "left out the routed experts of %" PRId64 " layers, which work in a narrower space",
                     layers);
        return true;
    }
    add_mlp(net, (usage){PART_EXPERTS, times(net->tokens, chosen), layers, experts}, width);
    calls_remark(net->calls,
                 "assumed that the tokens choose %" PRId64 " of %" PRId64
                 " experts at random, or each choice another if there are no more choices than experts",
                 chosen, experts);
    return true;
}

/* Gemma 4 may give each layer an embedding of its own. */
static void add_layer_inputs(model *net) {
    int64_t width = setting(net, "hidden_size_per_layer_input", 0);
    if (!width)
        return;
    add_unquantized(net, 1, net->hidden, net->layers * width, false);
    add_unquantized(net, net->layers, net->hidden, width, false);
    add_unquantized(net, net->layers, width, net->hidden, false);
}

static bool read_type(model *net, failure *why) {
    const char *name = config_text(net->config, "torch_dtype dtype");
    const format_row *format = format_named(text_starts_with(name, "torch.") ? strchr(name, '.') + 1 : name);
    if (name[0] && !format)
        return refuse(why, EXIT_USAGE, "no case has the model's type, %.60s", name);
    net->type = format ? format->type : RL_F16;
    if (!format)
        calls_remark(net->calls, "assumed type=f16, as the config names no type");
    return true;
}

static void add_ends(model *net) {
    int64_t vocabulary = setting(net, "vocab_size padded_vocab_size", 0);
    int64_t embedding = setting(net, "word_embed_proj_dim", net->hidden);
    net->traits &= ~(unsigned)WEIGHTS_K_BY_N;
    if (embedding != net->hidden) {
        add_unquantized(net, 1, embedding, net->hidden, false);
        add_unquantized(net, 1, net->hidden, embedding, false);
    }
    if (vocabulary && !(net->traits & NO_HEAD))
        add_unquantized(net, 1, embedding, vocabulary, setting(net, "lm_head_bias", net->traits & HEAD_BIAS));
    else
        calls_remark(net->calls, "left out 1 head, whose size depends on the task");
}

static void note_the_rest(const model *net) {
    int64_t extra_layers = setting(net, "num_nextn_predict_layers mtp_num_hidden_layers", 0);
    if (extra_layers)
        calls_remark(net->calls, "left out the layers that predict further tokens (%" PRId64 ")",
                     extra_layers);
    const char *tower = config_has(net->config, "vision_config audio_config thinker_config");
    if (tower)
        calls_remark(net->calls, "left out all but the language model, such as the encoder of %s", tower);
    if (net->quantized_count)
        calls_remark(net->calls,
                     "left out %" PRId64
                     " GEMMs with quantized weights (%s), which no case can state; delete "
                     "quantization_config to get their shapes in %s",
                     net->quantized_count, net->quantization.method, format_name(net->type));
}

static bool check_uniform(const model *net, failure *why) {
    static const char *const switches[] = {"block_auto_adjust_ff_dim", "use_swiglu_ffn"};
    const char *unknown = config_has(net->config, "hybrid_override_pattern layers_block_type block_configs "
                                                  "attn_layer_period mamba_d_state ffn_config block_types");
    if (!unknown && strlen(config_text(net->config, "per_layer_config")) > strlen("{}"))
        unknown = "per_layer_config";
    for (size_t i = 0; !unknown && i < COUNT_OF(switches); i++)
        unknown = setting(net, switches[i], 0) ? switches[i] : NULL;
    if (unknown)
        return refuse(why, EXIT_USAGE,
                      "import cannot tell the layers of a model with %s; import a trace of it instead",
                      unknown);
    return !setting(net, "is_encoder_decoder", 0) ||
           refuse(why, EXIT_USAGE,
                  "import does not read encoder-decoder configs; import a trace of the model instead");
}

static bool add_layers(model *net, int64_t heads, failure *why) {
    int64_t experts = setting(net, "num_local_experts n_routed_experts num_experts moe_num_experts", 0);
    int64_t expert_layers = experts > 1 ? count_expert_layers(net) : 0;
    int64_t dense_layers = setting(net, "enable_moe_block", 0) ? net->layers : net->layers - expert_layers;
    net->quantization =
        model_quantization_read(net->config, net->type, net->layers, dense_layers, net->calls);
    model_add_attention(net, heads);
    add_layer_inputs(net);
    return add_dense_mlps(net, dense_layers, why) &&
           (!expert_layers || add_experts(net, expert_layers, experts, why));
}

static bool add_model(model *net, failure *why) {
    if (!check_uniform(net, why))
        return false;
    model_family_add_defaults(net->config, net->calls);
    net->hidden = setting(net, "hidden_size n_embd d_model dim n_embed", 0);
    net->layers = setting(net, "num_hidden_layers n_layer n_layers num_layers", 0);
    int64_t heads = setting(net, "num_attention_heads n_head n_heads num_heads attention_heads", 0);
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
    net->traits = model_family_traits(net->config, net->calls);
    if (!read_type(net, why) || !add_layers(net, heads, why))
        return false;
    add_ends(net);
    note_the_rest(net);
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
