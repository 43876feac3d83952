// The operand that im2col would write out, positions by (tap, channel), gathered from where it lies.
#pragma once

#include "warp/conv/geometry.cuh"
#include "warp/loader.cuh"

namespace rl::warp::conv {

// A position or a tap. An element is at the sum of one of each, and is zero if that is outside the image.
struct Place {
    // In loads: 16-byte chunks or single floats. It wraps around at 2^32, which does no harm as long as the
    // tensor has no more than that.
    uint32_t offset;
    uint32_t coordinates; // see Window
};

// The coordinates share a word, in fields whose top bit is a guard. The origin sets the guards, and a
// coordinate below zero clears its own. Taking the word from `limit` does the same for one that is too large.
struct Window {
    struct Taps {
        Divisor down, across;
        Place origin;
    };

    const char *data;
    uint32_t image_stride, group_stride, channel_stride;
    Place next_row, next_column, next_tap_down, next_tap_across;
    uint32_t guards, limit;
    int extent;            // m or n
    Divisor rows, columns; // of positions
    Divisor groups, channels;
    Taps phases[most_phases];
    // The third axis lies apart, so that a kernel without it reads its parameters in fewer, wider loads.
    Place next_plane, next_tap_deep;
    Divisor planes, deep_taps[most_phases];
};

// What a kernel gets for A and for B, whichever loader it has for them.
struct Source : Matrix {
    Window window;
};

// Unit is the number of elements in one load. With TapsFirst the order is (s, r, t, channel), else (channel,
// s, r, t); inner first. The third axis costs a division a step, so only a loader that is Deep has it.
template <class Map, int Unit, bool SumsPositions, bool TapsFirst, bool Deep>
class WindowLoader {
  public:
    using Parameters = Source;
    using Chunks = Map;

    PTX_DEVICE WindowLoader(const Source &source, int mn_origin, const WorkItem &item)
        : window(&source.window), k(item.k_begin + Map::first_k()), k_end(item.k_end) {
        const Division batch = window->groups.divide(item.batch);
        phase = SumsPositions ? 0 : batch.quotient;
        const Place origin = window->phases[phase].origin;
        PTX_UNROLL
        for (int i = 0; i < fixed_count;
             i++) { // what lies past the end repeats the last, and is never stored
            const int mn = ptx::min(mn_origin + Map::first_mn() + fixed_step(i), window->extent - 1);
            const Place place = SumsPositions ? tap(mn) : position(mn);
            fixed[i] = {place.offset + origin.offset + batch.remainder * window->group_stride,
                        place.coordinates + origin.coordinates};
        }
    }

    PTX_DEVICE void copy_async(int i, uint32_t destination) const {
        const Load load = locate(i, 0);
        ptx::copy_async_or_zero<16, through_l1>(destination, load.address, load.inside);
    }

    PTX_DEVICE Chunk load(int i) const {
        if constexpr (loads == 1) {
            const Load load = locate(i, 0);
            if constexpr (Map::element_bytes == 4) // a step takes only a quarter of a line
                return load.inside ? ptx::load_ahead<Chunk>(load.address) : Chunk{};
            else
                return load.inside ? ptx::load_global<Chunk>(load.address) : Chunk{};
        } else {
            Chunk chunk;
            PTX_UNROLL
            for (int j = 0; j < loads; j++) {
                const Load load = locate(i, j);
                chunk[j] = load.inside ? ptx::load_global<uint32_t>(load.address) : 0;
            }
            return chunk;
        }
    }

    PTX_DEVICE void advance() { k += Map::depth; }

  private:
    static constexpr int loads = Map::chunk_elements / Unit;
    // A tile of wgrad this wide may span many taps, which read the same pixels.
    static constexpr bool through_l1 = SumsPositions && Map::extent >= 256;
    static constexpr int fixed_count =
        Map::k_major ? Map::count / Map::column_passes : Map::column_passes * loads;
    static_assert(loads == 1 || Unit * Map::element_bytes == 4, "a load is a whole chunk or one float");

    struct Load {
        const void *address;
        bool inside;
    };

    const Window *window;
    int k, k_end, phase;
    Place fixed[fixed_count]; // along m or n

    PTX_DEVICE static constexpr int fixed_step(int i) {
        return Map::k_major ? Map::mn_step(i * Map::column_passes) : Map::mn_step(i / loads) + i % loads;
    }

    PTX_DEVICE static Place move(uint32_t offset, uint32_t rows, Place row, uint32_t columns, Place column) {
        return {offset + rows * row.offset + columns * column.offset,
                rows * row.coordinates + columns * column.coordinates};
    }

    PTX_DEVICE static Division split_depth(const Divisor &depth, int index) {
        return Deep ? depth.divide(index) : Division{index, 0};
    }

    PTX_DEVICE static Place deepen(Place place, uint32_t planes, const Place &plane) {
        return Deep ? Place{place.offset + planes * plane.offset,
                            place.coordinates + planes * plane.coordinates}
                    : place;
    }

    PTX_DEVICE Place position(uint32_t index) const {
        const Division column = window->columns.divide(index), row = window->rows.divide(column.quotient);
        const Division plane = split_depth(window->planes, row.quotient);
        return deepen(move(plane.quotient * window->image_stride, row.remainder, window->next_row,
                           column.remainder, window->next_column),
                      plane.remainder, window->next_plane);
    }

    PTX_DEVICE Place tap(uint32_t index) const {
        // k is never negative, but ptxas does not know: so it reads the divisors anew and spares six
        // registers.
        const int own_phase = SumsPositions ? 0 : phase + (k >> 31);
        const Window::Taps &taps = window->phases[own_phase];
        const Division low = (TapsFirst ? taps.across : window->channels).divide(index / Unit);
        const Division high = (TapsFirst ? taps.down : taps.across).divide(low.quotient);
        if constexpr (TapsFirst) {
            const Division top = split_depth(window->deep_taps[own_phase], high.quotient);
            return deepen(move(top.quotient * window->channel_stride, high.remainder, window->next_tap_down,
                               low.remainder, window->next_tap_across),
                          top.remainder, window->next_tap_deep);
        } else {
            const Division top = Deep ? taps.down.divide(high.quotient) : Division{0, high.quotient};
            return deepen(move(low.remainder, top.remainder, window->next_tap_down, high.remainder,
                               window->next_tap_across),
                          top.quotient, window->next_tap_deep);
        }
    }

    // Load j of chunk i. Chunks that share their k share the arithmetic too, once they are inlined.
    PTX_DEVICE Load locate(int i, int j) const {
        const Place &own = fixed[Map::k_major ? i / Map::column_passes : i % Map::column_passes * loads + j];
        const int index = k + Map::k_step(i) + (Map::k_major ? j : 0);
        const Place moving = SumsPositions ? position(index) : tap(index);
        const uint32_t coordinates = own.coordinates + moving.coordinates,
                       offset = own.offset + moving.offset;
        const uintptr_t address =
            reinterpret_cast<uintptr_t>(window->data) + uint64_t{offset} * (Unit * Map::element_bytes);
        return {reinterpret_cast<const void *>(address),
                static_cast<bool>((index < k_end) &
                                  ((~(coordinates & (window->limit - coordinates)) & window->guards) == 0))};
    }
};

} // namespace rl::warp::conv
