// The tiles that have a lean kernel for each 16-bit type. Those of one kind differ only in the width of their
// wgmma, so that some tile fills whole waves.
#pragma once

#include "sm90/gemm/gemm.cuh"
#include "sm90/pipeline/paced_tile.cuh"

namespace rl::sm90 {

// Kinds of tile, by their warpgroups and their extent across the wgmmas. Wide ones store as they round.
template <class Plain, int Buffers>
using PacedIfWide = std::conditional_t<(Plain::n > 128), Paced<Plain, Buffers>, Plain>;
template <int N>
using Single64 = Tile<1, 1, N>;
template <int N>
using Double128 = Tile<2, 1, N>;
template <int N>
using Triple192 = PacedIfWide<Tile<3, 1, N>, 1>;
template <int N>
using Double256 = PacedIfWide<Tile<2, 2, N>, 2>;
template <int N>
using Pingpong64 = Tile<2, 1, N, true>;
template <int N>
using Pingpong128 = PacedIfWide<Tile<2, 2, N, true>, 2>;

template <rl_type Type, bool Curved>
class LeanTable {
  public:
    std::vector<GemmTile> tiles;

    template <template <int> class Kind, int... Widths>
    void add() {
        (add_tile<Kind<Widths>>(), ...);
    }

    template <template <int> class Kind, int... Heights>
    void add_swapped() {
        (add_tile<Swapped<Kind<Heights>>>(), ...);
    }

  private:
    template <class Tile>
    void add_tile() {
        tiles.push_back({shape_of<Tile>(), sm90_gemm<Tile, forms_of(Type), Type, Curved>});
    }
};

template <rl_type Type>
std::vector<GemmTile> plain_kernels() {
    LeanTable<Type, false> table;
#ifndef RL_ONE_CONFIG
    table.template add<Double128, 256, 224, 192, 160, 144, 128, 96, 80, 64>();
    table.template add<Triple192, 192, 128>();
    table.template add<Pingpong128, 176, 128, 64>();
    table.template add<Pingpong64, 256>();
    table.template add<Single64, 192, 128, 112, 96, 80, 32>();
    table.template add_swapped<Double128, 240, 224, 208, 200, 192, 176, 160, 152, 144, 136, 120, 112, 96, 80,
                               72>();
    table.template add_swapped<Double256, 176, 160, 152, 120>();
    table.template add_swapped<Triple192, 184, 176, 144, 120>();
    table.template add_swapped<Pingpong128, 176, 168, 160, 152, 144>();
    table.template add_swapped<Single64, 112, 96, 80>();
#endif
    table.template add<Single64, 64>();
    table.template add_swapped<Double128, 88>();
    return table.tiles;
}

// For GELU and SiLU.
template <rl_type Type>
std::vector<GemmTile> curved_kernels() {
    LeanTable<Type, true> table;
#ifndef RL_ONE_CONFIG
    table.template add<Double128, 256, 192, 128, 104, 64>();
    table.template add<Triple192, 192>();
    table.template add<Pingpong128, 152, 128>();
    table.template add<Single64, 112, 96, 80, 32>();
    table.template add_swapped<Double128, 208, 200, 160, 144, 112, 96, 88, 80>();
    table.template add_swapped<Pingpong128, 176, 168, 152, 144, 136, 120, 64>();
#endif
    table.template add<Single64, 64>();
    table.template add_swapped<Pingpong128, 160>();
    return table.tiles;
}

} // namespace rl::sm90
