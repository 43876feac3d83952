/* A plug-in that runs each case through libridgeline, as a program would, so that the harness can judge that.
 */
#include <ridgeline/ridgeline.h>

#ifndef TARGET
#define TARGET RL_TARGET_EMULATED
#endif

static rl_plan *plan_of(rl_call *call) {
    static rl_library *library;
    rl_error error;
    library = library ? library : rl_open(TARGET, &error);
    rl_plan *plan = library ? rl_plan_problem(library, call->problem, &error) : NULL;
    if (!plan)
        rl_fail(call, "%.500s", error.text);
    return plan;
}

static int list(rl_call *call) {
    rl_plan *plan = plan_of(call);
    if (!plan)
        return -1;
    rl_candidate candidate = {.scratch_bytes = rl_workspace_bytes(plan),
                              .packed_bytes = rl_packed_bytes(plan),
                              .split_k =
                                  call->problem->op == RL_OP_GEMM   ? (int)call->problem->gemm.split.count
                                  : call->problem->op == RL_OP_CONV ? (int)call->problem->conv.split.count
                                                                    : 0,
                              .split_mode = call->problem->op == RL_OP_GEMM   ? call->problem->gemm.split.mode
                                            : call->problem->op == RL_OP_CONV ? call->problem->conv.split.mode
                                                                              : RL_SPLIT_AUTO};
    snprintf(candidate.name, sizeof candidate.name, "%s", rl_plan_family(plan));
    rl_release(plan);
    rl_offer(call, &candidate);
    return 0;
}

static int prepare(rl_call *call) {
    return (call->state = plan_of(call)) ? 0 : -1;
}

static int queue(rl_call *call, __typeof__(rl_run) *step) {
#define BUFFER(name) .name = {call->name.data, call->name.items}
    rl_arguments arguments = {call->scratch,   call->packed,    BUFFER(a),      BUFFER(b),
                              BUFFER(c),       BUFFER(d),       BUFFER(b1),     BUFFER(c1),
                              BUFFER(a_scale), BUFFER(b_scale), BUFFER(b_zero), BUFFER(offsets)};
    rl_error error;
    return step(call->state, &arguments, call->stream, &error) == 0 ? 0 : rl_fail(call, "%.500s", error.text);
}

static int launch(rl_call *call) {
    return queue(call, rl_run);
}

static int pack(rl_call *call) {
    return queue(call, rl_pack);
}

static void release(rl_call *call) {
    rl_release(call->state);
}

#define ACTS "=none,relu,gelu,silu"
#define MATRIX_KEYS                                                                                                            \
    "type=f16,bf16,f32,e4m3,e5m2,i8 b_type acc=f32,f16,fast,i32 out=f16,bf16,f32,e4m3,i32 mul=f16,bf16,f32,tf32,e4m3,e5m2,i8 " \
    "scale group_size zero_points gate layout lda ldb ldd offset alpha beta bias act" ACTS

RL_KERNEL = {
    RL_KERNEL_HEADER,
    .name = "library",
    .accepts =
        "gemm batch batching shared split_k split_mode " MATRIX_KEYS "; grouped groups ragged " MATRIX_KEYS
        "; conv type acc out mul filter_type pass groups layout pad stride dilation d t pad_d stride_d dilation_d pad_h_end pad_w_end pad_d_end "
        "split_k split_mode alpha beta bias act" ACTS
        "; b2b type acc out mul batch alpha0 beta0 bias0 act0" ACTS " alpha1 beta1 bias1 act1" ACTS,
    .target = TARGET,
    .list = list,
    .prepare = prepare,
    .launch = launch,
    .release = release,
    .pack = pack};
