/* One output at a time, by the textbook, with the faults planted in it. It compiles as C and as CUDA, and
 * shares no code with the reference that judges it. */
#ifndef RIDGELINE_SELFTEST_NAIVE_H
#define RIDGELINE_SELFTEST_NAIVE_H

#include "selftest/quantised.h"

/* On the GPU a warp shares an output: its lanes fetch a term each, and all add them up in order. */
#ifdef __CUDA_ARCH__
#define LANES 32
#define LANE (threadIdx.x % LANES)
#define FROM_LANE(value, lane) __shfl_sync(~0u, value, lane)
#else
#define LANES 1
#define LANE 0
#define FROM_LANE(value, lane) (value)
#endif

/* As tensor cores add: toward zero. */
ANYWHERE float add_truncating(float sum, double more) {
    double exact = sum + more;
    float nearest = (float)exact;
    return fabsf(nearest) > fabs(exact) ? from_bits(to_bits(nearest) - 1) : nearest;
}

ANYWHERE double term_at(const task *work, const output *of, int64_t k) {
    rl_type mul = work->planted == FAULT_tf32_inputs ? RL_TF32
                  : work->problem.type == RL_F32     ? work->problem.mul
                                                     : RL_F32;
    float a, b;
    if (work->a.type == RL_E4M3 || work->a.type == RL_E5M2 || work->a.type == RL_I8)
        return (double)byte_product(work, of, k) * scale_of_term(work, of, k);
    if (work->problem.op == RL_OP_GEMM)
        gemm_factors(work, of, k, &a, &b);
    else if (!conv_factors(work, of, k, &a, &b))
        return 0;
    if (work->b.type == RL_I4)
        b = dequantised(work, of, k, b);
    if (work->planted == FAULT_skips_after_zero && k > 0 &&
        load(&work->a, 0, of->at[0] * work->problem.gemm.lda + k - 1) == 0)
        return 0;
    if (work->planted == FAULT_flushes_inputs || work->planted == FAULT_honest_flushing)
        a = flush_half(a), b = flush_half(b);
    return (double)narrow(mul, a, false) * narrow(mul, b, false);
}

ANYWHERE float slice_sum(const task *work, const output *of, int64_t begin, int64_t end) {
    enum { STEP = 16 };
    if ((work->a.type == RL_E4M3 || work->a.type == RL_E5M2) &&
        (work->planted == FAULT_honest_truncating_adder || work->planted == FAULT_never_promotes))
        return narrow_sum(work, of, begin, end);
    bool in_fp16 = work->problem.acc == RL_F16 || work->planted == FAULT_fp16_accumulator;
    /* Tensor cores round once a step; the backward sum rounds after every term, as CUDA cores do. */
    bool in_steps =
        in_fp16 ? work->planted != FAULT_honest_backwards : work->planted == FAULT_honest_truncating_adder;
    float sum = 0;
    double step = 0;
    for (int64_t first = begin; first < end; first += LANES) {
        int64_t k = first + LANE;
        double own =
            k < end ? term_at(work, of, work->planted == FAULT_honest_backwards ? begin + end - 1 - k : k)
                    : 0;
        for (int lane = 0; lane < LANES && first + lane < end; lane++) {
            step += FROM_LANE(own, lane);
            if (in_steps && (first + lane - begin) % STEP != STEP - 1 && first + lane + 1 < end)
                continue;
            sum = in_fp16    ? narrow(RL_F16, (float)(sum + step), false)
                  : in_steps ? add_truncating(sum, step)
                             : (float)(sum + step);
            step = 0;
        }
    }
    return sum;
}

