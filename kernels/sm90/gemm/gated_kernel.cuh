// The GEMM kernel with a gate. A third warp loads B1's tile, behind B0's, and one wgmma spans both.
#pragma once

#include "sm90/epilogue/gate.cuh"
#include "sm90/gemm/block.cuh"

namespace rl::sm90 {

// The schedule and the output are those of the result, and `b` loads B0.
struct GatedParameters : GemmParameters {
    BoxLoader up;
    Gate gate;
};

template <class Tile, unsigned Forms, int Type>
struct GatedBlock : GemmBlock<Doubled<Tile>, Forms, GatedEpilogue<Tile, Type>> {
    static_assert(Tile::n % 32 == 0, "four blocks each multicast whole groups of 8 rows of a half");
    using Epilogue = GatedEpilogue<Tile, Type>;
    using Plain = GemmBlock<Doubled<Tile>, Forms, Epilogue>;
    using Queue = WorkQueue<Tile, false>;

    const GatedParameters &p;

    PTX_DEVICE GatedBlock(const GatedParameters &p, uint32_t shared, int warp)
        : Plain(p, shared, warp), p(p) {}

    PTX_DEVICE void set_up(int index) const {
        if (ptx::elect_one())
            this->ring().template initialise_up_to<most_stages_of<Doubled<Tile>>>(index, 3, Tile::warps);
    }

    template <class Start>
    PTX_DEVICE void produce(int producer, Start start) const {
        const Ring stages = this->ring();
        const BoxLoader &loader = producer == 0 ? p.a : producer == 1 ? p.b : p.up;
        const auto starts_loading = [&] {
            start();
            ptx::wait_for_previous_kernel();
            return producer < 3;
        };
        const int first_row = producer == 0 ? 0 : Tile::m + (producer - 1) * Tile::n;
        loader.run_after<Queue>(starts_loading, producer == 0 ? Side::a : Side::b, p.schedule, stages,
                                first_row * row_bytes);
    }

    PTX_DEVICE void consume() const {
        const Seat seat = take_seat<Tile>(this->shared, this->warp);
        Consumer<Doubled<Tile>, Forms, Epilogue, Queue>(p, this->ring(), seat, Queue(p.schedule),
                                                        Epilogue(p.output, seat, p.gate))
            .run();
    }
};

template <class Tile, unsigned Forms, int Type>
PTX_KERNEL(Tile::threads, 1)
void sm90_gated_gemm(PTX_PARAMETERS(GatedParameters) p) {
    run_block<GatedBlock<Tile, Forms, Type>>(p);
}

} // namespace rl::sm90
