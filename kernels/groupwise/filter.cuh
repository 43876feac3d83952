// From the filter in memory to the registers of the warps that multiply by it.
#pragma once

#include "groupwise/walk.cuh"
#include "ptx/async_copy.cuh"
#include "ptx/matrix.cuh"

namespace rl::groupwise {

struct Filter {
    const char *data;
    Plane plane;
    Divisor line_chunks, group_octets;
    int tile_lines, all_lines, pitch_bytes, group_channels;
    bool is_backward;                   // taps are taken last first, and k is summed over
    int first_tap, tap_down, tap_along; // in bytes

    Filter(const Geometry &g, const void *data)
        : data(static_cast<const char *>(data)), plane(g.layer.filter), line_chunks(g.filter_chunks),
          group_octets(g.layer.group_octets), tile_lines(g.filter_lines),
          all_lines(g.filter_lines / g.tiling.octets * g.layer.octets), pitch_bytes(g.filter_pitch * 16),
          group_channels(g.layer.group_channels), is_backward(g.layer.pass == RL_DGRAD),
          first_tap(is_backward ? (plane.height * plane.width - 1) * group_channels * 2 : 0),
          tap_down((is_backward ? -2 : 2) * group_channels * plane.width),
          tap_along((is_backward ? -2 : 2) * group_channels) {}

    // The block's part of it.
    PTX_DEVICE void fetch(uint32_t shared) const {
        const int first_line = ptx::block_index().x * tile_lines;
        const char *const first = data + int64_t{first_line} * line_chunks.value * 16;
        PTX_NO_UNROLL
        for (int i = ptx::thread_index(); i < tile_lines * line_chunks.value; i += ptx::block_threads()) {
            const auto [line, chunk] = line_chunks.divide(i);
            ptx::copy_async_or_zero<16>(shared + line * pitch_bytes + chunk * 16, first + i * 16,
                                        first_line + line < all_lines);
        }
    }

    // Each register is the 8 x 8 matrix from a unit to the warp's octet, as the tensor cores' B.
    template <int Taps, int Units>
    PTX_DEVICE void read(uint32_t shared, const Share &share, uint32_t (&weights)[Taps][Units]) const {
        if constexpr (Units > Taps) {
            if (is_backward)
                read_whole<true>(shared, share, weights);
            else
                read_whole<false>(shared, share, weights);
        } else if ((group_channels == 1) & (plane.height == Taps) & (plane.width == Taps)) {
            read_depthwise(shared, share, weights);
        } else {
            read_diagonal(shared, share, weights);
        }
    }

  private:
    // Padding repeats the last real tap, and is masked.
    PTX_DEVICE int tap_offset(int r, int s) const {
        return first_tap + ptx::min(r, plane.height - 1) * tap_down +
               ptx::min(s, plane.width - 1) * tap_along;
    }

    PTX_DEVICE uint32_t tap_mask(int r, int s) const {
        return (r < plane.height) & (s < plane.width) ? ~0U : 0;
    }

    // Groups of up to 8 channels lie along the matrix's diagonal.
    template <int Taps>
    PTX_DEVICE void read_diagonal(uint32_t shared, const Share &share,
                                  uint32_t (&weights)[Taps][Taps]) const {
        const int output = ptx::lane_index() / 4, input = ptx::lane_index() % 4 * 2,
                  within = group_channels - 1;
        const auto place = [&](int from) {
            const int k = is_backward ? from : output, c = is_backward ? output : from;
            return shared + share.octet * pitch_bytes +
                   (k * plane.height * plane.width * group_channels + (c & within)) * 2;
        };
        const uint32_t low_place = place(input), high_place = place(input + 1);
        const uint32_t mask =
            ((output ^ input) <= within ? 0xffff : 0) | ((output ^ (input + 1)) <= within ? 0xffff0000 : 0);
        PTX_UNROLL
        for (int tap = 0; tap < Taps * Taps; tap++) {
            const int r = tap / Taps, s = tap % Taps;
            const auto low = ptx::load_shared<uint16_t>(low_place + tap_offset(r, s));
            const auto high = ptx::load_shared<uint16_t>(high_place + tap_offset(r, s));
            weights[r][s] = ptx::pack_halves(low, high) & mask & tap_mask(r, s);
        }
    }

    // The same in a third of the instructions, for groups of 1 and no padding.
    template <int Taps>
    PTX_DEVICE void read_depthwise(uint32_t shared, const Share &share,
                                   uint32_t (&weights)[Taps][Taps]) const {
        const int output = ptx::lane_index() / 4, input = ptx::lane_index() % 4 * 2;
        const uint32_t first = shared + share.octet * pitch_bytes + output * Taps * Taps * 2 + first_tap;
        const uint32_t factor = output == input ? 1 : output == input + 1 ? 0x10000 : 0;
        PTX_UNROLL
        for (int tap = 0; tap < Taps * Taps; tap++)
            weights[tap / Taps][tap % Taps] = factor * ptx::load_shared<uint16_t>(first + tap * tap_along);
    }

    template <bool Backward, int Taps, int Units>
    PTX_DEVICE void read_whole(uint32_t shared, const Share &share, uint32_t (&weights)[Taps][Units]) const {
        constexpr int span = Units / Taps;
        PTX_UNROLL
        for (int i = 0; i < span; i++) {
            const int input = ptx::min(share.first_input + i, share.last_input);
            const int k = Backward ? input : share.octet, c = Backward ? share.octet : input;
            const uint32_t place =
                shared + (k * 8 + ptx::lane_index() % 8) * pitch_bytes + (c - share.first_input) * 16;
            PTX_UNROLL
            for (int tap = 0; tap < Taps * Taps; tap++) {
                const int r = tap / Taps, s = tap % Taps;
                uint32_t &weight = weights[r][s * span + i];
                ptx::load_matrices<1, Backward>(&weight, place + tap_offset(r, s));
                weight &= i < group_octets.value ? tap_mask(r, s) : 0;
            }
        }
    }
};

} // namespace rl::groupwise
