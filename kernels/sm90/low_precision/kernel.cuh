// The kernel for fp8, int8 and rounded fp32 operands. Two warps load A and B, a third their block scales, and
// the fourth finds the tiles of a grouped GEMM.
#pragma once

#include "sm90/epilogue/cluster_reduction.cuh"
#include "sm90/low_precision/queues.cuh"
#include "sm90/low_precision/tiles.cuh"
#include "sm90/low_precision/turned.cuh"
#include "sm90/pipeline/block.cuh"
#include "sm90/pipeline/stagger.cuh"

namespace rl::sm90::low_precision {

struct AddSums {
    bool of_integers;

    PTX_DEVICE float operator()(float a, float b) const { return of_integers ? AddIntegers()(a, b) : a + b; }
};

template <class Tile>
class Consumer {
  public:
    PTX_DEVICE Consumer(const Parameters &p, uint32_t shared, const Ring &ring, const Seat &seat)
        : p(p), shared(shared), seat(seat), ring(ring), queue(p, shared), epilogue(p.output, seat) {}

    PTX_DEVICE void run() {
        if constexpr (Tile::promotes)
            run_promoted();
        else
            run_direct();
        leave_team(p.ring.sharers > 1 || in_cluster(), epilogue);
    }

  private:
    using Part = Chunk<Tile>;
    using Totals = Sums<Tile, std::conditional_t<Tile::promotes || Tile::swapped, float, SumBits>>;

    static constexpr int lead_steps = 2;
    // Whether a tile's results are all staged, and then sent one chunk a step. All at once, they would hold
    // up TMA's loads.
    static constexpr bool trickles =
        Tile::defers && Tile::n > 128 && !Tile::is_grouped && Tile::buffers == Part::total;
    // Whether a tile's scales and vector C can wait in registers throughout its mainloop.
    static constexpr bool loads_early = !Tile::promotes || Tile::consumers == 1 || Tile::n <= 64;

    PTX_DEVICE bool in_cluster() const {
        return adds_in_cluster<Tile> && p.schedule.reduction == Reduction::cluster;
    }

    PTX_DEVICE void load_factors() {
        epilogue.load_rows(place, seat.row);
        epilogue.load_columns(place);
    }

    PTX_DEVICE void begin_item() {
        place = queue.place(work);
        epilogue.prefetch(place);
        ptx::sync_warp();
    }

    PTX_DEVICE void run_direct() {
        uint32_t turns = 0; // that the other warpgroup has had
        const auto skip_item = [&] {
            if (queue.next(work))
                ring.skip(work.k_end - work.k_begin);
            turns++;
        };
        if (Tile::pingpong && seat.warpgroup == 1)
            skip_item();
        while (queue.next(work)) {
            const int steps = work.k_end - work.k_begin;
            Totals sums;
            clear(sums.registers);

            if constexpr (Tile::swapped) {
                begin_item();
                multiply_turned<Tile>(sums.registers[0], ring, seat, steps);
            } else if constexpr (Tile::overlaps) {
                const Stagger<Tile::consumers> stagger(p.ring, steps, lead_steps, seat);
                const int first_chore = ptx::min(stagger.first_chore, steps - 1);
                multiply_overlapped<Tile, Tile::forms>(sums.registers, p.form, ring, seat, steps,
                                                       [&](int step) {
                                                           stagger.meet(step);
                                                           if (step == first_chore) {
                                                               begin_item();
                                                               load_factors();
                                                           }
                                                       });
            } else {
                begin_item();
                load_factors();
                if (Tile::pingpong && turns > 0)
                    ptx::barrier_wait(ring.turn_barrier(seat.warpgroup), (turns - 1) % 2);
                multiply<Tile, Tile::forms>(sums.registers, p.form, ring, seat, steps);
            }
            if (!store_quickly(sums))
                store(sums);
            ptx::sync_warp();
            if (Tile::pingpong)
                skip_item();
        }
    }

    PTX_DEVICE void run_promoted() {
        Promotion<Tile> promotion(p.form, reads_scales<Tile>(p.scales), shared, seat, ring);
        Totals sums = {};
        bool is_holding = false; // the results of the tile at `place`
        for (;;) {
            const bool has_work = queue.next(work);
            if constexpr (Tile::defers) {
                if (!has_work && !is_holding) // the stages may hold partial sums
                    return;
                promotion.take_first_step(
                    has_work, sums.registers, [&](int part) { load_part(part, is_holding); },
                    [&](int part) {
                        if (is_holding)
                            store_part(sums, part);
                        if (part == Tile::parts - 1 && has_work)
                            begin_item();
                    });
            }
            if (!has_work)
                return send_all_staged();
            if (!Tile::defers) {
                begin_item();
                clear(sums.registers);
            }
            if (loads_early)
                load_factors();
            promotion.add_steps(sums.registers, work.k_end - work.k_begin - Tile::defers,
                                [&] { send_one_staged(); });
            send_all_staged();
            if constexpr (!adds_in_cluster<Tile> && !gathers<Tile>)
                fix_banks(sums);
            is_holding = Tile::defers && is_whole();
            if (is_holding)
                continue;
            if (!loads_early)
                load_factors();
            store(sums);
            ptx::sync_warp();
        }
    }

