/* The selftest plug-in: a naive kernel for every operation, whose candidates are the planted faults. */
#include "selftest/target.h"

static scene gemm_scene(const rl_gemm *gemm) {
    if (gemm->layout == RL_LAYOUT_NN && gemm->lda > gemm->k && gemm->k % 8 == 0 && gemm->epilogue.beta == 0)
        return gemm->epilogue.alpha == 1 ? SCENE_STRIDED : SCENE_FAINT;
    if (gemm->epilogue.act == RL_ACT_GELU && gemm->epilogue.bias == RL_BIAS_VECTOR)
        return SCENE_BIASED;
    if (gemm->k < 16 || gemm->batching == RL_BATCH_POINTERS || gemm->epilogue.act != RL_ACT_NONE)
        return gemm->m * gemm->n > 1000000 ? SCENE_MILLIONS : SCENE_NONE;
    if (gemm->layout != RL_LAYOUT_NT)
        return gemm->layout == RL_LAYOUT_TT ? SCENE_TIMED : SCENE_NONE;
    if (gemm->split.count > 1)
        return SCENE_SLICED;
    if (gemm->epilogue.beta != 0)
        return SCENE_SCALED;
    return gemm->batch > 1 ? SCENE_BATCHED : gemm->ldd > gemm->n ? SCENE_PADDED : SCENE_PLAIN;
}

/* SCENE_ANY for none of these. */
static scene narrow_or_gated_scene(const rl_problem *problem) {
    const rl_gemm *gemm = &problem->gemm;
    if (gemm->gate != RL_ACT_NONE)
        return problem->type == RL_F16 && gemm->b_type == RL_F16 && gemm->k >= 16 ? SCENE_GATED : SCENE_NONE;
    if (gemm->b_type == RL_I4)
        return gemm->zero_points && gemm->ldb % 8 == 0 ? SCENE_INT4 : SCENE_NONE;
    if (problem->out == RL_I32)
        return gemm->lda > gemm->k && gemm->layout == RL_LAYOUT_NT ? SCENE_INT8 : SCENE_NONE;
    if (problem->out == RL_E4M3)
        return SCENE_FP8_RESULT;
    if (problem->type == RL_E4M3 && gemm->scale == RL_SCALE_BLOCK)
        return SCENE_BLOCK_SCALES;
    if (problem->type == RL_E4M3 && gemm->scale == RL_SCALE_ROW && gemm->m <= gemm->n &&
        problem->acc == RL_F32)
        return SCENE_ROW_SCALES;
    return rl_type_bits(problem->type) == 8 ? SCENE_NONE : SCENE_ANY;
}

static scene scene_of(const rl_problem *problem) {
    static const scene by_pass[] = {
        [RL_FPROP] = SCENE_FPROP, [RL_DGRAD] = SCENE_DGRAD, [RL_WGRAD] = SCENE_WGRAD};
    if (problem->op == RL_OP_GROUPED)
        return problem->out == RL_I32                   ? SCENE_NONE
               : problem->grouped.ragged == RL_RAGGED_M ? SCENE_RAGGED_M
                                                        : SCENE_RAGGED_K;
    if (problem->op == RL_OP_GEMM && narrow_or_gated_scene(problem) != SCENE_ANY)
        return narrow_or_gated_scene(problem);
    if (problem->op == RL_OP_CONV && problem->conv.t > 1)
        return SCENE_DEEP;
    if (problem->acc != RL_F32 || problem->type == RL_BF16 || problem->mul != problem->type)
        return SCENE_NONE;
    if (problem->op == RL_OP_CONV && problem->conv.groups > 1)
        return SCENE_GROUPED;
    if (problem->op == RL_OP_CONV && problem->conv.pass == RL_DGRAD && problem->conv.r > 1)
        return SCENE_PHASED;
    if (problem->op != RL_OP_GEMM)
        return problem->op == RL_OP_B2B ? SCENE_B2B : by_pass[problem->conv.pass];
    return problem->type == RL_F32 ? SCENE_FP32 : gemm_scene(&problem->gemm);
}

