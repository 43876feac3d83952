// The inputs of b2b as its kernels read them. Ragged ones are first copied into scratch, as for gemm.
#pragma once

#include "core/output.cuh"

// For rl_kernel.accepts, after the family's own "b2b type=... acc".
#define RL_B2B_KEYS                                                                                          \
    "out mul batch alpha0 beta0 bias0 act0=none,relu,gelu,silu alpha1 beta1 bias1 act1=none,relu,gelu,silu"

namespace rl::b2b {

struct Operands {
    Matrix a, b0, b1;
    Matrix c0; // a matrix has rows that start at multiples of 4 bytes, and zeros to the next one
    int k0;
    rl_epilogue epilogue0;
    Output<RowMajor> output;

    PTX_HOST_DEVICE int m() const { return a.extent; }
    PTX_HOST_DEVICE int n0() const { return b0.extent; }
    PTX_HOST_DEVICE int n1() const { return b1.extent; }
};

size_t repack_bytes(const rl_problem &problem);

// Adds the launches of the copies that the case needs, if any, and says where everything then is.
int place_operands(rl_call *call, Operands &operands);

} // namespace rl::b2b
