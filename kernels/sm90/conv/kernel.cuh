// The implicit-GEMM kernel, for the files that instantiate it. One kernel serves all three passes.
// Its ring, mainloop and partial sums are GEMM's. Only here can a work item be empty.
#pragma once

#include "sm90/conv/epilogue.cuh"
#include "sm90/conv/loader.cuh"
#include "sm90/pipeline/block.cuh"
#include "sm90/pipeline/mainloop.cuh"
#include "sm90/plan/plan.cuh"

#include <vector>

namespace rl::sm90 {

struct ConvParameters {
    Schedule schedule;
    RingShape ring;
    int form;
    Exchange exchange;
    Window window;
    ConvLoader loaders[2];
    ConvOutput output;
};

template <class Tile>
class ConvConsumer {
  public:
    PTX_DEVICE ConvConsumer(const ConvParameters &p, const Ring &ring, const Seat &seat,
                            PhaseQueue<Tile> &queue, Work &first)
        : p(p), seat(seat), ring(ring), queue(queue), epilogue(p.output, seat), work(first) {}

    PTX_DEVICE void run() {
        uint32_t turn = 0;
        do {
            if (!Tile::pingpong || static_cast<int>(turn % 2) == seat.warpgroup)
                do_item(turn);
            else
                ring.skip(work.k_end - work.k_begin);
            turn++;
            ptx::sync_warp(); // or ptxas keeps the state of the mainloop out of uniform registers
        } while (queue.next(work));
        leave_team(p.ring.sharers > 1, epilogue);
    }

  private:
    PTX_DEVICE void do_item(uint32_t turn) {
        epilogue.begin(work);
        Sums<Tile, float> sums;
        clear(sums.registers);
        if (Tile::pingpong && turn > 0)
            ptx::barrier_wait(ring.turn_barrier(seat.warpgroup), (turn - 1) / 2 % 2);
        const int steps = work.k_end - work.k_begin;
        if (steps == 0) {
            ptx::wait_for_previous_kernel(); // as the loaders do for other items
            if (Tile::pingpong && ptx::elect_one())
                ptx::barrier_arrive(ring.turn_barrier(seat.warpgroup ^ 1));
        } else if constexpr (Tile::overlaps) {
            multiply_overlapped<Tile, float_forms>(sums.registers, p.form, ring, seat, steps, [](int) {});
        } else {
            multiply<Tile, float_forms>(sums.registers, p.form, ring, seat, steps);
        }
        PTX_UNROLL
        for (int f = 0; f < Tile::fragments; f++)
            ptx::pin_registers(sums.registers[f]);
        if (work.m + seat.row < p.output.m)
            store(sums);
    }

    PTX_DEVICE void store(const Sums<Tile, float> &sums) {
        const WarpPartials<Tile> partials(p.exchange, p.schedule, seat);
        if (work.gathers == 0 && !work.finishes)
            return partials.put(sums, work);
        if (work.gathers == 0 && p.output.is_plain)
            return epilogue.store_plain(work, sums);
        partials.gather(sums, work, seat, p.output.m - work.m, epilogue);
    }

    const ConvParameters &p;
    const Seat &seat;
    Ring ring;
    PhaseQueue<Tile> &queue;
    ConvEpilogue<Tile> epilogue;
    Work &work;
};

// For run_block.
template <class Tile>
struct ConvBlock {
    static constexpr int consumer_warps = 4 * Tile::consumers,
                         producer_registers = Tile::moves_registers ? 56 : 0;
    static constexpr bool producers_look_ahead = false;

    const ConvParameters &p;
    uint32_t shared;
    int warp;
    PhaseQueue<Tile> queue;
    Work work = {};

    PTX_DEVICE ConvBlock(const ConvParameters &p, uint32_t shared, int warp)
        : p(p), shared(shared), warp(warp), queue(after_initialising_barriers()) {}

    PTX_DEVICE Ring ring() const { return {p.ring, shared, Tile::stages_offset}; }
    PTX_DEVICE int sharers() const { return p.ring.sharers; }
    PTX_DEVICE bool feeds_reduction() const { return p.schedule.reduction == Reduction::global; }

    // The whole block waits for these, so nothing comes before them.
    PTX_DEVICE PhaseQueue<Tile> after_initialising_barriers() const {
        const int producer = warp - consumer_warps;
        if (ptx::elect_one()) {
            if (producer < 0)
                ring().initialise(warp, consumer_warps, 2, Tile::warps);
            else if (producer >= 2)
                ptx::prefetch_tensor_map(&p.loaders[producer - 2].map);
        }
        return {p.schedule, p.window};
    }

    // Every block has a first item.
    PTX_DEVICE void set_up(int) { queue.next(work); }

    template <class Start>
    PTX_DEVICE void produce(int producer, Start start) {
        start();
        ptx::wait_for_previous_kernel();
        if (producer < 2 && ptx::elect_one())
            p.loaders[producer].run(producer == 0 ? Side::a : Side::b, p.schedule, p.window, queue, work,
                                    ring());
    }

    PTX_DEVICE void consume() {
        const Seat seat = take_seat<Tile>(shared, warp);
        ConvConsumer<Tile>(p, ring(), seat, queue, work).run();
    }
};

template <class Tile>
PTX_KERNEL(Tile::threads, 1)
void sm90_conv(PTX_PARAMETERS(ConvParameters) p) {
    run_block<ConvBlock<Tile>>(p);
}

struct ConvTile {
    TileShape shape;
    ptx::Kernel<ConvParameters> kernel;
};

template <class Tile>
ConvTile conv_tile(bool deep) {
    return {shape_of<Tile>(), deep ? sm90_conv<WithDepth<Tile, true>> : sm90_conv<WithDepth<Tile, false>>};
}

// Each list is compiled in a file of its own.
std::vector<ConvTile> large_conv_tiles(bool deep);
std::vector<ConvTile> small_conv_tiles(bool deep);

} // namespace rl::sm90
