// The tiles of the low-precision GEMM. Their shared memory holds barriers, block scales, staging and stages.
#pragma once

#include "core/integers.cuh"
#include "sm90/low_precision/forms.cuh"

#include <numeric>

namespace rl::sm90::low_precision {

// Whatever their type, operands are loaded as 32-bit words.
constexpr int step_words = row_bytes / 4;

// In the block of barriers, which also holds the ring's and, between these two, the Mailbox.
constexpr int scale_barriers_offset = 544, scales_offset = 832;

// Whether a kernel's cases have block scales. The mainloop of a lean tile has no time to ask.
enum class BlockScaling { never, maybe, always };

// The sums stay in the tensor cores' accumulators from the first step to the last.
template <class Plain>
struct Direct : Plain {
    static constexpr bool promotes = false, defers = false, is_general = false, is_grouped = false,
                          is_gated = false;
    static constexpr BlockScaling block_scaling = BlockScaling::never;
    static constexpr unsigned forms = e4m3_form | wide_sum_forms;
    static constexpr int buffers = 2; // of a warp's staging
    static constexpr int staging_offset = barrier_bytes, staging_bytes = buffers * chunk_bytes;
    static constexpr int stages_offset = staging_offset + 4 * Plain::consumers * staging_bytes;
};

// For turned.cuh.
template <int Consumers, int N>
struct Turned : Swapped<Direct<Tile<Consumers, 1, N>>> {
    static constexpr int stages_offset = barrier_bytes; // it stages no results
};

// Each step's sums, of 128 fp8 products, are scaled and added to fp32 registers.
template <int Consumers, int N, int Buffers = 2>
struct Promoted : Tile<Consumers, 1, N> {
    static constexpr bool promotes = true, is_general = false, is_grouped = false, is_gated = false;
    static constexpr BlockScaling block_scaling = BlockScaling::maybe;
    static constexpr unsigned forms = e4m3_form;
    // A step's sums need registers too, so the widest tiles are multiplied in two parts.
    static constexpr int parts = N > 192 ? 2 : 1, part_columns = N / parts;
    // With room for a second step's, one is multiplied while the other is added.
    static constexpr bool doubles = N <= (Consumers <= 2 ? 128 : 64);
    // The results are stored while the next tile's first step is multiplied.
    static constexpr bool defers = Tile<Consumers, 1, N>::overlaps;
    static constexpr bool moves_registers = Consumers >= 2 && N > 64;

    // A stage's scales: one for each row, then one for each run of columns that cannot straddle two blocks.
    static constexpr int run_columns = std::gcd(part_columns, int{RL_SCALE_BLOCK_SIZE}),
                         runs = N / run_columns;
    static constexpr int scale_bytes = 4 * (64 * Consumers + round_up(runs, 2));

    static constexpr int buffers = Buffers, staging_bytes = Buffers * chunk_bytes;
    static constexpr int most_stages = (most_shared_bytes - barrier_bytes - 4 * Consumers * staging_bytes) /
                                       ((64 * Consumers + N) * row_bytes);
    static constexpr int staging_offset = round_up(scales_offset + most_stages * scale_bytes, 1024);
    static constexpr int stages_offset = staging_offset + 4 * Consumers * staging_bytes;
};

template <int Consumers, int N, int Buffers = 2>
struct BlockScaled : Promoted<Consumers, N, Buffers> {
    static constexpr BlockScaling block_scaling = BlockScaling::always;
};

// Without block scales a step's sums are only added, and any width costs the same.
template <int Consumers, int N, int Buffers = 2>
struct Unscaled : Promoted<Consumers, N, Buffers> {
    static constexpr BlockScaling block_scaling = BlockScaling::never;
    static constexpr int staging_offset = barrier_bytes;
    static constexpr int stages_offset = staging_offset + 4 * Consumers * Buffers * chunk_bytes;
};

// A launch prefetches only 64 KB of code, so most kernels are lean: they leave out e5m2, int8 with block
// scales, pointer batches, curves, a matrix C, and results that are misaligned, of 8 bits, or of 32 bits
// after promotion. These have it all.
template <class Lean>
struct General : Lean {
    static constexpr bool is_general = true, defers = false;
    static constexpr unsigned forms = Lean::forms | fp8_forms | (Lean::is_grouped ? 0 : 1U << int8_form);
};

// For groups that differ in m.
template <class Dense>
struct Grouped : Dense {
    static constexpr bool is_grouped = true;
};

// Half of the tile is columns of B0, and half the same ones of B1. A plain GEMM is run as one group.
template <int Consumers, int N>
struct Gated : Grouped<Promoted<Consumers, N>> {
    static_assert(N % 128 == 0, "each half has whole chunks");
    static constexpr bool is_gated = true, defers = false;
    static constexpr int run_columns = ptx::min<int>(N / 2, RL_SCALE_BLOCK_SIZE), runs = N / run_columns;
    static_assert(runs <= Promoted<Consumers, N>::scale_bytes / 4 - 64 * Consumers,
                  "a stage has room for its scales");
};

// The column of B for a column of the tile that begins at `first`, in a result of `n`.
template <class Tile>
PTX_DEVICE int column_of_b(int first, int column, int n) {
    if constexpr (Tile::is_gated)
        return ptx::min(first + column % (Tile::n / 2), n - 1) + column / (Tile::n / 2) % 2 * n;
    return ptx::min(first + column, n - 1);
}

// A lean kernel has only the kind of split that its size calls for: small tiles add up their slices in a
// cluster, and large ones through global memory, as stream-K does. The widest that promote have no registers
// for either.
template <class Tile>
constexpr bool adds_in_cluster = !Tile::is_grouped && !Tile::pingpong && Tile::m * Tile::n <= 128 * 128;
template <class Tile>
constexpr bool gathers =
    !Tile::is_grouped &&
    (Tile::is_general || (Tile::m * Tile::n > 128 * 128 && !(Tile::promotes && Tile::n > 192)));

} // namespace rl::sm90::low_precision
