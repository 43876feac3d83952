/* The reference value of an output and how far an honest kernel may be from it. docs/bounds.md derives
 * it. */
#ifndef RIDGELINE_CHECK_REFERENCE_BOUND_H
#define RIDGELINE_CHECK_REFERENCE_BOUND_H

#include <float.h>

#include "number/codec.h"

/* Of the products a b. */
typedef struct {
    double sum;
    float magnitudes, squares;
} sums;

typedef struct {
    double value;
    float bound;   /* 0: the result must be `value`, correctly rounded */
    float rounded; /* of an intermediate: what the next product reads */
} expectation;

/* One output of the reference: first its sums, then what follows from them. For the last product that is the
 * value before the activation, so that it also serves inputs whose signs were flipped. */
typedef union {
    sums summed;
    expectation expected;
} cell;

typedef struct {
    rl_type acc; /* of the epilogue too: RL_F16 or RL_F32 */
    /* So many fp8 products in a row may be summed in the tensor cores' narrow accumulator; else 0. */
    float narrow_terms;
    float weight_roundoff; /* the most that rounding a dequantised weight changes, relatively; else 0 */
    bool never_rounds;     /* integers give an integer result, however large */
    bool exact;
    /* Exact inputs stay exact while sum |a b| and |alpha| sum |a b| + |beta c| are below these. */
    float sum_limit, result_limit;
    /* Under RL_ROUNDS_EARLY, the most that one rounding to the result's type changes, relatively; else 0. */
    float early_roundoff;
    /* If set, this much error is allowed in place of the bounds: the question is only whether values survive.
     */
    double coarse_bound;
    bool truncates; /* its intermediate; only ever a mistake that is being tried */
} rule;

PORTABLE double activate(rl_act act, double x) {
    switch (act) {
    case RL_ACT_NONE:
        return x;
    case RL_ACT_RELU:
        return x < 0 ? 0 : x;
    case RL_ACT_GELU:
        return 0.5 * x * (1 + tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)));
    case RL_ACT_SILU:
        return x / (1 + exp(-x));
    }
    return NAN;
}

PORTABLE bool is_smooth(rl_act act) {
    return act == RL_ACT_GELU || act == RL_ACT_SILU;
}

PORTABLE float unit_roundoff(rl_type acc) {
    return (float)power_of_two(-precision_of(acc));
}

/* The other accumulators end in fp32. */
PORTABLE bool accumulates_in_fp16(rl_type acc) {
    return acc == RL_F16;
}

/* Statistical: it needs data in random order along k. */
PORTABLE float random_bound(rl_type acc, sums of, float length, float alpha, float addend) {
    float d = fabsf((float)of.sum), root = sqrtf(length);
    if (of.magnitudes == 0 && addend == 0)
        return 0;
    float bias = of.magnitudes == 0 ? 0 : length * d / of.magnitudes;
    float growth = accumulates_in_fp16(acc) ? 2 + root / 2 : 8 + 2 * root + length / 8 + bias;
    float underflow = accumulates_in_fp16(acc) ? 0x1p-24f * (alpha * root + 1) : FLT_MIN;
    /* The roundoff comes first, since alpha may be close to overflowing. */
    float roundoff = unit_roundoff(acc);
    return roundoff * alpha * ((d + 2 * sqrtf(of.squares)) * growth + 2 * d) + 2 * roundoff * addend +
           underflow;
}

/* What narrow operands add to the error of the sum. The tensor cores cut each fp8 product off 13 bits below
 * the leading bit of the largest addend, so the errors have the signs of the products. */
PORTABLE float low_precision_bound(const rule *by, sums of, float length) {
    if (of.magnitudes == 0)
        return 0;
    float d = fabsf((float)of.sum), root = sqrtf(of.squares), run = fminf(length, by->narrow_terms);
    float growth = run == 0 ? 0 : 2 + 2 * sqrtf(run) + run * d / of.magnitudes;
    return 0x1p-13f * (d + 2 * root) * growth + 4 * by->weight_roundoff * root;
}

/* 0 where the sums prove that no order of evaluation can round; elsewhere the worst case. */
PORTABLE float exact_bound(const rule *by, sums of, bool inputs_exact, float length, float alpha,
                           float addend) {
    float size = alpha * of.magnitudes + addend, roundoff = unit_roundoff(by->acc);
    if (!inputs_exact || of.magnitudes >= by->sum_limit)
        return (4 * roundoff * (length + 1) + 0x1p-13f * fminf(length, by->narrow_terms)) * size;
    return size < by->result_limit ? 0 : 4 * roundoff * size;
}

/* Separate passes can round d, alpha d, beta c and their sum; in fp16 each may also be subnormal. */
PORTABLE float early_bound(float roundoff, float alpha, float d, float addend, float x) {
    return roundoff * alpha * (2 * d + 0x1p-14f) + roundoff * addend + roundoff * (x + 3 * 0x1p-14f);
}

