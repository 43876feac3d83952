/* PyTorch's operators as cases. */
#ifndef RIDGELINE_IMPORT_TORCH_OPS_H
#define RIDGELINE_IMPORT_TORCH_OPS_H

#include "import/torch_argument.h"

enum { TORCH_MOST_ARGUMENTS = 12 };

typedef struct {
    char name[96];
    torch_argument arguments[TORCH_MOST_ARGUMENTS];
} torch_call;

/* Operators nest (linear calls addmm, conv2d calls convolution), so only one level is of interest. */
bool torch_operator_is_counted(const char *name);
void add_torch_call(call_counts *calls, const torch_call *call);

#endif
