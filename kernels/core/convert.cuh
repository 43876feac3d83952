// Copies operands into scratch in the form that a mainloop needs: transposed, rounded from fp32, or both.
// Like a repack, the copy is part of the timed launch.
#pragma once

#include "core/repack.cuh"

namespace rl {

struct Conversion {
    StoredMatrix from;
    rl_type type; // that of `from`; or RL_F16, RL_BF16 or RL_TF32 to round fp32
    bool k_major;

    StoredMatrix to() const;
    bool is_needed() const;       // also if the operand is only misaligned or ragged
    size_t scratch_bytes() const; // a multiple of 256
};

// Of `gemm` or `grouped`.
struct ConvertedOperands {
    Conversion a, b;

    size_t scratch_bytes() const { return a.scratch_bytes() + b.scratch_bytes(); }

    // Adds one launch if scratch_bytes() > 0, and says where the operands then are. The B of a group without
    // rows is neither read nor written.
    int convert(rl_call *call, void *scratch, Matrix &converted_a, Matrix &converted_b) const;
};

} // namespace rl
