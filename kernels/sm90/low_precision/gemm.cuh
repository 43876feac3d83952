// The gemm and grouped operations on 8-bit operands, and on fp32 ones that may be rounded.
#pragma once

#include "warp/keys.cuh"

#include <ridgeline/kernel.h>

#define SM90_LOW_PRECISION_GEMM                                                                              \
    "gemm " RL_8_BIT_KEYS " shared " RL_MATRIX_KEYS " " RL_BATCH_AND_SPLIT_KEYS                              \
    "; gemm type=f32 mul=tf32,f16,bf16 out=f16,bf16,f32,e4m3 shared " RL_MATRIX_KEYS                         \
    " " RL_BATCH_AND_SPLIT_KEYS "; gemm type=e4m3 scale gate out=f16,bf16 k>=1 " RL_MATRIX_KEYS
#define SM90_LOW_PRECISION_GROUPED                                                                           \
    "grouped type=e4m3,e5m2 b_type acc=f32,fast scale groups out=f16,bf16,f32,e4m3 " RL_MATRIX_KEYS          \
    "; grouped type=e4m3 scale gate groups out=f16,bf16 k>=1 " RL_MATRIX_KEYS

namespace rl::sm90::low_precision {

// These serve either operation.
bool takes(const rl_problem &problem);
int list(rl_call *call);
int plan(rl_call *call);

} // namespace rl::sm90::low_precision
