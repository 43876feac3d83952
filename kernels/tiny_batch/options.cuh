// The ways to run a batch of tiny matrices, and the time that each should take.
#pragma once

#include "tiny_batch/kernels.cuh"

namespace rl::tiny_batch {

// Kept in rl_candidate::data.
struct Option {
    int kernel_index, threads, items; // the last two of a block
    Route route;
    double cycles;

    const Kernel &kernel() const { return kernels()[static_cast<size_t>(kernel_index)]; }
};

// What a block keeps in shared memory: results if they pass through it, then A, then B.
struct Layout {
    OperandShape operands[2];
    uint32_t results_pitch;
    size_t bytes;

    Layout(const rl_problem &problem, const Option &option);
};

// So many that their tiles keep all warps equally busy.
int items_at_once(const Option &option, int64_t item_tiles);

// The widest copy that the problem allows.
int chunk_bytes_of(const rl_problem &problem, const OperandShape &operand);

// The fastest first; none if the problem is not of this kind.
std::vector<Option> find_options(const rl_call *call, bool with_tensor_cores);

// Of a kernel that gives each tile of each item to a block.
double predict_tiled_cycles(const rl_call *call, const rl_candidate &tiled);

} // namespace rl::tiny_batch
