#include "import/model_attention.h"

#include <inttypes.h>

#include "import/number_list.h"

/* DeepSeek's queries, keys and values pass through narrow projections. */
static void add_latent_attention(model *net, usage used, int64_t heads) {
    int64_t rotated = setting(net, "qk_rope_head_dim", 0), unrotated = setting(net, "qk_nope_head_dim", 0);
    int64_t value = setting(net, "v_head_dim", net->hidden / heads);
    int64_t query_rank = setting(net, "q_lora_rank", 0), rank = setting(net, "kv_lora_rank", 0);
    if (query_rank)
        model_add_linear(net, used, net->hidden, query_rank, false);
    model_add_linear(net, used, query_rank ? query_rank : net->hidden, times(heads, unrotated + rotated),
                     false);
    model_add_linear(net, used, net->hidden, rank + rotated, false);
    model_add_linear(net, used, rank, times(heads, unrotated + value), false);
    model_add_linear(net, used, times(heads, value), net->hidden, false);
}

/* Layers that have heads alike. Some may reuse an earlier layer's keys and values. */
typedef struct {
    int64_t layers, key_layers, value_layers;
    int64_t heads, key_heads, size;
} attention_kind;

static void add_projections(model *net, attention_kind kind) {
    int64_t value_size = setting(net, "v_head_dim", kind.size);
    bool has_bias = setting(net, "attention_bias use_qkv_bias qkv_bias add_qkv_bias use_bias bias",
                            net->traits & QKV_BIAS);
    bool output_has_bias = setting(net, "attention_out_bias", 0) ||
                           (!(net->traits & NO_OUTPUT_BIAS) &&
                            setting(net, "attention_bias use_bias bias", net->traits & OUTPUT_BIAS));
    bool is_gated = setting(net, "attn_output_gate", net->traits & GATED_QUERY);
    usage used = {PART_ATTENTION, net->tokens, kind.layers, 0}, keys = used, values = used;
    keys.layers = kind.key_layers;
    values.layers = kind.value_layers;
    model_add_linear(net, used, net->hidden, times(kind.heads, is_gated ? 2 * kind.size : kind.size),
                     has_bias);
    model_add_linear(net, keys, net->hidden, times(kind.key_heads, kind.size), has_bias);
    model_add_linear(net, values, net->hidden, times(kind.key_heads, value_size), has_bias);
    model_add_linear(net, used, times(kind.heads, value_size), net->hidden, output_has_bias);
}

/* Gemma 4's layers of full attention have heads of their own, and its last layers may have no keys. */
static void add_two_kinds(model *net, attention_kind all) {
    int64_t key_layers = net->layers - setting(net, "num_kv_shared_layers", 0);
    bool values_are_keys = setting(net, "attention_k_eq_v", 0);
    attention_kind sliding = all, full = all;
    full.layers = config_count(net->config, "layer_types", "full_attention", net->layers);
    full.key_layers = config_count(net->config, "layer_types", "full_attention", key_layers);
    full.value_layers = values_are_keys ? 0 : full.key_layers;
    full.size = setting(net, "global_head_dim", all.size);
    if (values_are_keys)
        full.key_heads = setting(net, "num_global_key_value_heads", all.key_heads);
    sliding.layers = all.layers - full.layers;
    sliding.key_layers = sliding.value_layers = key_layers - full.key_layers;
    add_projections(net, sliding);
    add_projections(net, full);
}

static void add_head_attention(model *net, int64_t layers, int64_t heads) {
    bool has_one_key = setting(net, "multi_query", 0) && !setting(net, "new_decoder_architecture", 0);
    attention_kind all = {layers, layers, layers,
                          heads,  1,      setting(net, "head_dim kv_channels", net->hidden / heads)};
    if (!has_one_key)
        all.key_heads = setting(net, "num_key_value_heads num_kv_heads multi_query_group_num", heads);
    if (config_has(net->config, "global_head_dim") && config_count(net->config, "layer_types", "*", 1) > 0)
        add_two_kinds(net, all);
    else
        add_projections(net, all);
}

/* Queries and keys; values and their gate; a decay and a strength for each head. */
static void add_gated_delta_net(model *net, int64_t layers) {
    int64_t heads = setting(net, "linear_num_value_heads", 0);
    int64_t keys = times(setting(net, "linear_num_key_heads", 0), setting(net, "linear_key_head_dim", 0));
    int64_t values = times(heads, setting(net, "linear_value_head_dim", 0));
    usage used = {PART_LINEAR_ATTENTION, net->tokens, layers, 0};
    for (int i = 0; i < 2; i++) {
        model_add_linear(net, used, net->hidden, keys, false);
        model_add_linear(net, used, net->hidden, values, false);
        model_add_linear(net, (usage){PART_UNQUANTIZED, net->tokens, layers, 0}, net->hidden, heads, false);
    }
    model_add_linear(net, used, values, net->hidden, false);
    calls_remark(net->calls, "left out the recurrence within linear attention in %" PRId64 " layers", layers);
}

static int64_t count_attention_layers(const model *net) {
    int64_t listed = config_count(net->config, "layer_types", "*attention", net->layers);
    if (listed >= 0)
        return listed - config_count(net->config, "layer_types", "linear_attention", net->layers);
    int64_t interval = setting(net, "full_attention_interval", 1);
    return interval ? net->layers / interval : 0;
}

void model_add_attention(model *net, int64_t heads) {
    int64_t layers = count_attention_layers(net);
    const char *unknown = config_has(net->config, "o_lora_rank swa_num_key_value_heads linear_attn_config "
                                                  "attention_other_setting num_attention_heads_per_layer");
    if (unknown) {
        calls_remark(net->calls,
                     "left out the attention of all %" PRId64 " layers, whose %s import does not know",
                     net->layers, unknown);
        return;
    }
    if (config_has(net->config, "index_n_heads sparse_attention_config"))
        calls_remark(net->calls, "left out the sparse attention's indexer in %" PRId64 " layers", layers);
    calls_remark(net->calls,
                 "left out the 2 products within attention in %" PRId64
                 " layers, which depend on the context's length",
                 layers);
    if (config_has(net->config, "kv_lora_rank"))
        add_latent_attention(net, (usage){PART_ATTENTION, net->tokens, layers, 0}, heads);
    else
        add_head_attention(net, layers, heads);
    if (layers < net->layers && config_has(net->config, "linear_num_value_heads"))
        add_gated_delta_net(net, net->layers - layers);
    else if (layers < net->layers)
        calls_remark(net->calls, "left out the linear attention or other mixing of %" PRId64 " layers",
                     net->layers - layers);
}
