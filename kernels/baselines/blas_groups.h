/* A grouped product as one call of cublasGemmGroupedBatchedEx, which takes its sizes from the host. */
#ifndef RIDGELINE_BASELINES_BLAS_GROUPS_H
#define RIDGELINE_BASELINES_BLAS_GROUPS_H

#include "blas.h"

typedef struct blas_groups blas_groups;

/* Declines what the function cannot take. */
int blas_check_groups(rl_call *call, const product *core);

/* `pointers` is device memory for three for each group. NULL after rl_fail. */
blas_groups *blas_groups_open(rl_call *call, const product *core, void **pointers);
void blas_groups_close(blas_groups *self);

int blas_groups_multiply(rl_call *call, const blas_groups *self, void *workspace);

#endif
