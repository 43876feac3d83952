// A block of the GEMM kernel: two warps load A and B, and the consumers take work items in turn.
#pragma once

#include "sm90/epilogue/cluster_reduction.cuh"
#include "sm90/epilogue/output.cuh"
#include "sm90/pipeline/block.cuh"
#include "sm90/pipeline/box_loader.cuh"
#include "sm90/pipeline/head_start.cuh"
#include "sm90/pipeline/mainloop.cuh"
#include "sm90/pipeline/stagger.cuh"

namespace rl::sm90 {

struct GemmParameters {
    RingShape ring;
    int form;
    ListedSchedule schedule;
    Exchange exchange;
    BoxLoader a, b;
    Output output;
    HeadStart head_starts[2];
};

template <class Tile, unsigned Forms, class Epilogue, class Queue = WorkQueue<Tile, Epilogue::is_general>>
class Consumer {
  public:
    PTX_DEVICE Consumer(const GemmParameters &p, const Ring &ring, const Seat &seat)
        : p(p), seat(seat), ring(ring), queue(p.schedule), epilogue(p.output, seat) {}

    PTX_DEVICE Consumer(const GemmParameters &p, const Ring &ring, const Seat &seat, const Queue &queue,
                        const Epilogue &epilogue)
        : p(p), seat(seat), ring(ring), queue(queue), epilogue(epilogue) {}

    PTX_DEVICE void run() {
        if (Tile::pingpong && seat.warpgroup == 1)
            skip_item();
        while (queue.next_unplaced(work)) {
            do_item();
            ptx::sync_warp(); // or ptxas keeps the mainloop's state out of uniform registers
            if (Tile::pingpong)
                skip_item();
        }
        if constexpr (Epilogue::is_general) {
            if (in_cluster())
                reduce_in_cluster<Tile>(seat, p.schedule.slices.value, epilogue.rows(work),
                                        [&](Chunk<Tile> &chunk) { epilogue.finish(work, chunk); });
        }
        leave_team(p.ring.sharers > 1 || in_cluster(), epilogue);
    }

  private:
    static constexpr int lead_steps = 3;

    PTX_DEVICE bool in_cluster() const {
        return Epilogue::is_general && !Tile::pingpong && p.schedule.reduction == Reduction::cluster;
    }

    PTX_DEVICE void skip_item() {
        if (queue.next_unplaced(work))
            ring.skip(work.k_end - work.k_begin);
        turns++;
    }

    PTX_DEVICE void begin_item() {
        queue.place(work);
        if (work.finishes)
            epilogue.begin(work);
        ptx::sync_warp();
        is_usual = work.finishes && work.gathers == 0 && !in_cluster() && seat.row < epilogue.rows(work);
        has_more = Tile::overlaps && !queue.is_drained();
    }

    PTX_DEVICE void store_held() {
        PTX_NO_UNROLL
        while (epilogue.is_holding())
            epilogue.store_held_chunk();
    }

    PTX_DEVICE void multiply_staggered(SumsOf<Tile, Forms> &sums, int steps) {
        const Stagger<Tile::consumers> stagger(p.ring, steps, lead_steps, seat);
        if (steps <= stagger.first_chore)
            begin_item();
        multiply_overlapped<Tile, Forms>(sums.registers, p.form, ring, seat, steps, [&](int step) {
            stagger.meet(step);
            step -= stagger.first_chore;
            if (!stagger.is_for_chores(step))
                return;
            if (step == 0)
                begin_item();
            else if (epilogue.is_holding())
                epilogue.store_held_chunk();
        });
    }

    PTX_DEVICE void do_item() {
        SumsOf<Tile, Forms> sums;
        clear(sums.registers);
        const int steps = work.k_end - work.k_begin;
        if constexpr (Tile::overlaps) {
            multiply_staggered(sums, steps);
            store_held();
        } else {
            begin_item();
            if (Tile::pingpong && turns > 0)
                ptx::barrier_wait(ring.turn_barrier(seat.warpgroup), (turns - 1) % 2);
            multiply<Tile, Forms>(sums.registers, p.form, ring, seat, steps);
        }
        if (is_usual && epilogue.take(work, sums, has_more))
            return;
        store_sums(sums);
        ptx::sync_warp();
        epilogue.hold_nothing();
    }

    PTX_DEVICE void store_sums(const SumsOf<Tile, Forms> &sums) {
        const WarpPartials<Tile> partials(p.exchange, p.schedule, seat);
        const int rows = epilogue.rows(work);
        if constexpr (!Epilogue::is_general) {
            if (seat.row < rows)
                partials.put_for_next_kernel(sums, work);
        } else if (in_cluster()) {
            share_partials(sums, seat, rows);
        } else if (seat.row >= rows) {
            return;
        } else if (work.finishes || work.gathers > 0) {
            partials.gather(sums, work, seat, rows, epilogue);
        } else {
            partials.put(sums, work);
        }
    }

    const GemmParameters &p;
    const Seat &seat;
    Ring ring;
    Queue queue;
    Epilogue epilogue;
    Work work = {};
    bool has_more = false;
    bool is_usual = false; // this warp's sums are all that its results need
    uint32_t turns = 0;    // that the other warpgroup has had
};

// For run_block. `Forms` has a bit for each form that it can run; for an epilogue see RowMajorEpilogue.
template <class Tile, unsigned Forms, class Epilogue>
struct GemmBlock {
    static constexpr int consumer_warps = 4 * Tile::consumers;
    static constexpr int producer_registers = !Tile::moves_registers ? 0 : Tile::consumers == 2 ? 40 : 32;
    static constexpr bool producers_look_ahead = true;

    const GemmParameters &p;
    uint32_t shared;
    int warp;

    PTX_DEVICE GemmBlock(const GemmParameters &p, uint32_t shared, int warp)
        : p(p), shared(shared), warp(warp) {}

    PTX_DEVICE Ring ring() const { return {p.ring, shared, Tile::stages_offset}; }
    PTX_DEVICE int sharers() const { return p.ring.sharers; }
    PTX_DEVICE bool feeds_reduction() const { return p.schedule.reduction == Reduction::global; }

    PTX_DEVICE void set_up(int index) const {
        if (ptx::elect_one())
            ring().template initialise_up_to<most_stages_of<Tile>>(index, 2, Tile::warps);
    }

    template <class Start>
    PTX_DEVICE void produce(int producer, Start start) const {
        load(producer, start, WorkQueue<Tile, Epilogue::is_general>(p.schedule));
    }

    template <class Start, class Queue>
    PTX_DEVICE void load(int producer, Start start, const Queue &queue) const {
        const Ring stages = ring();
        const bool is_a = producer == 0;
        const auto starts_loading = [&] {
            start();
            ptx::wait_for_previous_kernel();
            return producer < 2;
        };
        (is_a ? p.a : p.b)
            .run_after(starts_loading, is_a ? Side::a : Side::b, p.schedule, queue, stages,
                       is_a ? 0 : Tile::m * row_bytes);
    }

    PTX_DEVICE void consume() const {
        const Seat seat = take_seat<Tile>(shared, warp);
        Consumer<Tile, Forms, Epilogue>(p, ring(), seat).run();
    }
};

} // namespace rl::sm90
