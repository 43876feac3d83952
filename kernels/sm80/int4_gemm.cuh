// The gemm operation on int4 weights.
#pragma once

#include <ridgeline/kernel.h>

namespace rl::sm80 {

int list_int4_gemm(rl_call *call);
int plan_int4_gemm(rl_call *call);

} // namespace rl::sm80