    PTX_DEVICE void send_one_staged() {
        if (trickles && sent < Part::total)
            epilogue.send_staged(staged_place, sent++);
    }

    PTX_DEVICE void send_all_staged() {
        PTX_NO_UNROLL
        while (trickles && sent < Part::total)
            send_one_staged();
    }

    // Stores that never happen do for a tile without splits what Exchanged does for the others.
    PTX_DEVICE void fix_banks(const Totals &sums) const {
        if (__builtin_expect(p.schedule.steps == 0, 0))
            Partials<Tile>::write(Sums<Tile, Exchanged>{sums},
                                  [&](int quad, Quad value) { ptx::store_shared(shared + quad, value); });
    }

    // Whether this block's sums are all that the results need.
    PTX_DEVICE bool is_whole() const {
        return !in_cluster() && (!gathers<Tile> || (work.finishes && work.gathers == 0));
    }

    // Straight code is several times quicker than the loop over chunks.
    PTX_DEVICE bool store_quickly(const Totals &sums) {
        if constexpr (Tile::is_general || Tile::swapped || Part::total <= 2) {
            return false;
        } else {
            if (!is_whole() || p.output.element_bytes != 2 || p.output.staged.path != StorePath::boxes)
                return false;
            PTX_UNROLL
            for (int first = 0; first < Part::total && place.m + seat.row < place.end_row;
                 first += Tile::buffers)
                epilogue.finish_together(place, sums, first, ptx::min(first + Tile::buffers, Part::total));
            return true;
        }
    }

    // A part's chunks are those that read no earlier part.
    PTX_DEVICE static constexpr int first_chunk(int part) {
        return ptx::min(divide_up(part * Tile::part_columns, 64), Part::total);
    }

    PTX_DEVICE void load_part(int part, bool is_holding) {
        if (!is_holding)
            return;
        if (part == 0)
            epilogue.load_rows(place, seat.row);
        epilogue.load_columns(place, first_chunk(part), first_chunk(part + 1));
    }

    PTX_DEVICE void store_part(const Totals &sums, int part) {
        if (place.m + seat.row >= place.end_row)
            return;
        if constexpr (trickles) {
            epilogue.stage(sums, first_chunk(part), first_chunk(part + 1));
            staged_place = place;
            sent = 0;
        } else {
            epilogue.finish_together(place, sums, first_chunk(part), first_chunk(part + 1));
        }
    }

    // For WarpPartials.
    struct Finisher {
        Consumer &consumer;

        PTX_DEVICE void finish(const Work &, const Part &chunk) const {
            Part ordered = chunk;
            PTX_UNROLL
            for (int i = 0; i < Part::count; i++)
                ordered.values[i] = chunk.values[Tile::promotes ? i ^ 1 : i];
            consumer.epilogue.finish(consumer.place, ordered);
        }
    };

    PTX_DEVICE void store(const Totals &sums) {
        if constexpr (Tile::is_gated) {
            if (place.m + seat.row < place.end_row)
                epilogue.finish_gated(place, sums);
        } else if constexpr (Tile::promotes) {
            add_up_and_store(Sums<Tile, Exchanged>{sums});
        } else {
            add_up_and_store(sums);
        }
    }

    template <class Register>
    PTX_DEVICE void add_up_and_store(const Sums<Tile, Register> &sums) {
        const WarpPartials<Tile> partials(p.exchange, p.schedule, seat);
        const AddSums plus = {!Tile::promotes && p.output.of_integers};
        const int rows = ptx::min(Tile::m, place.end_row - place.m);
        Finisher finisher = {*this};
        if constexpr (!Tile::swapped && (Tile::defers || Part::total > 2))
            epilogue.template wait_for_buffers<0>(); // finish_together does not take them in turn
        if (in_cluster()) {
            share_partials(sums, seat, rows);
            reduce_in_cluster<Tile>(
                seat, p.schedule.slices.value, rows,
                [&](Part &chunk) {
                    epilogue.load_rows(place, chunk.row - chunk.index / Part::across * 64);
                    finisher.finish(work, chunk);
                },
                plus);
        } else if constexpr (!gathers<Tile>) {
            if (!Tile::defers)
                for_each_chunk(sums, seat, rows, [&](Part &chunk) { finisher.finish(work, chunk); });
        } else if (seat.row >= rows) {
            return;
        } else if (work.finishes || work.gathers > 0) {
            partials.gather(sums, work, seat, rows, finisher, plus);
        } else {
            partials.put(sums, work);
        }
    }