static task gemm_task(const rl_problem *precisions, rl_gemm gemm) {
    task work = {.problem = *precisions,
                 .epilogue = gemm.epilogue,
                 .outputs = gemm.batch * gemm.m * gemm.n,
                 .length = gemm.k,
                 .b_columns = rl_b_columns(&gemm),
                 .slices = gemm.split.count ? gemm.split.count : 1};
    work.problem.op = RL_OP_GEMM;
    work.problem.gemm = gemm;
    return work;
}

static task conv_task(const rl_problem *problem) {
    const rl_conv *conv = &problem->conv;
    int64_t taps = conv->t * conv->r * conv->s, c = conv->c / conv->groups,
            positions = conv->n * conv->z * conv->p * conv->q;
    int64_t outputs[] = {positions * conv->k, conv->n * conv->c * conv->d * conv->h * conv->w,
                         conv->k * c * taps};
    int64_t lengths[] = {c * taps, conv->k / conv->groups * taps, positions};
    return (task){.problem = *problem,
                  .epilogue = conv->epilogue,
                  .outputs = outputs[conv->pass],
                  .length = lengths[conv->pass],
                  .slices = conv->split.count ? conv->split.count : 1};
}

static task b2b_task(const rl_problem *problem, int64_t n, int64_t k, rl_epilogue epilogue) {
    const rl_b2b *b2b = &problem->b2b;
    return gemm_task(problem, (rl_gemm){.m = b2b->m,
                                        .n = n,
                                        .k = k,
                                        .batch = b2b->batch,
                                        .lda = k,
                                        .ldb = k,
                                        .ldd = n,
                                        .epilogue = epilogue});
}

static task first_task(const rl_problem *problem) {
    if (problem->op == RL_OP_B2B)
        return b2b_task(problem, problem->b2b.n0, problem->b2b.k0, problem->b2b.epilogue0);
    if (problem->op == RL_OP_CONV)
        return conv_task(problem);
    task work = gemm_task(problem, problem->gemm);
    if (problem->op == RL_OP_GROUPED && problem->grouped.ragged == RL_RAGGED_K)
        work.outputs *= problem->grouped.groups;
    return work;
}

static int list(rl_call *call) {
    const rl_problem *problem = call->problem;
    task work = first_task(problem);
    if ((double)work.outputs * (double)work.length > 0x1p32)
        return rl_fail(call, "too large for a naive kernel");
    rl_split_mode mode = problem->op == RL_OP_GEMM   ? problem->gemm.split.mode
                         : problem->op == RL_OP_CONV ? problem->conv.split.mode
                                                     : RL_SPLIT_AUTO;
    for (int i = 0; i < FAULTS; i++) {
        /* With a sum of one term, the controls are all the same kernel. */
        bool is_control =
            fault_rows[i].shown_in == SCENE_ANY && (i == FAULT_honest || scene_of(problem) != SCENE_MILLIONS);
        if (!is_control && fault_rows[i].shown_in != scene_of(problem))
            continue;
        rl_candidate candidate = {.split_k = (int)work.slices, .split_mode = mode, .data = {(uint64_t)i}};
        snprintf(candidate.name, sizeof candidate.name, "%s", fault_rows[i].name);
        if (problem->op == RL_OP_B2B || i == FAULT_needs_zeroed_scratch || i == FAULT_overruns_scratch)
            candidate.scratch_bytes = (size_t)work.outputs * sizeof(float);
        if (i == FAULT_honest_two_passes || i == FAULT_excuses_fp16_partials || i == FAULT_excuses_truncation)
            candidate.flags = RL_ROUNDS_EARLY;
        if (i == FAULT_honest_flushing)
            candidate.flags = RL_FLUSHES_SUBNORMALS;
        candidate.plan_bytes = i == FAULT_changes_plan ? sizeof(float) : 0;
        rl_offer(call, &candidate);
    }
    return 0;
}

static bool remembers(fault planted) {
    return planted == FAULT_caches_answer || planted == FAULT_right_only_early ||
           planted == FAULT_keeps_accumulator || planted == FAULT_races ||
           planted == FAULT_drops_one_in_50_launches || planted == FAULT_memoises;
}

