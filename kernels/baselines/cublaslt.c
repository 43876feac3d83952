/* The `cublaslt` baseline. It widens int4 weights beforehand, and so is the plain 16-bit GEMM of their shape.
 */
#include "conv_tensors.h"
#include "lt/plugin.h"

#define EIGHT_BIT_KEYS                                                                                       \
    "type=e4m3,e5m2,i8 b_type scale acc=f32,fast,i32 out=f16,bf16,f32,e4m3,i32 " MATRIX_KEYS

static const route base = {.packs_weights = true};

static int list(rl_call *call) {
    return lt_list(call, base);
}

static int list_named(rl_call *call, const char *name) {
    return lt_list_named(call, base, name);
}

RL_KERNEL = {
    RL_KERNEL_HEADER,
    .name = "cublaslt",
    .accepts = EVERY_GEMM
    " b_type group_size zero_points; " EVERY_GROUPED " b_type group_size zero_points; "
    "gemm batch batching shared " EIGHT_BIT_KEYS "; grouped ragged " EIGHT_BIT_KEYS "; " EVERY_CONV "; "
    "b2b type acc out mul batch alpha0 beta0 bias0 act0=none,relu,gelu,silu alpha1 beta1 bias1 "
    "act1=none,relu,gelu,silu",
    .role = RL_ROLE_BASELINE,
    .list = list,
    .list_named = list_named,
    LT_FUNCTIONS,
};
