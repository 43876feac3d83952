// The shape of a block's work, and the layout of its shared memory: barriers, staging, then the stages.
#pragma once

#include "ptx/hopper.cuh"

namespace rl::sm90 {

constexpr int step_k = 64;                 // one stage holds this much of k
constexpr int row_bytes = 2 * step_k;      // the width of the swizzle
constexpr int slab_bytes = 64 * row_bytes; // 64 rows of an operand, in either orientation
constexpr int max_stages = 32;
constexpr int most_shared_bytes = 227 * 1024; // of a block
constexpr int barrier_bytes = 1024;
constexpr int chunk_bytes = 16 * row_bytes;

constexpr int set_up_warps = 2; // of the producers, if the others look ahead

// Named barriers. Staging has one for each warpgroup.
constexpr int consumers_barrier = 1, start_barrier = 2, lead_barrier = 3, first_staging_barrier = 4;

// Each of `Consumers` warpgroups holds `Fragments` accumulators of 64 x N. They share one tile, or with
// `Pingpong` take turns on tiles of their own, so that one multiplies while the other stores.
template <int Consumers, int Fragments, int N, bool Pingpong = false>
struct Tile {
    static_assert(!Pingpong || Consumers == 2, "ping-pong takes two consumers");
    static constexpr int consumers = Consumers, fragments = Fragments;
    static constexpr bool pingpong = Pingpong, swapped = false;
    static constexpr int warps = 4 * (Pingpong ? 1 : Consumers); // that work on one tile
    static constexpr int m = 16 * warps * Fragments, n = N;
    static constexpr int threads = 128 * (Consumers + 1);

    // With steps this long, what lies between two mainloops is done in the shadow of the wgmmas instead.
    static constexpr bool overlaps = !Pingpong && m * n >= 128 * 128;
    // Of a warp: two chunks of 16-bit results if it overlaps, and else all of them.
    static constexpr int staging_bytes =
        chunk_bytes * (overlaps ? 2 : ptx::max(2, Fragments *((N + 63) / 64)));
    static constexpr int stages_offset = barrier_bytes + 4 * Consumers * staging_bytes;

    // Three warpgroups start with 168 registers a thread, and four with 128.
    static constexpr bool moves_registers = Consumers >= 2 && Fragments * N >= 128;
};

template <class Tile>
constexpr int most_stages_of = ptx::min(max_stages, (most_shared_bytes - Tile::stages_offset) /
                                                        ((Tile::m + Tile::n) * row_bytes));

// A tile of the transposed product, B'A', which is turned back as it is stored. So it is the result's rows
// that come in multiples of 8, and its columns in multiples of 64.
template <class Plain>
struct Swapped : Plain {
    static constexpr bool swapped = true;
};

// A consumer warp's place in its block and its tile.
struct Seat {
    int warpgroup;
    int warp; // among those that share the tile
    int row;  // of the tile, where the warp's first fragment begins; the others follow 64 rows apart
    uint32_t staging;
};

template <class Tile>
PTX_DEVICE int first_row_of(int warp) {
    return warp / 4 * 64 * Tile::fragments + warp % 4 * 16;
}

template <class Tile>
PTX_DEVICE Seat take_seat(uint32_t shared, int block_warp) {
    const int warp = block_warp % Tile::warps;
    return {block_warp / 4, warp, first_row_of<Tile>(warp),
            shared + barrier_bytes + block_warp * Tile::staging_bytes};
}

// The lane index, hidden from the compiler, which would otherwise compute every address that depends on it
// ahead of the mainloop and run out of registers.
PTX_DEVICE int late_lane_index() {
    uint32_t lane[1] = {static_cast<uint32_t>(ptx::lane_index())};
    ptx::pin_registers(lane);
    return static_cast<int>(lane[0] % 32);
}

// The shuffle tells the compiler that all lanes agree, which keeps descriptors in uniform registers.
PTX_DEVICE int uniform_warp_index() {
    return ptx::shuffle(ptx::warp_index(), 0);
}

} // namespace rl::sm90
