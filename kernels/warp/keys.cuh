// Parts of rl_kernel.accepts for `gemm` and `grouped`.
#pragma once

#define RL_MATRIX_KEYS "layout lda ldb ldd offset alpha beta bias act=none,relu,gelu,silu"
#define RL_BATCH_AND_SPLIT_KEYS "batch batching split_k split_mode"

// After the family's own "gemm type=... acc=...".
#define RL_GEMM_KEYS "out mul " RL_MATRIX_KEYS " " RL_BATCH_AND_SPLIT_KEYS

// For the general kernel, after the types.
#define RL_GENERAL_GEMM_KEYS "gate shared " RL_MATRIX_KEYS " " RL_BATCH_AND_SPLIT_KEYS
#define RL_GENERAL_GROUPED_KEYS "gate groups ragged " RL_MATRIX_KEYS
#define RL_8_BIT_KEYS "type=e4m3,e5m2,i8 b_type scale acc=f32,fast,i32 out=f16,bf16,f32,e4m3,i32"
