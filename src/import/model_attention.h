/* The projections around a model's attention. */
#ifndef RIDGELINE_IMPORT_MODEL_ATTENTION_H
#define RIDGELINE_IMPORT_MODEL_ATTENTION_H

#include "import/model.h"

void model_add_attention(model *net, int64_t heads);

#endif