static int prepare(rl_call *call) {
    fault planted = (fault)call->candidate->data[0];
    const rl_tensor *copied = planted == FAULT_copies_b_in_prepare  ? &call->b
                              : planted == FAULT_reads_offsets_once ? &call->offsets
                                                                    : NULL;
    if (!copied && !remembers(planted))
        return 0;
    call->state = target_allocate(copied ? copied->item_bytes
                                         : (size_t)first_task(call->problem).outputs * sizeof(memory));
    if (copied && call->state)
        target_copy(call->state, copied->data, copied->item_bytes);
    return call->state ? 0 : rl_fail(call, "too little memory");
}

static void release(rl_call *call) {
    if (call->state)
        target_release(call->state);
}

/* Two GEMMs, with the intermediate in scratch. */
static int launch_b2b(rl_call *call, task first) {
    const rl_problem *problem = call->problem;
    task second = b2b_task(problem, problem->b2b.n1, problem->b2b.n0, problem->b2b.epilogue1);
    second.planted = first.planted == FAULT_drops_n0_tail ? FAULT_drops_k_tail : first.planted;
    second.a =
        (array){{.data = call->scratch, .batch_stride = problem->b2b.m * problem->b2b.n0}, problem->type};
    second.b = (array){call->b1, problem->type};
    second.c = (array){call->c1, problem->out};
    second.d = first.d;
    first.planted = first.planted == FAULT_ignores_beta0 ? FAULT_ignores_beta : first.planted;
    first.c.type = problem->type;
    first.d = second.a;
    return target_launch(call, &first) ? -1 : target_launch(call, &second);
}

static int launch(rl_call *call) {
    const rl_problem *problem = call->problem;
    bool b_is_filter = problem->op == RL_OP_CONV && problem->conv.pass != RL_WGRAD;
    task work = first_task(problem);
    work.planted = (fault)call->candidate->data[0];
    work.a = (array){call->a, problem->type};
    work.b = (array){call->b, b_is_filter ? problem->conv.filter_type : problem->type};
    work.c = (array){call->c, problem->out};
    work.d = (array){call->d, problem->out};
    work.scratch = call->scratch;
    work.plan = call->plan;
    if (problem->op == RL_OP_GEMM || problem->op == RL_OP_GROUPED) {
        work.b.type = problem->gemm.b_type;
        work.a_scale = (array){call->a_scale, RL_F32};
        work.b_scale = (array){call->b_scale, work.b.type == RL_I4 ? problem->type : RL_F32};
        work.b_zero = (array){call->b_zero, RL_I8};
        work.offsets = call->offsets.data;
    }
    if (work.planted == FAULT_copies_b_in_prepare)
        work.b.view.data = call->state;
    else if (work.planted == FAULT_reads_offsets_once)
        work.offsets = call->state;
    else
        work.remembered = call->state;
    return problem->op == RL_OP_B2B ? launch_b2b(call, work) : target_launch(call, &work);
}

#define ACTIVATIONS "=none,relu,gelu,silu "
#define MATRIX_KEYS                                                                                          \
    "type=f16,bf16,f32,e4m3,e5m2,i8 b_type acc=f32,f16,i32,fast out=f16,bf16,f32,e4m3,i32 "                  \
    "mul=f16,bf16,f32,tf32,e4m3,e5m2,i8 scale group_size zero_points gate layout lda ldb ldd offset "        \
    "alpha beta bias act" ACTIVATIONS

RL_KERNEL = {
    RL_KERNEL_HEADER,
    .name = "selftest",
    .accepts = "gemm " MATRIX_KEYS "split_k split_mode batch batching shared;"
               "grouped " MATRIX_KEYS "ragged;"
               "conv type acc out mul alpha beta bias act" ACTIVATIONS
               "split_k split_mode layout pass pad stride dilation "
               "groups filter_type d t pad_d stride_d dilation_d pad_d_end pad_h_end pad_w_end;"
               "b2b type acc out mul batch alpha0 beta0 bias0 act0" ACTIVATIONS
               "alpha1 beta1 bias1 act1" ACTIVATIONS,
    .target = SELFTEST_TARGET,
    .list = list,
    .prepare = prepare,
    .launch = launch,
    .release = release,
};
