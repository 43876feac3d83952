/* Our types and numbers as cuBLAS and cuBLASLt take them, and the cases that both accept. */
#ifndef RIDGELINE_BASELINES_CUBLAS_TYPES_H
#define RIDGELINE_BASELINES_CUBLAS_TYPES_H

#include <cublas_v2.h>

#include "product.h"

#define MATRIX_KEYS "layout lda ldb ldd offset alpha beta bias act=none,relu,gelu,silu gate"
#define FLOAT_KEYS "type acc out=f16,bf16,f32,e4m3 mul=f16,bf16,f32,tf32 " MATRIX_KEYS
#define EVERY_GEMM "gemm batch batching shared " FLOAT_KEYS
#define EVERY_GROUPED "grouped ragged " FLOAT_KEYS

enum { VENDOR_WORKSPACE_BYTES = 32 << 20 };

cudaDataType_t cuda_type(rl_type type);
cublasComputeType_t compute_type(const product *core);

/* Of alpha and beta. */
cudaDataType_t scalar_type(const product *core);

typedef union {
    float single;
    uint16_t half;
    int32_t whole;
} scalar;

scalar scalar_for(const product *core, float value);

/* The version of cuBLAS as loaded. */
const char *cublas_versions(void);

#endif
