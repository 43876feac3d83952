// wgmma on the emulator: the accumulators hold poison until the wait.
#pragma once

#include "emulator/hopper.h"
#include "ptx/wgmma_descriptor.cuh"

#include <type_traits>

namespace ptx {

namespace detail {

template <int N, rl_type Operands, class Register>
constexpr emulator::WgmmaForm wgmma_form(bool transposed_a, bool transposed_b) {
    constexpr rl_type sums = std::is_same_v<Register, float> ? RL_F32 : RL_F16;
    static_assert(N % (N > 64 ? 8 : 16) == 0 && N >= 16 && N <= 256, "there is no form of this width");
    static_assert(Operands == RL_F16 || (Operands == RL_BF16 && sums == RL_F32), "wgmma has no such form");
    return {N, Operands, sums, transposed_a, transposed_b};
}

} // namespace detail

inline void wgmma_fence(EMULATOR_SITE) {
    emulator::wgmma_fence(site);
}

inline void wgmma_commit(EMULATOR_SITE) {
    emulator::wgmma_commit(site);
}

template <int Pending>
void wgmma_wait(EMULATOR_SITE) {
    emulator::wgmma_wait(Pending, site);
}

template <class Register, int Count>
void pin_registers(Register (&)[Count]) {}

template <int N, rl_type Operands, bool TransposedA, bool TransposedB, class Register>
void wgmma(Register *d, uint64_t a, uint64_t b, bool add, EMULATOR_SITE) {
    emulator::wgmma(detail::wgmma_form<N, Operands, Register>(TransposedA, TransposedB), d, nullptr, a, b,
                    add, site);
}

template <int N, rl_type Operands, bool TransposedB, class Register>
void wgmma_from_registers(Register *d, const uint32_t *a, uint64_t b, bool add, EMULATOR_SITE) {
    emulator::wgmma(detail::wgmma_form<N, Operands, Register>(false, TransposedB), d, a, 0, b, add, site);
}

} // namespace ptx
