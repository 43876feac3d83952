/* An operator's argument in a PyTorch trace. */
#ifndef RIDGELINE_IMPORT_TORCH_ARGUMENT_H
#define RIDGELINE_IMPORT_TORCH_ARGUMENT_H

#include "import/call_counts.h"

/* As the profiler prints them: "[4,3]", "[3,1]", "c10::Half", "[True, False]". Empty where it has none. */
typedef struct {
    char sizes[128], strides[128], type[48], value[64];
} torch_argument;

/* Notes a type that cases lack as left out. */
bool torch_read_type(call_counts *calls, const torch_argument *tensor, rl_type *type);

/* Notes that a trace does not say whether TF32 was allowed. */
void torch_note_precision(call_counts *calls, rl_type type);

#endif