/* The slopes of GELU and SiLU are at most 1.13, and the hardware's tanh is good to 2^-11. */
PORTABLE float activation_bound(rl_act act, rl_type acc, double x, float bound) {
    if (is_smooth(act))
        return 1.13f * bound + (0x1p-12f + 4 * unit_roundoff(acc)) * fabsf((float)x);
    return bound;
}

/* Before the activation. `carried` is how far the doubt in the operands can move the sum. */
PORTABLE expectation expect_linear(const rule *by, rl_epilogue epilogue, sums of, float length, float c,
                                   float carried) {
    double addend = (double)epilogue.beta * c, x = epilogue.alpha * of.sum + addend;
    float alpha = fabsf(epilogue.alpha), size = fabsf((float)addend), bound;
    if (by->never_rounds)
        bound = 0;
    else if (by->coarse_bound > 0)
        bound = (float)(by->coarse_bound + fabs(x) / 64);
    else if (by->exact)
        bound = exact_bound(by, of, carried == 0, length, alpha, size);
    else
        bound = random_bound(by->acc, of, length, alpha, size) + alpha * low_precision_bound(by, of, length);
    /* The sum of the doubts is itself rounded, here and in the kernel. */
    if (by->coarse_bound == 0)
        bound += alpha * carried * (1 + 0x1p-10f);
    if (bound > 0 || is_smooth(epilogue.act))
        bound += early_bound(by->early_roundoff, alpha, fabsf((float)of.sum), size, fabsf((float)x));
    expectation linear = {x, bound, 0};
    return linear;
}

PORTABLE expectation activated(rl_act act, rl_type acc, expectation linear) {
    float bound = activation_bound(act, acc, linear.value, linear.bound);
    bool surely_zero = act == RL_ACT_RELU && linear.value < -(double)bound;
    expectation expected = {activate(act, linear.value), surely_zero ? 0 : bound, 0};
    return expected;
}

PORTABLE expectation expect(const rule *by, rl_epilogue epilogue, sums of, float length, float c,
                            float carried) {
    return activated(epilogue.act, by->acc, expect_linear(by, epilogue, of, length, c, carried));
}

/* `epilogue` has the gate as its activation. */
PORTABLE expectation expect_gated(const rule *by, rl_epilogue epilogue, sums of_gate, sums of_up,
                                  float length) {
    expectation gate = expect(by, epilogue, of_gate, length, 0, 0);
    expectation up = expect_linear(by, epilogue, of_up, length, 0, 0);
    float gate_size = fabsf((float)gate.value), up_size = fabsf((float)up.value);
    float underflow = accumulates_in_fp16(by->acc) ? 0x1p-24f : FLT_MIN;
    expectation both = {gate.value * up.value,
                        (gate.bound + underflow) * (up_size + up.bound) + gate_size * up.bound +
                            2 * unit_roundoff(by->acc) * gate_size * up_size + underflow,
                        0};
    return both;
}

/* Rounds an intermediate to `type`. Its bound becomes how far a flipped rounding, and a further one to
 * `mul`, can move it. */
PORTABLE expectation as_intermediate(expectation of, rl_type type, rl_type mul) {
    double middle = round_to(type, of.value);
    double low = round_to(type, of.value - of.bound), high = round_to(type, of.value + of.bound);
    double spread = fmax(high - middle, middle - low);
    if (mul != type && (spread > 0 || round_to(mul, middle) != middle))
        spread += ulp_of(mul, fabs(middle) + spread);
    expectation rounded = {of.value, (float)spread, (float)middle};
    return rounded;
}

/* The error beyond the output's own rounding, in bounds. Above 1 is wrong. */
PORTABLE float excess(rl_type out, double got, double value, float bound) {
    if (got == round_to(out, value))
        return 0;
    if (!isfinite(got))
        return got == round_to(out, value + copysign((double)bound, got)) ? 0 : INFINITY;
    float error = (float)fabs(got - value), ulp = (float)ulp_of(out, got);
    if (bound == 0)
        return 2 + error / ulp;
    float beyond = (error - ulp / 2) / bound;
    return isnan(beyond) ? INFINITY : fmaxf(beyond, 0);
}

PORTABLE expectation as_truncated(expectation of, rl_type type) {
    double middle = truncate_to(type, of.value);
    double spread = fmax(truncate_to(type, of.value + of.bound) - middle,
                         middle - truncate_to(type, of.value - of.bound));
    expectation truncated = {of.value, (float)spread, (float)middle};
    return truncated;
}

PORTABLE bool is_flushed(rl_type out, float got, expectation expected) {
    return got == 0 && fabs(expected.value) - expected.bound < smallest_normal_of(out);
}

PORTABLE bool is_saturated(rl_type out, float got, expectation expected) {
    return got == copysign(largest_of(out), expected.value) &&
           fabs(expected.value) + expected.bound > fabsf(got);
}

#endif
