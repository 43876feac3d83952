// The kernel for groups that differ in m. Its tiles are swapped, so a tile's height is the width of its
// wgmmas, and each tile takes the narrowest that will do.
#pragma once

#include "sm90/epilogue/gate.cuh"
#include "sm90/grouped/dispatcher.cuh"
#include "sm90/grouped/ragged_m_epilogue.cuh"
#include "sm90/pipeline/block.cuh"
#include "sm90/pipeline/box_loader.cuh"
#include "sm90/pipeline/mainloop.cuh"
#include "sm90/pipeline/stagger.cuh"

namespace rl::sm90 {

constexpr int height_unit = 16, most_heights = 16;

// 64 columns of the result for each consumer, by up to `Tallest` rows. A stage holds B0's tile, B1's if it is
// gated, and then A's.
template <int Consumers, int Tallest, bool Gated>
struct RaggedTile : Swapped<Tile<Consumers, 1, Tallest>> {

    static constexpr bool gated = Gated;
    static constexpr int halves = Gated ? 2 : 1;
    static constexpr int half_bytes = Consumers * slab_bytes;
    static constexpr int staging_bytes = 2 * chunk_bytes;
    static constexpr int stages_offset = barrier_bytes + 4 * Consumers * staging_bytes;
};

struct RaggedMParameters {
    Dispatch dispatch;
    RingShape ring;
    int form, steps;
    bool b_is_read_once;
    Gate gate;
    BoxLoader b[2];
    Output output;
    ptx::TensorMap a[most_heights]; // a box has one size, so each height has a map
};

// Calls function(std::integral_constant<int, height>), for a height of `First` to `Last` units.
template <int First, int Last, class Function>
PTX_DEVICE void with_height(int units, Function function) {
    constexpr int middle = (First + Last) / 2;
    if constexpr (First == Last)
        function(std::integral_constant<int, First * height_unit>{});
    else if (units <= middle)
        with_height<First, middle>(units, function);
    else
        with_height<middle + 1, Last>(units, function);
}

template <class Tile, unsigned Forms, int Type>
class RaggedMBlock {
  public:
    static constexpr int consumer_warps = 4 * Tile::consumers;
    static constexpr int producer_registers = Tile::consumers == 2 ? 40 : 0;
    static constexpr bool producers_look_ahead = true;

    PTX_DEVICE RaggedMBlock(const RaggedMParameters &p, uint32_t shared, int warp)
        : p(p), shared(shared), warp(warp) {}

    PTX_DEVICE int sharers() const { return p.ring.sharers; }
    PTX_DEVICE static bool feeds_reduction() { return false; }

    PTX_DEVICE void set_up(int index) const {
        if (!ptx::elect_one())
            return;
        if (index == 0) {
            Mailbox(shared).initialise(consumer_warps + loaders);
            Dispatcher::initialise(p.dispatch, shared);
        }
        ring().template initialise_up_to<max_stages>(index, loaders, consumer_warps);
    }

    template <class Start>
    PTX_DEVICE void produce(int producer, Start start) const {
        const Ring stages = ring();
        if (producer < Tile::halves && ptx::elect_one())
            p.b[producer].prefetch();
        if (producer == 3)
            ptx::prefetch_l2(p.dispatch.groups.offsets +
                             ptx::min(16 * ptx::lane_index(), p.dispatch.groups.groups));
        start();
        if (producer == 3)
            dispatch();
        else if (!ptx::elect_one())
            return;
        else if (producer == 2)
            load_a(stages);
        else if (producer < Tile::halves)
            load_b(stages, producer);
    }

    PTX_DEVICE void consume() const {
        const Seat seat = take_seat<Tile>(shared, warp);
        Ring stages = ring();
        Mailbox mailbox(shared);
        Epilogue epilogue(p.output, seat);
        while (mailbox.wait()) {
            const GroupTile tile = mailbox.take();
            epilogue.begin(tile);
            ptx::sync_warp();
            float sums[Tile::halves][Tile::n / 2];
            clear(sums);
            multiply(sums, stages, seat, units_of(tile), epilogue);
            store_held(epilogue);
            epilogue.take(tile, [&](int i) {
                return Tile::gated ? p.gate.apply(sums[0][i], sums[Tile::halves - 1][i]) : sums[0][i];
            });
            ptx::sync_warp();
        }
        store_held(epilogue);
        leave_team(sharers() > 1, epilogue);
    }

  private:
    using Epilogue = RaggedEpilogue<Tile, Type>;
    static constexpr int loaders = 1 + Tile::halves, a_offset = Tile::halves * Tile::half_bytes;
    // B comes from memory, so a longer lead would starve the ring.
    static constexpr int lead_steps = Tile::gated ? 2 : 1;
    static constexpr int dispatch_steps = 6; // that it may take to claim and find a tile

    PTX_DEVICE Ring ring() const { return {p.ring, shared, Tile::stages_offset}; }

    // Each block of a team fetches whole groups of 8 rows.
    PTX_DEVICE int units_of(const GroupTile &tile) const {
        const int unit = p.dispatch.groups.unit.value;
        return static_cast<int>(static_cast<uint32_t>((tile.rows + unit - 1) & -unit) / height_unit);
    }

