/* A transformer whose linear layers are being added. */
#ifndef RIDGELINE_IMPORT_MODEL_H
#define RIDGELINE_IMPORT_MODEL_H

#include "import/model_family.h"
#include "import/model_quantization.h"

typedef struct {
    config_json *config;
    call_counts *calls;
    unsigned traits;
    rl_type type;
    int64_t tokens, layers, hidden;
    model_quantization quantization;
    int64_t quantized_count; /* of products that are left out */
} model;

static inline int64_t setting(const model *net, const char *keys, int64_t fallback) {
    return config_integer(net->config, keys, fallback);
}

/* A product of `rows` tokens in each of `layers`. They are shared out among `experts` unless that is 0. */
typedef struct {
    model_part part;
    int64_t rows, layers, experts;
} usage;

void model_add_linear(model *net, usage used, int64_t inputs, int64_t outputs, bool has_bias);

#endif
