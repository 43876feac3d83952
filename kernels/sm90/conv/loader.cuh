// Loads one operand of an implicit GEMM with TMA. Stages look as BoxLoader leaves them.
#pragma once

#include "sm90/conv/window.cuh"
#include "sm90/pipeline/box_loader.cuh"

namespace rl::sm90 {

// In fprop and dgrad k runs over taps and then channels. In wgrad it runs over pixels, and n over the others.
enum class Operand : int {
    pixels,      // x or dy, through an im2col map
    filter,      // through a map of (c, tap, k); transposed in dgrad
    summed_dy,   // wgrad's A, through a map of (k, 1, pixel)
    summed_taps, // wgrad's B: x through an im2col map, a slab for each 64 channels of a tap
};

// Walks the steps of a phase.
template <bool Deep>
class TapCursor {
  public:
    int channel;

    PTX_DEVICE TapCursor(const Window &window, const Phase &phase, int step) : window(window), phase(phase) {
        const auto [tap, chunk] = window.chunks.divide(step);
        channel = chunk * step_k;
        for (across = tap; across >= phase.x.taps; across -= phase.x.taps)
            next_row();
    }

    PTX_DEVICE void advance() {
        channel += step_k;
        if (channel < window.chunks.value * step_k)
            return;
        channel = 0;
        if (++across == phase.x.taps) {
            across = 0;
            next_row();
        }
    }

    PTX_DEVICE ptx::Tap shift() const {
        return {static_cast<uint16_t>(phase.x.first_shift + across * window.x.shift_step),
                static_cast<uint16_t>(phase.y.first_shift + down * window.y.shift_step),
                static_cast<uint16_t>(phase.z.first_shift + deep * window.z.shift_step)};
    }

    PTX_DEVICE int tap(int filter_width, int filter_height) const {
        const int plane = phase.z.first_tap + deep * window.z.tap_step;
        return (plane * filter_height + phase.y.first_tap + down * window.y.tap_step) * filter_width +
               phase.x.first_tap + across * window.x.tap_step;
    }

  private:
    PTX_DEVICE void next_row() {
        if (++down == phase.y.taps && Deep) {
            down = 0;
            deep++;
        }
    }

    const Window &window;
    Phase phase;
    int across, down = 0, deep = 0;
};

struct ConvLoader {
    ptx::TensorMap map;
    Operand operand;
    Divisor filter_width, filter_height;
    int batch_pixels;            // of an image, if a work item's batch is its image; else 0
    int slabs, part_rows, bytes; // these and `ranks` as in BoxLoader
    uint32_t ranks;

    // By one thread. `work` is the queue's first item.
    template <class Tile>
    PTX_DEVICE void run(Side side, const Schedule &schedule, const Window &window, PhaseQueue<Tile> &queue,
                        Work work, Ring ring) const {
        const int part = side == Side::a ? schedule.member_n() : schedule.member_m();
        const int first_rank = side == Side::a ? schedule.member_m() : schedule.member() - part;
        const int row = part * part_rows;
        const Part own = {row,
                          (row + (side == Side::a ? 0 : Tile::m)) * row_bytes,
                          bytes,
                          slabs,
                          ranks == 1 ? 0 : ranks << first_rank,
                          ptx::cache_policy(ptx::Eviction::normal)};
        do {
            const int outer = side == Side::a ? work.m : work.n;
            if (work.k_begin == work.k_end)
                continue;
            if (operand == Operand::pixels)
                load_pixels<Tile::deep>(window, work, outer, own, ring);
            else if (operand == Operand::filter)
                load_filter<Tile::deep>(window, work, outer, own, ring);
            else if (operand == Operand::summed_dy)
                load_summed_dy(work, outer, own, ring);
            else
                load_summed_taps<Tile::deep, (Tile::n + 63) / 64>(window, work, outer, own, ring);
        } while (queue.next(work));
        ring.wait_for_peers_releases();
    }

  private:
    // What this block fetches for its team. It is copied out of the parameters, which are slow to read at an
    // address that varies.
    struct Part {
        int row, offset, bytes, slabs;
        uint32_t ranks; // 0 without multicast
        uint64_t policy;
    };

    PTX_DEVICE void open_stage(const Part &own, const Ring &ring) const {
        ring.wait_until_empty();
        ptx::barrier_arrive_expecting(ring.full_barrier(), own.bytes);
    }