    PTX_DEVICE void dispatch() const {
        Dispatcher(p.dispatch, shared).run([&](const GroupTile &tile) {
            if (ptx::elect_one())
                ptx::prefetch_tensor_map(&p.a[units_of(tile) - 1]);
        });
    }

    // Rows past the tile's end are another group's. They only reach sums that are dropped.
    PTX_DEVICE void load_a(Ring stages) const {
        Mailbox mailbox(shared);
        for (GroupTile tile = {}; mailbox.read(tile);) {
            const int height = units_of(tile) * height_unit;
            const int first = Dispatcher::member_of(p.dispatch) * (height >> p.dispatch.team_size_log2);
            const ptx::TensorMap *const map = &p.a[units_of(tile) - 1];
            ptx::Coordinates at = {0, tile.row + first, 0, p.b[0].outside};
            int until_release = ptx::max(p.steps - dispatch_steps, 1);
            stages.fill(p.steps, [&](uint32_t stage, uint32_t barrier) {
                const uint32_t destination = stage + a_offset + first * row_bytes;
                ptx::barrier_arrive_expecting(barrier, height * row_bytes);
                if (sharers() == 1)
                    ptx::load_box(destination, map, at, barrier);
                else
                    ptx::multicast_box(destination, map, at, barrier,
                                       static_cast<uint16_t>((1 << sharers()) - 1));
                at.x += step_k;
                if (--until_release == 0)
                    mailbox.release();
            });
        }
        stages.wait_for_peers_releases();
    }

    PTX_DEVICE void load_b(Ring stages, int half) const {
        const BoxLoader &b = p.b[half];
        const int slabs = p.b[0].slabs, x_step = slabs == 0 ? step_k : 0, y_step = step_k - x_step;
        const uint64_t policy = ptx::cache_policy(ptx::Eviction::first);
        Mailbox mailbox(shared);
        for (GroupTile tile = {}; mailbox.read(tile);) {
            mailbox.release();
            ptx::Coordinates at =
                b.first_box(Side::b, {0, tile.column * Tile::m, tile.group, 0, 0, 0, 0, true}, 0);

            stages.fill(p.steps, [&](uint32_t stage, uint32_t barrier) {
                ptx::barrier_arrive_expecting(barrier, p.b[0].bytes);
                PTX_NO_UNROLL
                for (int slab = 0; slab == 0 || slab < slabs; slab++) {
                    const uint32_t destination = stage + half * Tile::half_bytes + slab * slab_bytes;
                    const ptx::Coordinates from = {at.x + 64 * slab, at.y, at.z, at.w};
                    if (p.b_is_read_once)
                        ptx::load_box(destination, &b.map, from, barrier, policy);
                    else
                        ptx::load_box(destination, &b.map, from, barrier);
                }

                at.x += x_step;
                at.y += y_step;
            });
        }
    }

    PTX_DEVICE static void store_held(Epilogue &epilogue) {
        PTX_NO_UNROLL
        while (epilogue.is_holding())
            epilogue.store_held_chunk();
    }

    template <int Height, int Form>
    PTX_DEVICE static void issue(float (&sums)[Tile::halves][Tile::n / 2], Descriptors tiles) {
        ptx::wgmma_fence();
        PTX_UNROLL
        for (int k = 0; k < step_k / 16; k++)
            multiply_quarter<Height, Form, Tile::half_bytes>(sums, tiles, k);
        ptx::wgmma_commit();
    }

    PTX_DEVICE void multiply(float (&sums)[Tile::halves][Tile::n / 2], Ring &stages, const Seat &seat,
                             int units, Epilogue &epilogue) const {
        const Stagger<Tile::consumers> stagger(p.ring, p.steps, lead_steps, seat);
        overlap_steps(
            sums, stages, p.steps,
            [&] {
                const Descriptors tiles = {
                    Descriptors::low_word(stages.address() + seat.warpgroup * slab_bytes),
                    Descriptors::low_word(stages.address() + a_offset)};
                with_form<Forms>(p.form, [&](auto form) {
                    with_height<1, Tile::n / height_unit>(units, [&](auto height) {
                        issue<decltype(height)::value, decltype(form)::value>(sums, tiles);
                    });
                });
            },
            [&](int step) {
                stagger.meet(step);
                if (stagger.is_for_chores(step - stagger.first_chore) && epilogue.is_holding())
                    epilogue.store_held_chunk();
            });
    }

    const RaggedMParameters &p;
    uint32_t shared;
    int warp;
};

// A has k contiguous, and is the wgmma's second operand.
constexpr unsigned ragged_m_forms = 0x55;

template <class Tile, unsigned Forms, int Type>
PTX_KERNEL(Tile::threads, 1)
void sm90_ragged_m(PTX_PARAMETERS(RaggedMParameters) p) {
    run_block<RaggedMBlock<Tile, Forms & ragged_m_forms, Type>>(p);
}

} // namespace rl::sm90
