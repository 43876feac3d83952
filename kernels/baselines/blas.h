/* One call of cuBLAS's classic interface. */
#ifndef RIDGELINE_BASELINES_BLAS_H
#define RIDGELINE_BASELINES_BLAS_H

#include "cublas_types.h"
#include "sequence.h"

/* Declines sizes that the interface's ints cannot hold. */
int blas_check_sizes(rl_call *call, const product *core);

/* Creates the handle that all candidates share, if it is not there yet. */
int blas_open(rl_call *call);

/* core.d = alpha a b + beta core.d. The workspace has VENDOR_WORKSPACE_BYTES. */
int blas_multiply(rl_call *call, const product *core, bool hgemm, void *workspace);

/* The handle, set to the call's stream, the workspace and the product's precision. NULL after rl_fail. */
cublasHandle_t blas_handle(rl_call *call, const product *core, void *workspace);

#endif
