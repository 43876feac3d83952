/* What a model's code decides, and its config does not say. */
#ifndef RIDGELINE_IMPORT_MODEL_FAMILY_H
#define RIDGELINE_IMPORT_MODEL_FAMILY_H

#include "import/call_counts.h"
#include "import/config_json.h"

enum {
    PLAIN_MLP = 1, /* no gate beside the up projection */
    QKV_BIAS = 2,
    OUTPUT_BIAS = 4,
    MLP_BIAS = 8,
    BIASES = QKV_BIAS | OUTPUT_BIAS | MLP_BIAS,
    HEAD_BIAS = 16,
    ROUTER_BIAS = 32,
    NO_OUTPUT_BIAS = 64, /* whatever attention_bias says */
    NO_HEAD = 128,
    WEIGHTS_K_BY_N = 256,
    GATED_QUERY = 512,
    SHARED_EXPERT = 1024, /* one, as wide as the others */
    GATED_SHARED_EXPERT = 2048,
    DOUBLED_WIDTH = 4096, /* intermediate_size covers the gate and the up projection together */
};

/* The traits of the config's model_type and architectures. Notes a guess. */
unsigned model_family_traits(config_json *config, call_counts *calls);

/* A text_config is saved without the settings that equal its family's defaults. This puts them back. */
void model_family_add_defaults(config_json *config, call_counts *calls);

#endif
