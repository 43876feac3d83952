// Loaders move aligned 16-byte chunks. An operand that is misaligned or ragged is first copied into scratch
// with padded rows, as part of the timed launch: one pass at memory speed, where narrow loads would slow
// every tile.
#pragma once

#include "core/tensor.cuh"

namespace rl {

// A row-major operand as it is stored.
struct StoredMatrix {
    int64_t rows, columns, ld, batch;
    int64_t offset; // elements off alignment
    rl_type type;
    bool k_major; // its columns run along k

    bool needs_repack() const;
    int64_t packed_row_bytes() const;
    size_t packed_bytes() const;  // of a copy; a multiple of 256
    size_t scratch_bytes() const; // the same, or 0 if it is read where it is

    // If `batch` is 1, any index finds that item.
    Matrix in_place(const rl_tensor &tensor) const;
    Matrix in_scratch(char *scratch) const;
};

struct GemmOperands {
    StoredMatrix a, b;

    // Of `gemm` or `grouped`. It does not know RL_I4, and describes such a B as if it were of `type`.
    explicit GemmOperands(const rl_problem &problem);
    GemmOperands(const StoredMatrix &a, const StoredMatrix &b) : a(a), b(b) {}

    size_t scratch_bytes() const { return a.scratch_bytes() + b.scratch_bytes(); }

    // Adds one launch if scratch_bytes() > 0, and says where the operands then are.
    int repack(rl_call *call, const rl_tensor &a_tensor, const rl_tensor &b_tensor, void *scratch,
               Matrix &packed_a, Matrix &packed_b) const;
};

} // namespace rl
