#include "import/model_family.h"

#include <string.h>

#include "util/memory.h"
#include "util/text.h"

static const struct {
    const char *model_types; /* each between spaces */
    unsigned traits;
} families[] = {
    {" llama mllama_text_model mistral mistral4 mixtral ministral ministral3 qwen3 qwen3_moe qwen3_vl_text "
     "qwen3_vl_moe_text gemma gemma2 gemma3_text gemma4_text phi3 phimoe olmo olmo2 olmo3 olmoe granite granitemoe "
     "granitemoeshared cohere cohere2 smollm3 deepseek deepseek_v2 deepseek_v3 deepseek_v32 kimi_k2 minicpm3 "
     "minimax_m2 ernie4_5 ernie4_5_moe exaone4 stablelm bitnet glm4_moe_lite glm_moe_dsa ",
     0},
    {" glm glm4 glm4_moe glm4v_moe_text seed_oss mimo ", NO_OUTPUT_BIAS},
    {" glm4v_text ", QKV_BIAS | NO_OUTPUT_BIAS},
    {" qwen ", QKV_BIAS | DOUBLED_WIDTH},
    {" qwen2 qwen2_vl qwen2_vl_text qwen2_5_vl qwen2_5_vl_text qwen2_5_omni_text ", QKV_BIAS},
    {" qwen2_moe ", QKV_BIAS | GATED_SHARED_EXPERT},
    {" qwen3_next qwen3_5_text qwen3_5_moe_text ", GATED_QUERY | GATED_SHARED_EXPERT},
    {" llama4_text ", SHARED_EXPERT},
    {" gpt_oss ", BIASES | ROUTER_BIAS},
    {" gpt2 ", PLAIN_MLP | BIASES | WEIGHTS_K_BY_N},
    {" gpt_neox gpt_bigcode opt bloom starcoder2 biogpt persimmon xglm ", PLAIN_MLP | BIASES},
    {" phi ", PLAIN_MLP | BIASES | HEAD_BIAS},
    {" gptj codegen ", PLAIN_MLP | MLP_BIAS | HEAD_BIAS},
    {" gpt_neo ", PLAIN_MLP | OUTPUT_BIAS | MLP_BIAS},
    {" falcon mpt nemotron apertus arcee ", PLAIN_MLP},
    {" bert roberta xlm-roberta xlm-roberta-xl camembert distilbert albert electra mpnet deberta-v2 ernie "
     "megatron-bert layoutlm vit deit dinov2 clip_text_model clip_vision_model siglip_text_model "
     "siglip_vision_model ",
     PLAIN_MLP | BIASES | NO_HEAD},
    {" modernbert nomic_bert eurobert ", NO_HEAD},
};

/* LlamaModel and LlamaForSequenceClassification have a vocab_size, but compute no logits over it. */
static bool lacks_head(config_json *config) {
    static const char *const endings[] = {"Model\"", "Classification\"", "QuestionAnswering\"", "MaskedLM\"",
                                          "CTC\""};
    const char *names = config_text(config, "architectures");
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (strstr(names, endings[i]))
            return !strstr(names, "HeadModel") && !strstr(names, "Chat");
    return false;
}

unsigned model_family_traits(config_json *config, call_counts *calls) {
    unsigned head = lacks_head(config) ? NO_HEAD : 0;
    char name[64];
    TEXT_SET(name, " %.60s ", config_text(config, "model_type"));
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strstr(families[i].model_types, name))
            return families[i].traits | head;
    const char *activation = config_text(config, "hidden_act hidden_activation activation_function");
    bool is_plain = (strstr(activation, "gelu") || strstr(activation, "relu")) && !strstr(name, "gemma");
    calls_remark(calls, "assumed the usual layers, with %s MLP, since import does not know the model_type%s",
                 is_plain ? "an ungated" : "a gated", name[2] ? name : "");
    return (is_plain ? PLAIN_MLP : 0) | head;
}

void model_family_add_defaults(config_json *config, call_counts *calls) {
    static const char *const keys[] = {
        "hidden_size", "intermediate_size",   "num_hidden_layers", "num_attention_heads",
        "vocab_size",  "num_key_value_heads", "head_dim"};
    static const struct {
        const char *model_type;
        int64_t values[COUNT_OF(keys)]; /* 0 where it follows from the others */
    } defaults[] = {{"llama", {4096, 11008, 32, 32, 32000}},
                    {"mistral", {4096, 14336, 32, 32, 32000, 8}},
                    {"qwen2", {4096, 22016, 32, 32, 151936, 32}},
                    {"qwen3", {4096, 22016, 32, 32, 151936, 32, 128}},
                    {"gemma", {3072, 24576, 28, 16, 256000, 16, 256}},
                    {"gemma2", {2304, 9216, 26, 8, 256000, 4, 256}},
                    {"gemma3_text", {2304, 9216, 26, 8, 262208, 4, 256}}};
    char added[160] = "";
    for (size_t i = 0; i < COUNT_OF(defaults) && config_has(config, "text_config"); i++) {
        if (strcmp(config_text(config, "model_type"), defaults[i].model_type) != 0)
            continue;
        for (size_t key = 0; key < COUNT_OF(keys); key++)
            if (defaults[i].values[key] && config_set_default(config, keys[key], defaults[i].values[key]))
                TEXT_APPEND(added, "%s%s", added[0] ? ", " : "", keys[key]);
    }
    if (added[0])
        calls_remark(calls, "assumed the model_type's defaults for %s", added);
}
