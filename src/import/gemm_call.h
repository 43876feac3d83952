/* A GEMM as another library states it: D (m x n) = A (m x k) B (k x n), each stored in either order. */
#ifndef RIDGELINE_IMPORT_GEMM_CALL_H
#define RIDGELINE_IMPORT_GEMM_CALL_H

#include "import/call_counts.h"

typedef struct {
    rl_type type;
    bool column_major; /* after any transposition */
    int64_t ld;        /* 0 for dense */
    bool has_batch_stride;
    int64_t batch_stride;
} call_matrix;

typedef struct {
    int64_t m, n, k, batch;
    int64_t count; /* how often it was made */
    call_matrix a, b, d;
    rl_type acc;
    rl_type f32_mul; /* what f32 operands may be rounded to */
    rl_batching batching;
    rl_epilogue epilogue; /* a vector runs along D's contiguous dimension */
    rl_split split;
    rl_scale scale;
    int64_t group_size; /* of int4 weights; 0 for the default */
    rl_zero_points zero_points;
    int64_t groups; /* 0 unless it is a grouped GEMM, whose result is row-major */
    rl_ragged ragged;
    rl_spread spread;
} gemm_call;

#define GEMM_CALL_DEFAULTS .batch = 1, .count = 1, .acc = RL_F32, .f32_mul = RL_F32, .epilogue.alpha = 1

/* Adds the row-major case that does the same work on the same memory. */
void add_gemm_call(call_counts *calls, gemm_call call);

/* What another program calls a type. A table of these ends with a zeroed row. */
typedef struct {
    const char *name;
    rl_type type;
} type_name;

/* In any letter case. Notes a type that the table lacks as left out. */
bool read_tensor_type(call_counts *calls, const type_name *known, const char *name, rl_type *type);

/* Reads the R_16F of cuBLASLt and the CUDA_R_16F(2) of cuBLAS. Notes a type that cases lack as left out. */
bool read_cuda_type(call_counts *calls, const char *name, rl_type *type);

/* The same for COMPUTE_32F and its kin, and for the data types that older calls pass instead. */
bool read_compute_type(call_counts *calls, const char *name, gemm_call *call);

#endif
