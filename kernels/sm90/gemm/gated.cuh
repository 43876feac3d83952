// The gemm operation with a gate.
#pragma once

#include "sm90/gemm/gated_kernel.cuh"
#include "sm90/plan/whole_tiles.cuh"

namespace rl::sm90 {

using GatedTile = TileKernel<GatedParameters>;

template <unsigned Forms, int Type, class... Tiles>
std::vector<GatedTile> gated_kernels() {
    return {{shape_of<Doubled<Tiles>>(), sm90_gated_gemm<Tiles, Forms, Type>}...};
}

// B1's tile must begin on a slab, so with n contiguous the widths are multiples of 64.
template <rl_type Type>
std::vector<GatedTile> lean_gated_kernels() {
    return gated_kernels<forms_of(Type), Type,
#ifndef RL_ONE_CONFIG
                         Tile<2, 1, 128>, Tile<2, 1, 64>, Tile<1, 1, 128>, Tile<1, 1, 32>,
#endif
                         Tile<1, 1, 64>>();
}

int list_gated_gemm(rl_call *call);
int plan_gated_gemm(rl_call *call);

} // namespace rl::sm90
