// The producers of the halo kernel: one warp fetches the filter, and the others the input.
#pragma once

#include "core/channels_last.cuh"
#include "sm90/conv/halo_shape.cuh"

namespace rl::sm90 {

struct HaloFilter {
    ptx::TensorMap map; // of (c, tap, k), in boxes of a slab
    bool transposed;

    template <int Width>
    PTX_DEVICE void run(const HaloShape &shape, Ring ring) const {
        const uint64_t policy = ptx::cache_policy(ptx::Eviction::normal);
        ptx::wait_for_previous_kernel();
        for (int index = ptx::block_index().x; index < shape.patches; index += shape.blocks) {
            const int first = shape.patch<Width>(index).channel;
            for (int summed = 0, first_tap = 0; first_tap < shape.filter_depth * shape.taps;) {
                PTX_NO_UNROLL
                for (int tap = first_tap; tap < first_tap + shape.taps; tap++, ring.advance()) {
                    ring.wait_until_empty();
                    ptx::barrier_arrive_expecting(ring.full_barrier(), shape.filters.stage_bytes);
                    PTX_NO_UNROLL
                    for (int slab = 0; slab * shape.sides < 2; slab++) {
                        const int own = first + 64 * slab;
                        ptx::load_box(ring.address() + slab * slab_bytes, &map,
                                      {transposed ? own : summed, tap, transposed ? summed : own, 0},
                                      ring.full_barrier(), policy);
                    }
                }
                summed = summed + step_k == shape.chunks * step_k ? 0 : summed + step_k;
                first_tap += summed == 0 ? shape.taps : 0;
            }
        }
    }
};

enum class HaloSource : int {
    channels_last, // TMA writes the halo as it is needed, through a map of (c, y, x, image)
    planes,        // TMA fetches pieces through a map of (x, y, c, image), and the converters transpose them
    float_planes,  // and round them to fp16
};

struct HaloInput {
    ptx::TensorMap map;
    HaloSource source;
    int piece_width, skipped; // a piece starts on 16 bytes, so some columns before the halo
    int plane_bytes;
    Divisor rows;
    int units; // runs of 4 pixels of a piece that reach into the halo

    template <int Width>
    PTX_DEVICE void fetch_halos(const HaloShape &shape, Ring ring) const {
        const uint64_t policy = ptx::cache_policy(ptx::Eviction::normal);
        ptx::wait_for_previous_kernel();
        for (int index = ptx::block_index().x; index < shape.patches; index += shape.blocks) {
            const Patch patch = shape.patch<Width>(index);
            PTX_NO_UNROLL
            for (int filter_plane = 0; filter_plane < shape.filter_depth; filter_plane++) {
                const int plane = shape.input_plane(patch, filter_plane);
                PTX_NO_UNROLL
                for (int chunk = 0; chunk < shape.chunks; chunk++, ring.advance()) {
                    ring.wait_until_empty();
                    ptx::barrier_arrive_expecting(ring.full_barrier(),
                                                  shape.width * shape.height * row_bytes);
                    ptx::load_box(ring.address(), &map,
                                  {chunk * step_k, patch.y + shape.corner_y, patch.x + shape.corner_x, plane},
                                  ring.full_barrier(), policy);
                }
            }
        }
    }
};

// A warp takes every third piece, through slots of its own. A lane transposes 8 channels of 4 pixels at a
// time.
template <int Width, class Stored>
class Converter {
  public:
    PTX_DEVICE Converter(const HaloShape &shape, const HaloInput &input, uint32_t shared, int warp)
        : shape(shape), input(input), warp(warp), barriers(shape.slot_barriers(shared, warp)),
          slots(shape.slots(shared, warp)), next_piece(warp) {
        aim();
    }

    PTX_DEVICE void run(Ring halos) {
        PTX_NO_UNROLL
        for (int i = 0; i < shape.warp_slots; i++)
            fetch(i);
        int piece = warp;
        for (int index = ptx::block_index().x; index < shape.patches; index += shape.blocks) {
            PTX_NO_UNROLL
            for (int chunk = 0; chunk < shape.filter_depth * shape.chunks;
                 chunk++, halos.advance(), piece -= chunk_pieces) {
                halos.wait_until_empty();
                PTX_NO_UNROLL
                for (; piece < chunk_pieces; piece += converter_warps)
                    take_piece(halos.address(), piece);
                ptx::fence_async_proxy();
                ptx::sync_warp();
                if (ptx::elect_one())
                    ptx::barrier_arrive(halos.full_barrier());
            }
        }
    }

  private:
    static constexpr int chunk_pieces = step_k / piece_channels;
    using Four = ptx::Vector<Stored, 4>;

    PTX_DEVICE void aim() {
        const Patch patch = shape.patch<Width>(next_index);
        x = patch.x + shape.corner_x - input.skipped;
        y = patch.y + shape.corner_y;
        plane = shape.input_plane(patch, filter_plane);
    }

    PTX_DEVICE void fetch(int into) {
        if (next_index >= shape.patches)
            return;
        if (ptx::elect_one()) {
            ptx::barrier_arrive_expecting(barriers + 8 * into, shape.piece_bytes);
            ptx::load_box(slots + into * shape.piece_bytes, &input.map,
                          {x, y, next_piece * piece_channels, plane}, barriers + 8 * into,
                          ptx::cache_policy(ptx::Eviction::normal));
        }
        next_piece += converter_warps;
        if (next_piece >= shape.chunks * chunk_pieces) {
            next_piece -= shape.chunks * chunk_pieces;
            if (++filter_plane == shape.filter_depth) {
                filter_plane = 0;
                next_index += shape.blocks;
            }
            aim();
        }
    }

    PTX_DEVICE void take_piece(uint32_t halo, int piece) {
        ptx::barrier_wait(barriers + 8 * slot, parity);
        PTX_NO_UNROLL
        for (int unit = ptx::lane_index(); unit < input.units; unit += 32)
            convert(slots + slot * shape.piece_bytes, halo, piece, unit);
        ptx::sync_warp();
        fetch(slot);
        if (++slot == shape.warp_slots) {
            slot = 0;
            parity ^= 1;
        }
    }

    // Neighbouring lanes go down a column, and so write neighbouring rows of the halo.
    PTX_DEVICE void convert(uint32_t from, uint32_t halo, int piece, int unit) const {
        const auto [across, down] = input.rows.divide(unit);
        const int column = input.skipped / 4 * 4 + 4 * across;
        from += (down * input.piece_width + column) * sizeof(Stored);
        Four values[piece_channels];
        PTX_UNROLL
        for (int i = 0; i < piece_channels; i++)
            values[i] = ptx::load_shared<Four>(from + i * input.plane_bytes);
        PTX_UNROLL
        for (int j = 0; j < 4; j++) {
            const uint32_t in_halo = column + j - input.skipped, row = in_halo * shape.height + down;
            ptx::Vector<uint32_t, 4> words;
            PTX_UNROLL
            for (int i = 0; i < 4; i++)
                words[i] = pack_pair(values[2 * i][j], values[2 * i + 1][j]);
            if (in_halo < static_cast<uint32_t>(shape.width))
                ptx::store_shared(halo + row * row_bytes + (row % 8 ^ piece) * 16, words);
        }
    }

    const HaloShape &shape;
    const HaloInput &input;
    int warp;
    uint32_t barriers, slots;
    int slot = 0;
    uint32_t parity = 0;
    // What is fetched next, and the corner of its patch.
    int next_piece, filter_plane = 0, next_index = ptx::block_index().x;
    int x, y, plane;
};

} // namespace rl::sm90