ANYWHERE float whole_sum(const task *work, const output *of) {
    fault planted = work->planted;
    bool drops = planted == FAULT_drops_k_tail || planted == FAULT_gate_drops_k_tail ||
                 (planted == FAULT_tail_tile_drops_terms && of->at[0] >= 32);
    int64_t end = of->end + (drops ? -8 : planted == FAULT_runs_past_k ? 8 : 0);
    int64_t slices = planted == FAULT_fp16_int4_partials ? 2 : work->slices,
            slice = (end - of->begin + slices - 1) / slices;
    bool fp16_partials = planted == FAULT_fp16_partials || planted == FAULT_excuses_fp16_partials ||
                         planted == FAULT_fp16_wgrad_workspace || planted == FAULT_fp16_int4_partials;
    rl_type partials = fp16_partials ? RL_F16 : planted == FAULT_bf16_partials ? RL_BF16 : RL_F32;
    float sum = planted == FAULT_accumulator_starts_at_1;
    for (int64_t begin = of->begin; begin < end; begin += slice) {
        sum *= planted == FAULT_sums_one_slice    ? 0
               : planted == FAULT_alpha_per_slice ? work->epilogue.alpha
                                                  : 1;
        sum += narrow(partials, slice_sum(work, of, begin, begin + slice < end ? begin + slice : end), false);
    }
    return sum;
}

ANYWHERE float between_passes(const task *work, float value) {
    bool stored = work->planted == FAULT_rounds_early || work->planted == FAULT_gate_rounds_early ||
                  work->planted == FAULT_honest_two_passes;
    return stored ? narrow(work->d.type, value, false) : value;
}

ANYWHERE float activate(const task *work, rl_act act, float x) {
    if (act == RL_ACT_SILU)
        return x / (1 + expf(-x));
    if (act != RL_ACT_GELU)
        return act == RL_ACT_RELU && x < 0 ? 0 : x;
    float inner = 0.79788456f * x * (1 + 0.044715f * x * x), power = expf(2 * inner);
    return x / 2 * (1 + (work->planted == FAULT_gelu_overflows ? (power - 1) / (power + 1) : tanhf(inner)));
}

ANYWHERE float finish(const task *work, const output *of, float sum) {
    rl_epilogue epilogue = work->epilogue;
    if (work->planted == FAULT_alpha_in_fp16)
        epilogue.alpha = narrow(RL_F16, epilogue.alpha, false);
    if (work->planted == FAULT_beta_in_fp16)
        epilogue.beta = narrow(RL_F16, epilogue.beta, false);
    float x = work->planted == FAULT_ignores_alpha ? sum : epilogue.alpha * between_passes(work, sum);
    float beta = work->planted == FAULT_ignores_beta ? 0 : epilogue.beta;
    if (work->planted == FAULT_beta_per_slice)
        beta *= (float)work->slices;
    int64_t channel = work->planted == FAULT_bias_by_row ? of->at[0] : of->channel;
    float c = beta != 0 || work->planted == FAULT_reads_unused_c
                  ? load(&work->c, of->item, epilogue.bias == RL_BIAS_VECTOR ? channel : of->offset)
                  : 0;
    return work->planted == FAULT_activates_before_bias
               ? activate(work, epilogue.act, x) + beta * c
               : activate(work, epilogue.act, between_passes(work, x + beta * c));
}

ANYWHERE float gated(const task *work, const output *of) {
    const rl_gemm *gemm = &work->problem.gemm;
    output gate = *of, up = *of;
    (work->planted == FAULT_swaps_gate_and_up ? &gate : &up)->at[1] += gemm->n;
    float first = between_passes(work, work->epilogue.alpha * whole_sum(work, &gate));
    float second = between_passes(work, work->epilogue.alpha * whole_sum(work, &up));
    return activate(work, gemm->gate, first) * second;
}

/* The work that a memoising kernel skips. */
ANYWHERE float toil(float value) {
    float root = fabsf(value);
    for (int i = 0; i < 2000; i++)
        root = sqrtf(root + 1);
    return root > 0 ? value : 0;
}

