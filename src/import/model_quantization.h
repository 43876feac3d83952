/* A model's quantization_config: the types and scales of its weights, and the layers that it exempts. */
#ifndef RIDGELINE_IMPORT_MODEL_QUANTIZATION_H
#define RIDGELINE_IMPORT_MODEL_QUANTIZATION_H

#include "import/config_json.h"
#include "import/gemm_call.h"

typedef enum {
    PART_ATTENTION,
    PART_LINEAR_ATTENTION,
    PART_MLP,
    PART_SHARED_EXPERTS,
    PART_EXPERTS,
    PART_UNQUANTIZED, /* routers and the head */
    MODEL_PARTS
} model_part;

typedef struct {
    char method[32];             /* empty if the model is not quantized */
    gemm_call call;              /* with the types and scales */
    bool has_case[MODEL_PARTS];  /* whether `call` states the part's weights */
    int64_t exempt[MODEL_PARTS]; /* in how many layers the part keeps the model's type */
} model_quantization;

/* `dense_layers` of the `layers` have a plain MLP. */
model_quantization model_quantization_read(config_json *config, rl_type type, int64_t layers,
                                           int64_t dense_layers, call_counts *calls);

#endif
