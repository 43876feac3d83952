// The mainloop of fp8 with fp32 sums, and of block scales. Tensor cores keep 14 bits, so each step starts
// from zero, and what it gives is added to ordinary registers, times its block scales.
//
// A warpgroup adds while the other multiplies, and has barely the time. So it moves on in the ring, and looks
// at the next stage's barrier, in the shadow of its own wgmmas.
#pragma once

#include "sm90/low_precision/block_scales.cuh"
#include "sm90/low_precision/forms.cuh"

namespace rl::sm90 {

// Promoted totals as a split sees them, with the two values of each pair exchanged. Vector stores decide
// which registers hold the totals, and this order puts each in the other bank from the sum that is added to
// it.
struct Exchanged;

template <class Tile>
struct Sums<Tile, Exchanged> {
    const Sums<Tile, float> &totals;

    PTX_DEVICE float at(int fragment, int i) const { return totals.at(fragment, i ^ 1); }
};

} // namespace rl::sm90

namespace rl::sm90::low_precision {

template <class Tile>
class Promotion {
  public:
    using Totals = float[1][Tile::n / 2];

    PTX_DEVICE Promotion(int form, bool has_scales, uint32_t shared, const Seat &seat, Ring &ring)
        : form(form), has_scales(has_scales), shared(shared), seat(seat), ring(ring) {}

    // Sets the totals. Until a part's are set, before(part) and then, in the shadow of its wgmmas,
    // meanwhile(part) may read those of the tile before. If no step `exists`, it multiplies a stale stage for
    // their sake.
    template <class Before, class Meanwhile>
    PTX_DEVICE void take_first_step(bool exists, Totals &totals, Before before, Meanwhile meanwhile) {
        if (exists)
            ring.wait_until_full();
        PTX_UNROLL
        for (int part = 0; part < Tile::parts; part++) {
            Step step;
            before(part);
            issue(step, stage_descriptor(), part);
            meanwhile(part);
            read_scales(step, part, has_scales && exists);
            await(step);
            if (part == Tile::parts - 1 && exists)
                release(ring.stage());
            promote<false>(totals, step, part);
        }
        ring.advance();
    }

    // Unless the tile doubles, chore() runs in the shadow of each step's wgmmas.
    template <class Chore>
    PTX_DEVICE void add_steps(Totals &totals, int steps, Chore chore) {
        ptx::mainloop_begins();
        if constexpr (Tile::doubles)
            add_doubled(totals, steps);
        else
            add_singly(totals, steps, chore);
        ptx::mainloop_ends();
    }

  private:
    static constexpr int width = Tile::part_columns, part_runs = Tile::runs / Tile::parts;

    // Of one part.
    struct Step {
        uint32_t sums[width / 2];
        float row_scales[2], run_scales[part_runs];
        int stage;
    };

    PTX_DEVICE uint32_t stage_descriptor() const {
        return Descriptors::low_word(ring.first_address()) + ring.stage() * ring.stage_units();
    }

    PTX_DEVICE void issue(Step &step, uint32_t stage, int part) const {
        const uint32_t a = stage + seat.warpgroup * (slab_bytes / 16);
        const uint32_t b = stage + (Tile::m + part * width) * (row_bytes / 16);
        with_form<Tile::forms>(form, [&](auto known) {
            ptx::wgmma_fence();
            PTX_UNROLL
            for (int k = 0; k < 4; k++)
                FormTraits<decltype(known)::value>::template multiply<width>(
                    step.sums, Descriptors::whole(a + 2 * k), Descriptors::whole(b + 2 * k), k > 0);
            ptx::wgmma_commit();
        });
    }

    PTX_DEVICE void read_scales(Step &step, int part, bool exist, bool of_rows = true) const {
        const uint32_t first = scales_of_stage<Tile>(shared, ring.stage());
        const auto read = [&](int index) {
            return exist ? ptx::load_shared<float>(first + 4 * index) : 1.0f;
        };
        PTX_UNROLL
        for (int i = 0; i < 2 && of_rows; i++)
            step.row_scales[i] = read(seat.row + ptx::lane_index() / 4 + 8 * i);
        PTX_UNROLL
        for (int i = 0; i < part_runs; i++)
            step.run_scales[i] = read(Tile::m + part * part_runs + i);
    }

    PTX_DEVICE static void await(Step &step) {
        ptx::wgmma_wait<0>();
        ptx::pin_registers(step.sums);
    }

    PTX_DEVICE void release(int stage) const {
        if (has_scales)
            ptx::barrier_arrive(scales_read_barrier(shared, stage));
        ring.release(stage);
    }

    template <bool Adds>
    PTX_DEVICE void promote(Totals &totals, const Step &step, int part) const {
        const auto add_as = [&](auto sum_type) {
            PTX_UNROLL
            for (int i = 0; i < width / 2; i++) {
                const float factor = step.row_scales[i / 2 % 2] * step.run_scales[2 * i / Tile::run_columns];
                const auto sum = static_cast<float>(ptx::bit_cast<decltype(sum_type)>(step.sums[i]));
                float &total = totals[0][part * width / 2 + i];
                if constexpr (Tile::block_scaling == BlockScaling::never)
                    total = (Adds ? total : 0) + sum; // a plain copy would make ptxas spill
                else
                    total = Adds ? ptx::fma(factor, sum, total) : factor * sum;
            }
        };
        if ((Tile::forms >> int8_form & 1) != 0 && form == int8_form)
            add_as(int32_t{});
        else
            add_as(float{});
    }

    template <class Chore>
    PTX_DEVICE void add_singly(Totals &totals, int steps, Chore chore) {
        uint32_t descriptor = stage_descriptor();
        bool is_full = false;
        PTX_NO_UNROLL
        for (; steps > 0; steps--) {
            if (__builtin_expect(!is_full, 0))
                ring.wait_until_full();
            Step step;
            step.stage = ring.stage();
            PTX_UNROLL
            for (int part = 0; part < Tile::parts; part++) {
                read_scales(step, part, has_scales, part == 0);
                issue(step, descriptor, part);
                if (part == 0)
                    chore();
                if (part == Tile::parts - 1) {
                    ring.advance();
                    descriptor = stage_descriptor();
                    is_full = ring.is_full();
                }
                await(step);
                if (part == Tile::parts - 1)
                    release(step.stage);
                promote<true>(totals, step, part);
            }
        }
    }

    PTX_DEVICE void begin(Step &step) {
        step.stage = ring.stage();
        issue(step, stage_descriptor(), 0);
        read_scales(step, 0, has_scales);
        ring.advance();
    }

    // ptxas would serialise a loop that reads one step's sums while an earlier turn's wgmmas may be in
    // flight. So a step is waited for before the next is issued, and only its promotion is hidden.
    PTX_DEVICE void follow(Totals &totals, Step &earlier, Step &later) {
        ring.wait_until_full();
        await(earlier);
        begin(later);
        release(earlier.stage);
        promote<true>(totals, earlier, 0);
        ptx::pin_registers(totals[0]);
    }

    PTX_DEVICE void add_doubled(Totals &totals, int steps) {
        if (steps % 2 == 0) {
            add_singly(totals, ptx::min(steps, 1), [] {});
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
        release(even.stage);
        promote<true>(totals, even, 0);
    }

    const int form;
    const bool has_scales;
    const uint32_t shared;
    const Seat &seat;
    Ring &ring;
};

} // namespace rl::sm90::low_precision
