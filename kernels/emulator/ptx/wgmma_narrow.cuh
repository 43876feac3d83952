// wgmma at a width of 8, on the emulator.
#pragma once

#include "ptx/wgmma.cuh"

namespace ptx {

template <rl_type Operands>
void narrow_wgmma(float *d, const uint32_t *a, uint64_t b, bool add, EMULATOR_SITE) {
    static_assert(Operands == RL_F16 || Operands == RL_BF16, "wgmma multiplies fp16 or bf16");
    emulator::wgmma({8, Operands, RL_F32, false, false}, d, a, 0, b, add, site);
}

} // namespace ptx