    template <bool Deep>
    PTX_DEVICE void fetch_pixels(int slab, const Corner &corner, ptx::Tap shift, const Part &own,
                                 const Ring &ring) const {
        const uint32_t to = ring.address() + own.offset + slab * slab_bytes;
        const auto ranks = static_cast<uint16_t>(own.ranks);
        if (Deep && own.ranks == 0)
            ptx::load_voxels(to, &map, corner.at, corner.plane, shift, ring.full_barrier(), own.policy);
        else if (Deep)
            ptx::multicast_voxels(to, &map, corner.at, corner.plane, shift, ring.full_barrier(), ranks,
                                  own.policy);
        else if (own.ranks == 0)
            ptx::load_pixels(to, &map, corner.at, shift, ring.full_barrier(), own.policy);
        else
            ptx::multicast_pixels(to, &map, corner.at, shift, ring.full_barrier(), ranks, own.policy);
    }

    PTX_DEVICE void fetch_boxes(ptx::Coordinates at, const Part &own, const Ring &ring) const {
        uint32_t to = ring.address() + own.offset;
        int slab = 0;
        PTX_NO_UNROLL
        do {
            if (own.ranks == 0)
                ptx::load_box(to, &map, at, ring.full_barrier(), own.policy);
            else
                ptx::multicast_box(to, &map, at, ring.full_barrier(), static_cast<uint16_t>(own.ranks),
                                   own.policy);
            to += slab_bytes;
            at.x += 64;
        } while (++slab < own.slabs);
    }

    template <bool Deep>
    PTX_DEVICE void load_pixels(const Window &window, const Work &work, int outer, const Part &own,
                                Ring &ring) const {
        Corner corner = window.corner<Deep>(work.batch * batch_pixels + outer + own.row);
        TapCursor<Deep> cursor(window, window.phase<Deep>(work.batch), work.k_begin);
        PTX_NO_UNROLL
        for (int step = work.k_begin; step < work.k_end; step++, ring.advance(), cursor.advance()) {
            corner.at.x = cursor.channel;
            open_stage(own, ring);
            fetch_pixels<Deep>(0, corner, cursor.shift(), own, ring);
        }
    }

    template <bool Deep>
    PTX_DEVICE void load_filter(const Window &window, const Work &work, int outer, const Part &own,
                                Ring &ring) const {
        TapCursor<Deep> cursor(window, window.phase<Deep>(work.batch), work.k_begin);
        const int width = filter_width.value, height = filter_height.value;
        PTX_NO_UNROLL
        for (int step = work.k_begin; step < work.k_end; step++, ring.advance(), cursor.advance()) {
            const ptx::Coordinates at = {own.slabs != 0 ? outer : cursor.channel, cursor.tap(width, height),
                                         (own.slabs != 0 ? cursor.channel : outer) + own.row, 0};
            open_stage(own, ring);
            fetch_boxes(at, own, ring);
        }
    }

    PTX_DEVICE void load_summed_dy(const Work &work, int outer, const Part &own, Ring &ring) const {
        PTX_NO_UNROLL
        for (int step = work.k_begin; step < work.k_end; step++, ring.advance()) {
            open_stage(own, ring);
            fetch_boxes({outer, 0, step * step_k + own.row, 0}, own, ring);
        }
    }

    // Slabs past the last tap repeat another, and their sums are dropped.
    template <bool Deep, int MostSlabs>
    PTX_DEVICE void load_summed_taps(const Window &window, const Work &work, int outer, const Part &own,
                                     Ring &ring) const {
        int channels[MostSlabs];
        ptx::Tap shifts[MostSlabs];
        PTX_UNROLL
        for (int slab = 0; slab < MostSlabs; slab++) {
            const auto [tap, chunk] = window.chunks.divide(outer / 64 + slab);
            const auto [line, across] = filter_width.divide(tap);
            const auto [deep, down] = Deep ? filter_height.divide(line) : Division{0, line};
            const auto shift = [](const WindowAxis &axis, int tap) {
                return static_cast<uint16_t>(ptx::min(tap, axis.phases[0].taps - 1) * axis.shift_step);
            };
            channels[slab] = chunk * 64;
            shifts[slab] = {shift(window.x, across), shift(window.y, down), shift(window.z, deep)};
        }
        PTX_NO_UNROLL
        for (int step = work.k_begin; step < work.k_end; step++, ring.advance()) {
            Corner corner = window.corner<Deep>(step * step_k + own.row);
            open_stage(own, ring);
            PTX_UNROLL
            for (int slab = 0; slab < MostSlabs; slab++) {
                corner.at.x = channels[slab];
                if (slab < own.slabs)
                    fetch_pixels<Deep>(slab, corner, shifts[slab], own, ring);
            }
        }
    }
};

} // namespace rl::sm90
