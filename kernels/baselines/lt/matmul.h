/* One call of cublasLtMatmul: its descriptors, and the algorithms that it can take. */
#ifndef RIDGELINE_BASELINES_LT_MATMUL_H
#define RIDGELINE_BASELINES_LT_MATMUL_H

#include <cublasLt.h>

#include "baselines/cublas_types.h"
#include "choice.h"

enum { LT_MOST_PICKS = 64 };

typedef struct {
    cublasLtMatmulAlgo_t opaque;
    size_t workspace_bytes;
} lt_algorithm;

typedef struct {
    product core;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t a, b, c, d;
} lt_matmul;

/* Close it even if this fails. */
int lt_matmul_open(rl_call *call, lt_matmul *self, const product *core);
void lt_matmul_close(lt_matmul *self);

/* The heuristic's picks, best first. Returns how many there are, up to `most` and to LT_MOST_PICKS. */
int lt_matmul_suggest(const lt_matmul *self, size_t most_workspace, int most, lt_algorithm *picks);

/* False unless there is such an algorithm, and it serves this call at the case's precision. */
bool lt_matmul_accepts(const lt_matmul *self, const lt_settings *settings, size_t most_workspace,
                       lt_algorithm *found);

/* The ids of all algorithms for the call's types. Returns how many there are. */
int lt_matmul_ids(const lt_matmul *self, int most, int *ids);

/* An algorithm with none of its settings made, to ask for its capabilities. */
bool lt_matmul_blank(const lt_matmul *self, int id, lt_algorithm *blank);

int lt_matmul_run(rl_call *call, const lt_matmul *self, const lt_algorithm *algorithm, void *workspace,
                  void *stream);

lt_settings lt_settings_of(const lt_algorithm *algorithm);

/* Its CUBLASLT_NUMERICAL_IMPL_FLAGS. */
uint64_t lt_arithmetic(const lt_algorithm *algorithm);

/* Reads a capability of 32-bit values, and returns how many there are. */
int lt_capability(const lt_algorithm *algorithm, cublasLtMatmulAlgoCapAttributes_t name, int most,
                  int32_t *values);

#endif
