// simt's one general kernel, the fallback for every case of `gemm` and `grouped`.
#pragma once

#include <ridgeline/kernel.h>

namespace rl::simt {

int list_general_gemm(rl_call *call);
int plan_general_gemm(rl_call *call);

} // namespace rl::simt
