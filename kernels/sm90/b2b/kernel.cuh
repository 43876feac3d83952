// The wgmma kernel of b2b, and its table of tiles.
#pragma once

#include "sm90/b2b/consumer.cuh"
#include "sm90/b2b/producer.cuh"
#include "sm90/pipeline/block.cuh"

namespace rl::sm90::b2b {

// For run_block.
template <class Tile, rl_type Type, rl_type Accumulator>
struct FusedBlock : LoneBlock {
    static constexpr int consumer_warps = Tile::warps, producer_registers = Tile::n1 > 128 ? 24 : 40;

    const Parameters &p;
    uint32_t shared;
    int warp;
    Rings rings;

    PTX_DEVICE FusedBlock(const Parameters &p, uint32_t shared, int warp)
        : p(p), shared(shared), warp(warp), rings(after_prefetching_c()) {}

    // Memory is slow to answer, so this comes before all else.
    PTX_DEVICE Rings after_prefetching_c() const {
        if (warp == 0)
            Addends<Tile, Type>::of_first(p, shared).prefetch();
        if (warp == 1)
            Addends<Tile, Type>::of_second(p, shared).prefetch();
        return {p.layout, shared};
    }

    PTX_DEVICE void set_up(int) const {
        if (!ptx::elect_one())
            return;
        const int producer = warp - consumer_warps, index = warp / 4;
        if (producer >= 0 && producer < 3)
            ptx::prefetch_tensor_map(producer == 0 ? &p.a_map : producer == 1 ? &p.b0_map : &p.b1_map);
        if (index < 3)
            Rings::ring_of(index == 0   ? p.layout.a
                           : index == 1 ? p.layout.b0
                                        : p.layout.b1,
                           shared, index)
                .initialise(warp % 4, 4, 1, Tile::warps);
    }

    template <class Start>
    PTX_DEVICE void produce(int producer, Start start) const {
        start();
        load_operands<Tile>(p, rings, producer);
    }

    PTX_DEVICE void consume() const { Consumer<Tile, Type, Accumulator>(p, rings, shared, warp).run(); }
};

template <class Tile, rl_type Type, rl_type Accumulator>
PTX_KERNEL(Tile::threads, 1)
void sm90_b2b(PTX_PARAMETERS(Parameters) p) {
    static_assert(Tile::consumers == 2, "each of three warpgroups sets up one ring");
    run_block<FusedBlock<Tile, Type, Accumulator>>(p);
}

struct FusedKernel {
    ptx::Kernel<Parameters> kernel;
    rl::b2b::Geometry geometry;
    int threads;
    bool is_general;
};

template <rl_type Type, rl_type Accumulator, class... Tiles>
std::vector<FusedKernel> instantiate() {
    return {{sm90_b2b<Tiles, Type, Accumulator>,
             {Tiles::design, Tiles::m, Tiles::n0, Tiles::n1},
             Tiles::threads,
             Tiles::is_general}...};
}

// clang-format off
template <rl_type Type, rl_type Accumulator>
std::vector<FusedKernel> fused_kernels() {
    return instantiate<Type, Accumulator,
        //                   warpgroups   n0   n1
#ifndef RL_ONE_CONFIG
        FusedTile<Design::registers,  2,  64, 256, Epilogues::usual>,
        FusedTile<Design::registers,  2, 128,  64, Epilogues::usual>,
        FusedTile<Design::registers,  2, 128,  96, Epilogues::usual>,
        FusedTile<Design::registers,  2, 128, 128, Epilogues::usual>,
        FusedTile<Design::staged,     2,  64, 128, Epilogues::all>,
#endif
        FusedTile<Design::registers,  2,  64, 128, Epilogues::all>>();
}
// clang-format on

// Each is compiled in a file of its own.
std::vector<FusedKernel> f16_kernels();
std::vector<FusedKernel> bf16_kernels();
std::vector<FusedKernel> f16_accumulator_kernels();

} // namespace rl::sm90::b2b