    const Parameters &p;
    const uint32_t shared;
    const Seat &seat;
    Ring ring;
    QueueOf<Tile> queue;
    std::conditional_t<Tile::swapped, TurnedEpilogue<Tile>, Epilogue<Tile>> epilogue;
    Work work = {};
    Place place = {}, staged_place = {};
    int sent = Part::total; // of the staged chunks
};

// For run_block.
template <class Tile>
struct Block {
    using Queue = QueueOf<Tile>;

    static constexpr int consumer_warps = 4 * Tile::consumers;
    static constexpr int producer_registers = !Tile::moves_registers ? 0 : Tile::consumers == 2 ? 40 : 32;
    static constexpr bool producers_look_ahead = true;

    const Parameters &p;
    uint32_t shared;
    int warp;

    PTX_DEVICE Block(const Parameters &p, uint32_t shared, int warp) : p(p), shared(shared), warp(warp) {}

    PTX_DEVICE Ring ring() const { return {p.ring, shared, Tile::stages_offset}; }
    PTX_DEVICE int sharers() const { return p.ring.sharers; }
    PTX_DEVICE static bool feeds_reduction() { return false; }
    PTX_DEVICE bool has_scales() const { return reads_scales<Tile>(p.scales); }

    PTX_DEVICE void set_up(int index) const {
        if (!ptx::elect_one())
            return;
        if (index == 0)
            Queue::initialise(p, shared, consumer_warps + 2 + has_scales());
        if constexpr (Tile::promotes) {
            static_assert(scale_barriers_offset + 8 * round_up(Tile::most_stages, set_up_warps) <=
                              Mailbox::offset,
                          "the barriers fit");
            if (has_scales())
                ScaleLoader<Tile>::initialise(shared, index);
        }
        ring().template initialise_up_to<most_stages_of<Tile>>(index, 2 + (has_scales() ? scale_arrivals : 0),
                                                               Tile::warps);
    }

    template <class Start>
    PTX_DEVICE void produce(int producer, Start start) const {
        const Ring stages = ring();
        if (Tile::is_grouped && producer < 2 && ptx::elect_one()) // they wait for their first tile
            (producer == 0 ? p.a : p.b).prefetch();
        const auto begin = [&] {
            start();
            ptx::wait_for_previous_kernel();
            return producer < 2;
        };
        const bool is_a = producer == 0;
        Queue queue(p, shared);
        queue.load_operand(begin, is_a ? p.a : p.b, is_a ? Side::a : Side::b, stages,
                           is_a ? 0 : Tile::m * row_bytes);
        if (producer == 3)
            queue.dispatch();
        if constexpr (Tile::promotes) {
            if (producer != 2 || !has_scales())
                return;
            ScaleLoader<Tile> loader(p.scales, shared, stages);
            for (Work work = {}; queue.next(work);) {
                queue.place(work);
                loader.load(work);
            }
            loader.end();
        }
    }

    PTX_DEVICE void consume() const {
        Seat seat = take_seat<Tile>(shared, warp);
        seat.staging += Tile::staging_offset - barrier_bytes;
        Consumer<Tile>(p, shared, ring(), seat).run();
    }
};

template <class Tile>
PTX_KERNEL(Tile::threads, 1)
void sm90_low_precision(PTX_PARAMETERS(Parameters) p) {
    if (!Tile::is_grouped && ptx::thread_index() < head_start_threads) {
        p.head_starts[0].prefetch();
        p.head_starts[1].prefetch();
    }
    run_block<Block<Tile>>(p);
}

template <class Tile>
TileKernel kernel_of() {
    TileShape shape = shape_of<Tile>();
    shape.is_lean = !Tile::is_general;
    shape.reductions = bit_of(Reduction::none) | (adds_in_cluster<Tile> ? bit_of(Reduction::cluster) : 0);
    if (gathers<Tile>)
        shape.reductions |= bit_of(Reduction::serial) | bit_of(Reduction::gather) | bit_of(Reduction::stream);
    return {shape, sm90_low_precision<Tile>};
}

template <class... Tiles>
TileKernels kernels_of() {
    return {kernel_of<Tiles>()...};
}

} // namespace rl::sm90::low_precision
