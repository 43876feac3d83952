// sm80's general kernels: groups, gates, 8-bit operands and TF32.
#pragma once

#include <ridgeline/kernel.h>

namespace rl::sm80 {

int list_general_gemm(rl_call *call);
int plan_general_gemm(rl_call *call);

} // namespace rl::sm80
