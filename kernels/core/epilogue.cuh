// The arithmetic of every family's epilogue: act(alpha * sum + beta * C), rounded once. A kernel decides
// only how values reach it, and how they leave.
#pragma once

#include "core/activation.cuh"
#include "core/element.cuh"

namespace rl {

using Pair = ptx::Vector<float, 2>;
using Quad = ptx::Vector<float, 4>;

PTX_HOST_DEVICE bool adds(const rl_epilogue &epilogue, rl_bias bias) {
    return epilogue.beta != 0 && epilogue.bias == bias;
}

// If not, a path may skip all that precedes the activation.
PTX_HOST_DEVICE bool scales_or_adds(const rl_epilogue &epilogue) {
    return epilogue.alpha != 1 || epilogue.beta != 0;
}

PTX_HOST_DEVICE bool changes_nothing(const rl_epilogue &epilogue) {
    return epilogue.alpha == 1 && epilogue.beta == 0 && epilogue.act == RL_ACT_NONE;
}

// Spelt out: through changes_nothing, ptxas schedules the mainloops of sm80 differently.
PTX_DEVICE bool is_mere_rounding(const rl_epilogue &epilogue, const rl_type &result, rl_type rounded) {
    return result == rounded && epilogue.alpha == 1 && epilogue.beta == 0 && epilogue.act == RL_ACT_NONE;
}

PTX_DEVICE float scale(const rl_epilogue &epilogue, float sum) {
    return epilogue.alpha * sum;
}

PTX_DEVICE float add_c(const rl_epilogue &epilogue, float scaled, float c) {
    return ptx::fma(epilogue.beta, c, scaled);
}

PTX_DEVICE float scale_and_add_c(const rl_epilogue &epilogue, float sum, float c) {
    return add_c(epilogue, scale(epilogue, sum), c);
}

// A value of a vector C serves many sums, so it is multiplied once, and each sum takes one instruction.
PTX_DEVICE float addend_of(const rl_epilogue &epilogue, float c) {
    return epilogue.beta * c;
}

PTX_DEVICE float scale_onto(const rl_epilogue &epilogue, float sum, float addend) {
    return ptx::fma(epilogue.alpha, sum, addend);
}

// Of two values that are already scaled.
PTX_DEVICE float gated(rl_act gate, float gate_value, float up) {
    return curve(gate, gate_value) * up;
}

// All but the rounding, for many values. each(f) replaces every value x by f(x), and add() applies add_c.
template <class Each, class Add>
PTX_DEVICE void finish_each(const rl_epilogue &epilogue, Each each, Add add) {
    each([&](float sum) { return scale(epilogue, sum); });
    if (epilogue.beta != 0.0f)
        add();
    if (rectifies(epilogue.act))
        each([](float x) { return relu(x); });
    else if (is_curve(epilogue.act))
        each([&](float x) { return curve(epilogue.act, x); });
}

// The same for four values, in fewer instructions.
template <class Add>
PTX_DEVICE void finish_four(const rl_epilogue &epilogue, Quad &quad, Add add) {
    PTX_UNROLL
    for (int j = 0; j < 4; j++)
        quad[j] = scale(epilogue, quad[j]);
    if (epilogue.beta != 0)
        add();
    if (epilogue.act != RL_ACT_NONE) {
        PTX_UNROLL
        for (int j = 0; j < 4; j++)
            quad[j] = rectifies(epilogue.act) ? relu(quad[j]) : curve(epilogue.act, quad[j]);
    }
}

// Rounds value(0), value(1), ... to `Count` pairs.
template <rl_type Type, int Count, class Value>
PTX_DEVICE void round_pairs(uint32_t *pairs, Value value) {
    PTX_UNROLL
    for (int i = 0; i < Count; i++)
        pairs[i] = Element<Type>::round_pair(value(2 * i), value(2 * i + 1));
}

// The same after an activation that is a floor.
template <rl_type Type, int Count, class Value>
PTX_DEVICE void floor_and_round_pairs(uint32_t *pairs, rl_act act, Value value) {
    if (rectifies(act)) {
        PTX_UNROLL
        for (int i = 0; i < Count; i++)
            pairs[i] = Element<Type>::rectify_pair(value(2 * i), value(2 * i + 1));
    } else {
        round_pairs<Type, Count>(pairs, value);
    }
}

// The same after any activation, at Precision::quick.
template <rl_type Type, int Count, class Value>
PTX_DEVICE void activate_and_round_pairs(uint32_t *pairs, rl_act act, Value value) {
    if (is_curve(act))
        round_pairs<Type, Count>(pairs, [&](int i) { return curve<Precision::quick>(act, value(i)); });
    else
        floor_and_round_pairs<Type, Count>(pairs, act, value);
}

} // namespace rl
