// The grouped operation where the groups differ in m.
#pragma once

#include "sm90/grouped/ragged_m_kernel.cuh"
#include "sm90/plan/whole_tiles.cuh"

namespace rl::sm90 {

// The shape is that of the swapped tile: its m counts the result's columns, and its n the most rows.
using RaggedMTile = TileKernel<RaggedMParameters>;

template <unsigned Forms, int Type, class... Tiles>
std::vector<RaggedMTile> ragged_m_kernels() {
    return {{shape_of<Tiles>(), sm90_ragged_m<Tiles, Forms, Type>}...};
}

template <rl_type Type, bool Gated>
std::vector<RaggedMTile> lean_ragged_m_kernels() {
    constexpr unsigned forms = forms_of(Type);
#ifdef RL_ONE_CONFIG
    return ragged_m_kernels<forms, Type, RaggedTile<2, 96, Gated>>();
#else
    if constexpr (Gated)
        return ragged_m_kernels<forms, Type, RaggedTile<2, 128, true>, RaggedTile<1, 64, true>>();
    else
        return ragged_m_kernels<forms, Type, RaggedTile<2, 256, false>, RaggedTile<1, 128, false>>();
#endif
}

// One way to run it. It travels in rl_candidate::data.
struct RaggedMChoice {
    int tile_index;
    int tallest; // rows
    int team_size;
    bool claims; // tiles from a counter
    int stages, teams;
};

int list_ragged_m(rl_call *call);
int plan_ragged_m(rl_call *call);

} // namespace rl::sm90
