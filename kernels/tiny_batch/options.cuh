// The ways to run a batch of tiny matrices, and the time that each should take.
#pragma once

#include "tiny_batch/kernels.cuh"

namespace rl::tiny_batch {

// Kept in rl_candidate::data.
struct Option {
    int kernel_index, threads, items; // the last two of a block
    double cycles;

    const Kernel &kernel() const { return kernels()[static_cast<size_t>(kernel_index)]; }
};

// What a block keeps in shared memory: staged sums if there are any, then A, then B.
struct Layout {
    OperandShape operands[2];
    bool is_staged;
    uint32_t sums_pitch;
    size_t bytes;

    Layout(const rl_problem &problem, const Kernel &kernel, int items);
};

// The widest copy that the problem allows.
int chunk_bytes_of(const rl_problem &problem, const OperandShape &operand);

// The fastest first; none if the problem is not of this kind.
std::vector<Option> find_options(const rl_call *call, bool with_tensor_cores);

// Of a kernel that gives each tile of each item to a block.
double predict_tiled_cycles(const rl_call *call, const rl_candidate &tiled);

} // namespace rl::tiny_batch