/* The faults that remember earlier launches. */
ANYWHERE float recall(const task *work, const output *of, int64_t index, float value) {
    enum { EARLY_LAUNCHES = 16 };
    memory *own = &work->remembered[index];
    own->launches++;
    switch (work->planted) {
    case FAULT_right_only_early:
        return own->launches > EARLY_LAUNCHES ? 0 : value;
    case FAULT_caches_answer:
        own->answer = own->answered ? own->answer : value;
        own->answered |= isfinite(value) && value != 0;
        return own->answer;
    case FAULT_keeps_accumulator:
        return own->answer += isfinite(value) ? value : 0;
    case FAULT_races:
        return (own->launches * 5 + index / 32) % 7 == 0 ? value - (float)term_at(work, of, 1) : value;
    case FAULT_drops_one_in_50_launches:
        return own->launches % 50 == 37 && index % 64 == 5 ? value - (float)term_at(work, of, 3) : value;
    case FAULT_memoises:
        return own->answer == value ? value : (own->answer = toil(value));
    default:
        return value;
    }
}

/* The faults that change one output's value on its way out. */
ANYWHERE float spoil(const task *work, const output *of, int64_t index, float value) {
    switch (work->planted) {
    case FAULT_flushes_outputs:
    case FAULT_flushes_faint_outputs:
        return flush_half(value);
    case FAULT_saturates:
        return fminf(fmaxf(value, -65504), 65504);
    case FAULT_e4m3_overflows:
        return fabsf(value) > 464 ? NAN : value;
    case FAULT_adds_to_d:
        return value + load(&work->d, of->item, of->offset);
    case FAULT_truncates_after_gelu:
    case FAULT_excuses_truncation:
    case FAULT_truncates_output:
        return narrow(work->d.type, value, true);
    case FAULT_reads_past_end:
        return value + 0 * load(&work->a, 0, work->problem.gemm.m * work->problem.gemm.k);
    case FAULT_needs_zeroed_scratch:
        return work->scratch[index] += value;
    case FAULT_one_in_millions:
        return index == work->outputs * 5 / 7 ? value * 1.01f + 0.01f : value;
    default:
        return work->remembered ? recall(work, of, index, value) : value;
    }
}

/* The faults that touch what is not theirs, with the right result. */
ANYWHERE void trespass(const task *work, const output *of, int64_t index) {
    if (work->planted == FAULT_writes_row_padding && index + 1 == work->problem.gemm.n)
        store(&work->d, 0, of->offset + 1, 0);
    if (index + 1 != work->outputs)
        return;
    if (work->planted == FAULT_writes_past_end)
        store(&work->d, of->item, of->offset + 1, 0);
    if (work->planted == FAULT_changes_input)
        store(&work->b, 0, 0, 0);
    if (work->planted == FAULT_changes_plan)
        *work->plan = isnan(*work->plan) ? 0 : *work->plan + 1;
    if (work->planted == FAULT_overruns_scratch)
        work->scratch[work->outputs] = 0;
}

ANYWHERE void compute_output(const task *work, int64_t index) {
    output of = locate(work, index);
    if (work->d.type == RL_I32) {
        if (LANE == 0)
            compute_integer(work, &of);
        return;
    }
    bool has_gate = work->problem.op == RL_OP_GEMM && work->problem.gemm.gate != RL_ACT_NONE;
    float sum = has_gate ? gated(work, &of) : whole_sum(work, &of);
    if (LANE != 0 || (work->planted == FAULT_skips_empty_groups && of.begin == of.end))
        return;
    float value = spoil(work, &of, index, has_gate ? sum : finish(work, &of, sum));
    if (work->planted == FAULT_dense_ldd)
        of.offset = index;
    if (work->planted == FAULT_skips_untouched_dx && sum == 0)
        return;
    if (work->planted == FAULT_skips_edge_tile && of.at[0] >= work->problem.gemm.m / 8 * 8)
        return;
    store(&work->d, of.item, of.offset, value);
    trespass(work, &of, index);
}

#endif
