// The kernels for huge batches of tiny matrices. A block copies a few whole items into shared memory,
// multiplies them and ends. It has no pipeline: the other blocks of its SM keep memory busy meanwhile.
#pragma once

#include "tiny_batch/operand.cuh"
#include "tiny_batch/results.cuh"

#include <vector>

namespace rl::tiny_batch {

constexpr int most_threads = 256;

struct Parameters {
    Operand operands[2];
    Results results;
    rl_type type;
    int k, batch, block_items;
    int items_at_once;                // that the warps of the tensor cores' kernels work on
    Divisor tiles_across, tiles_down; // of one item
};

struct Kernel {
    rl_type type;
    bool has_tensor_cores; // then a warp takes a tile, and otherwise a thread
    int tile_m, tile_n, tile_k;
    ptx::Kernel<Parameters> entry;

    int element_bytes() const { return static_cast<int>(bytes_of(type)); }
};

const std::vector<Kernel> &kernels();

} // namespace rl::tiny_batch
