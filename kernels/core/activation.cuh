// The activations. There are two kinds:
//
// A floor, which is ReLU or none, costs next to nothing and may follow the rounding, so every path has it.
// A curve needs arithmetic in fp32, so the leanest paths leave it out, and their planners ask is_floor.
#pragma once

#include "core/missing_row.h"
#include "ptx/number.cuh"

#include <ridgeline/kernel.h>

#include <math.h>

namespace rl {

inline bool is_floor(rl_act act) {
    switch (act) {
    case RL_ACT_NONE:
    case RL_ACT_RELU:
        return true;
    case RL_ACT_GELU:
    case RL_ACT_SILU:
        return false;
    }
    missing_row("activations", act);
}

// `quick` may be off by 2^-11, for values that are rounded to 16 bits between two mainloops.
enum class Precision { full, quick };

// x (1 + tanh u) / 2, where u = x (linear + cubic x^2). Choosing a curve at run time is choosing two
// constants.
struct Curve {
    float linear, cubic;

    // As x / (1 + exp(-2 u)), which does not cancel for negative x.
    PTX_DEVICE float full(float x) const {
        constexpr float factor = -2.885390082f; // -2 log2(e)
        return x * ptx::fast_reciprocal(1.0f +
                                        ptx::fast_exp2(x * ptx::fma(x * x, factor * cubic, factor * linear)));
    }

    // One special-function instruction: two would take longer than the tensor cores.
    PTX_DEVICE float quick(float x) const {
        const float half = 0.5f * x;
        return ptx::fma(half, ptx::fast_tanh(x * ptx::fma(x * x, cubic, linear)), half);
    }
};

PTX_HOST_DEVICE bool has_curve(rl_act act) {
    return act == RL_ACT_GELU || act == RL_ACT_SILU;
}

// SiLU's cubic term is too small to count, but 0 would turn a square that overflows into NaN.
PTX_DEVICE Curve curve_of(rl_act act) {
    ptx::expect(has_curve(act));
    return act == RL_ACT_GELU ? Curve{0.7978845608f, 0.7978845608f * 0.044715f} : Curve{0.5f, 0x1p-100f};
}

// For the host side of kernels that the emulator does not run.
inline void require_activation(rl_act act) {
    if (!is_floor(act) && !has_curve(act))
        missing_row("curves", act);
}

PTX_DEVICE bool is_curve(rl_act act) {
    ptx::expect(act == RL_ACT_NONE || act == RL_ACT_RELU || has_curve(act));
    return has_curve(act);
}

template <Precision P = Precision::full>
PTX_DEVICE float curve(rl_act act, float x) {
    return P == Precision::full ? curve_of(act).full(x) : curve_of(act).quick(x);
}

// ---- Floors, in the forms that the paths want ----

// Keeps a NaN, so that a fault upstream still shows.
PTX_DEVICE float at_least(float floor, float x) {
    return x < floor ? floor : x;
}

PTX_DEVICE float relu(float x) {
    return at_least(0.0f, x);
}

PTX_HOST_DEVICE bool rectifies(rl_act act) {
    return act == RL_ACT_RELU;
}

PTX_DEVICE float apply_floor(rl_act act, float x) {
    return act == RL_ACT_RELU ? relu(x) : x;
}

inline float floor_of(rl_act act) {
    return rectifies(act) ? 0 : -INFINITY;
}

// For ptx::max_halves, on a pair of either 16-bit type.
PTX_DEVICE uint32_t packed_floor(rl_act act) {
    return rectifies(act) ? 0 : 0x80008000;
}

// Any activation of one value.
template <Precision P = Precision::full>
PTX_DEVICE float activate(rl_act act, float x) {
    return is_curve(act) ? curve<P>(act, x) : rectifies(act) ? relu(x) : x;
}

} // namespace rl
