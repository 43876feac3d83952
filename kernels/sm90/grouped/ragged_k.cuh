// The grouped operation where the groups differ in k.
#pragma once

#include "sm90/grouped/ragged_k_kernel.cuh"
#include "sm90/pipeline/paced_tile.cuh"
#include "sm90/plan/whole_tiles.cuh"

namespace rl::sm90 {

using RaggedKTile = TileKernel<RaggedKParameters>;

template <unsigned Forms, int Type, class... Tiles>
std::vector<RaggedKTile> ragged_k_kernels() {
    return {{shape_of<Tiles>(), sm90_ragged_k<Tiles, Forms, Type>}...};
}

template <rl_type Type>
std::vector<RaggedKTile> lean_ragged_k_kernels() {
    return ragged_k_kernels<forms_of(Type), Type,
#ifndef RL_ONE_CONFIG
                            Tile<2, 1, 256>, Tile<2, 1, 128>, Paced<Tile<2, 2, 128, true>>,
                            Paced<Tile<2, 2, 192, true>>, Paced<Tile<2, 3, 128, true>>,
#endif
                            Tile<1, 1, 64>>();
}

int list_ragged_k(rl_call *call);
int plan_ragged_k(rl_call *call);

} // namespace rl::sm90
