// wgmma_from_registers at a width of 8, for a B with k contiguous. Only on sm_90a.
#pragma once

#include "ptx/wgmma.cuh"

namespace ptx {

#define PTX_NARROW_WGMMA(type)                                                                               \
    asm volatile("{ .reg .pred add; setp.ne.b32 add, %4, 0;\n"                                               \
                 "wgmma.mma_async.sync.aligned.m64n8k16.f32." type "." type                                  \
                 " {%0, %1, %2, %3}, {%5, %6, %7, %8}, %9, add, 1, 1, 0; }"                                  \
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                                            \
                 : "r"(int{add}), "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b))

template <rl_type Operands>
PTX_DEVICE void narrow_wgmma(float *d, const uint32_t *a, uint64_t b, bool add) {
    static_assert(Operands == RL_F16 || Operands == RL_BF16, "wgmma multiplies fp16 or bf16");
    if constexpr (Operands == RL_F16)
        PTX_NARROW_WGMMA("f16");
    else
        PTX_NARROW_WGMMA("bf16");
}

#undef PTX_NARROW_WGMMA

} // namespace ptx
