// The kernels of mixture-of-experts layers: grouped, gated or both.
#pragma once

#include "sm90/gemm/gated.cuh"
#include "sm90/grouped/ragged_k.cuh"
#include "sm90/grouped/ragged_m.cuh"

namespace rl::sm90 {

struct ExpertTiles {
    std::vector<RaggedMTile> ragged_m[2]; // without a gate, and with one
    std::vector<RaggedKTile> ragged_k;
    std::vector<GatedTile> gated;
};

template <rl_type Type>
ExpertTiles lean_expert_kernels() {
    return {{lean_ragged_m_kernels<Type, false>(), lean_ragged_m_kernels<Type, true>()},
            lean_ragged_k_kernels<Type>(),
            lean_gated_kernels<Type>()};
}

// Each is compiled in a file of its own.
ExpertTiles lean_f16_expert_tiles();
ExpertTiles lean_bf16_expert_tiles();
ExpertTiles general_expert_tiles();

// None unless has_usual_result.
inline ExpertTiles lean_expert_tiles(const rl_problem &problem) {
    if (!has_usual_result(problem))
        return {};
    return arithmetic_of(problem) == Arithmetic::bf16 ? lean_bf16_expert_tiles() : lean_f16_expert_tiles();
}

} // namespace rl::sm90
