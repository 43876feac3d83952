// How a low-precision problem's operands reach the tensor cores.
#pragma once

#include "core/convert.cuh"
#include "sm90/low_precision/parameters.cuh"
#include "sm90/plan/plan.cuh"

namespace rl::sm90::low_precision {

struct Operands {
    rl_type a_type, b_type;   // that wgmma sees
    ConvertedOperands copies; // of what is misaligned, is to be narrowed, or must be transposed

    Operands(const rl_device &device, const rl_problem &problem);

    bool is_turned() const { return !copies.b.k_major; }
    int step_elements() const { return row_bytes / static_cast<int>(rl_type_bytes(a_type)); }
    // As a 16-bit GEMM of as many bytes, which takes as many steps and cycles.
    Product product(const rl_problem &problem) const;

    // Adds the copies' launch, and sets the form, the loaders and the scales. Returns 0, or rl_fail(...).
    int plan(rl_call *call, const Plan &plan, Parameters &parameters) const;
};

} // namespace rl::sm90::low_precision
