// The mainloop of fp8 with fp32 sums, and of block scales. Tensor cores keep 14 bits, so each step starts
// from zero, and what it gives is added to ordinary registers, times its block scales.
#pragma once

#include "sm90/low_precision/block_scales.cuh"
#include "sm90/low_precision/forms.cuh"

namespace rl::sm90::low_precision {

// Warpgroups that issue at the same time also finish together, and leave the tensor cores idle while they
// add.
enum class Turns : int { never, first_step, always };

template <class Tile>
class Promotion {
  public:
    using Totals = float[1][Tile::n / 2];

    PTX_DEVICE Promotion(int form, bool has_scales, Turns turns, uint32_t shared, const Seat &seat,
                         Ring &ring)
        : form(form), has_scales(has_scales), turns(turns), shared(shared), seat(seat), ring(ring) {
        if (takes_turns(Turns::first_step) && seat.warpgroup == Tile::consumers - 1)
            pass_turn();
    }

    PTX_DEVICE void end() const {
        if (takes_turns(Turns::first_step) && seat.warpgroup == 0)
            await_turn();
    }

    // Sets the totals. Until a part's are set, before(part) and then, in the shadow of its wgmmas,
    // meanwhile(part) may read those of the tile before.
    template <class Before, class Meanwhile>
    PTX_DEVICE void take_first_step(Totals &totals, Before before, Meanwhile meanwhile) {
        ring.wait_until_full();
        PTX_UNROLL
        for (int part = 0; part < Tile::parts; part++) {
            Step step;
            before(part);
            issue(step, part, takes_turns(Turns::first_step));
            meanwhile(part);
            read_scales(step, part);
            await(step);
            promote<false>(totals, step, part);
        }
        ring.advance();
    }

    PTX_DEVICE void add_steps(Totals &totals, int steps) {
        ptx::mainloop_begins();
        if constexpr (Tile::doubles)
            add_doubled(totals, steps);
        else
            add_singly(totals, steps);
        ptx::mainloop_ends();
    }

  private:
    static constexpr int width = Tile::part_columns, part_runs = Tile::runs / Tile::parts;
    static constexpr int first_turn_barrier = 8;

    // Of one part.
    struct Step {
        uint32_t sums[width / 2];
        float row_scales[2], run_scales[part_runs];
        int stage;
    };

    PTX_DEVICE bool takes_turns(Turns least) const { return Tile::overlaps && turns >= least; }
    PTX_DEVICE void await_turn() const { ptx::sync_named(first_turn_barrier + seat.warpgroup, 256); }
    PTX_DEVICE void pass_turn() const {
        ptx::arrive_named(first_turn_barrier + (seat.warpgroup + 1) % Tile::consumers, 256);
    }

    PTX_DEVICE void issue(Step &step, int part, bool in_turn) const {
        const uint32_t low = Descriptors::low_word(ring.first_address()) + ring.stage() * ring.stage_units();
        const uint32_t a = low + seat.warpgroup * (slab_bytes / 16);
        const uint32_t b = low + (Tile::m + part * width) * (row_bytes / 16);
        step.stage = ring.stage();
        if (in_turn)
            await_turn();
        with_form<Tile::forms>(form, [&](auto known) {
            ptx::wgmma_fence();
            PTX_UNROLL
            for (int k = 0; k < 4; k++)
                FormTraits<decltype(known)::value>::template multiply<width>(
                    step.sums, Descriptors::whole(a + 2 * k), Descriptors::whole(b + 2 * k), k > 0);
            ptx::wgmma_commit();
        });
        if (in_turn)
            pass_turn();
    }

    PTX_DEVICE void read_scales(Step &step, int part) const {
        const uint32_t first = scales_of_stage<Tile>(shared, step.stage);
        const auto read = [&](int index) {
            return has_scales ? ptx::load_shared<float>(first + 4 * index) : 1.0f;
        };
        PTX_UNROLL
        for (int i = 0; i < 2; i++)
            step.row_scales[i] = read(seat.row + ptx::lane_index() / 4 + 8 * i);
        PTX_UNROLL
        for (int i = 0; i < part_runs; i++)
            step.run_scales[i] = read(Tile::m + part * part_runs + i);
    }

    PTX_DEVICE static void await(Step &step) {
        ptx::wgmma_wait<0>();
        ptx::pin_registers(step.sums);
    }

    template <bool Adds>
    PTX_DEVICE void promote(Totals &totals, const Step &step, int part) const {
        if (part == Tile::parts - 1) {
            ptx::sync_warp();
            ring.release(step.stage);
        }
        const auto add_as = [&](auto sum_type) {
            PTX_UNROLL
            for (int i = 0; i < width / 2; i++) {
                const float factor = step.row_scales[i / 2 % 2] * step.run_scales[2 * i / Tile::run_columns];
                const auto sum = static_cast<float>(ptx::bit_cast<decltype(sum_type)>(step.sums[i]));
                float &total = totals[0][part * width / 2 + i];
                total = Adds ? ptx::fma(factor, sum, total) : factor * sum;
            }
        };
        if ((Tile::forms >> int8_form & 1) != 0 && form == int8_form)
            add_as(int32_t{});
        else
            add_as(float{});
    }

    PTX_DEVICE void add_singly(Totals &totals, int steps) {
        PTX_NO_UNROLL
        for (; steps > 0; steps--) {
            ring.wait_until_full();
            PTX_UNROLL
            for (int part = 0; part < Tile::parts; part++) {
                Step step;
                step.stage = ring.stage();
                read_scales(step, part);
                issue(step, part, !Tile::doubles && takes_turns(Turns::always));
                await(step);
                promote<true>(totals, step, part);
            }
            ring.advance();
        }
    }

    PTX_DEVICE void begin(Step &step) {
        issue(step, 0, false);
        read_scales(step, 0);
        ring.advance();
    }

    // ptxas would serialise a loop that reads one step's sums while an earlier turn's wgmmas may be in
    // flight. So a step is waited for before the next is issued, and only its promotion is hidden.
    PTX_DEVICE void follow(Totals &totals, Step &earlier, Step &later) {
        ring.wait_until_full();
        await(earlier);
        begin(later);
        promote<true>(totals, earlier, 0);
        ptx::pin_registers(totals[0]);
    }

    PTX_DEVICE void add_doubled(Totals &totals, int steps) {
        if (steps % 2 == 0) {
            add_singly(totals, ptx::min(steps, 1));
            if (--steps < 0)
                return;
        }
        Step even, odd;
        ring.wait_until_full();
        begin(even);
        PTX_NO_UNROLL
        for (; steps > 1; steps -= 2) {
            follow(totals, even, odd);
            follow(totals, odd, even);
        }
        await(even);
        promote<true>(totals, even, 0);
    }

    const int form;
    const bool has_scales;
    const Turns turns;
    const uint32_t shared;
    const Seat &seat;
    Ring &ring;
};

} // namespace rl::sm90::low_precision
