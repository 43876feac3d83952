/* PyTorch's convolutions as cases. */
#ifndef RIDGELINE_IMPORT_TORCH_CONVOLUTION_H
#define RIDGELINE_IMPORT_TORCH_CONVOLUTION_H

#include "import/torch_argument.h"

void add_torch_convolution(call_counts *calls, const torch_argument *arguments);
void add_torch_convolution_backward(call_counts *calls, const torch_argument *arguments);

#endif
