/* The `cublas` baseline: the call that most programs make. */
#include <string.h>

#include "blas_groups.h"
#include "staging.h"

typedef struct {
    route way;
    bool hgemm;
} choice;

typedef struct {
    sequence steps;
    void *workspace, *group_pointers;
    arena memory;
} layout;

static layout lay_out(const rl_call *call, route way) {
    layout all = {.memory = arena_of(call)};
    const product whole = product_of_gemm(call);
    way.classic = true;
    way.widens = whole.groups > 0; /* the grouped call has no fp16 sums */
    all.workspace = arena_take(&all.memory, VENDOR_WORKSPACE_BYTES);
    all.group_pointers = arena_take_plan(&all.memory, 3 * (size_t)whole.groups * sizeof(void *));
    all.steps = sequence_plan(&whole, way, &all.memory);
    return all;
}

/* Returns whether it did. */
static bool offer(rl_call *call, const product *whole, choice chosen) {
    if (!route_serves(chosen.way, whole))
        return false;
    const layout all = lay_out(call, chosen.way);
    const product *core = &all.steps.core;
    if ((chosen.hgemm && core->acc != RL_F16) || blas_check_sizes(call, core) ||
        (core->groups > 0 && blas_check_groups(call, core)))
        return false;
    rl_candidate candidate = {.flags = output_flags(&all.steps.output) | RL_ROUNDS_EARLY |
                                       (core->groups > 0 ? RL_HOST_OFFSETS : 0)};
    arena_request(&all.memory, &candidate);
    const char *function = product_blas_function(core, chosen.hgemm);
    snprintf(candidate.name, sizeof candidate.name, "%s%s%s", chosen.way.converts ? "convert-" : "",
             chosen.way.folds ? "folded-" : "", function);
    snprintf(candidate.notes, sizeof candidate.notes, "%s, %s sums", function,
             core->acc == RL_F16 ? "fp16" : "fp32");
    sequence_describe(&all.steps, candidate.notes, sizeof candidate.notes);
    memcpy(candidate.data, &chosen, sizeof chosen);
    rl_offer(call, &candidate);
    return true;
}

static int list(rl_call *call) {
    const product whole = product_of_gemm(call);
    /* It cannot see pointers that are in device memory, so it assumes their alignment, and writes astray. */
    const rl_gemm *gemm = &call->problem->gemm;
    if (gemm->batching == RL_BATCH_POINTERS &&
        gemm->offset % (call->problem->type == RL_F32 && call->problem->out == RL_F32 ? 4 : 8))
        return rl_fail(call, "cuBLAS needs the pointers of a batch aligned to 16 bytes");
    bool has_any = false;
    for (int folds = 1; folds >= 0; folds--) {
        has_any |= offer(call, &whole, (choice){.way.folds = folds});
        has_any |= offer(call, &whole, (choice){.way.folds = folds, .hgemm = true});
        has_any |= offer(call, &whole, (choice){.way = {.folds = folds, .converts = true}});
    }
    return has_any ? 0 : -1;
}

static choice choice_of(const rl_call *call) {
    choice chosen;
    memcpy(&chosen, call->candidate->data, sizeof chosen);
    return chosen;
}

static int prepare(rl_call *call) {
    const layout all = lay_out(call, choice_of(call).way);
    if (blas_open(call) || sequence_prepare(call, &all.steps))
        return -1;
    if (all.steps.core.groups == 0)
        return 0;
    call->state = blas_groups_open(call, &all.steps.core, all.group_pointers);
    return call->state ? 0 : -1;
}

static int launch(rl_call *call) {
    const choice chosen = choice_of(call);
    const layout all = lay_out(call, chosen.way);
    if (sequence_before(call, &all.steps) ||
        (call->state ? blas_groups_multiply(call, call->state, all.workspace)
                     : blas_multiply(call, &all.steps.core, chosen.hgemm, all.workspace)))
        return -1;
    return output_after(call, &all.steps.output);
}

static void release(rl_call *call) {
    blas_groups_close(call->state);
    call->state = NULL;
}

RL_KERNEL = {
    RL_KERNEL_HEADER,         .name = "cublas",   .accepts = EVERY_GEMM "; " EVERY_GROUPED,
    .role = RL_ROLE_BASELINE, .list = list,       .prepare = prepare,
    .launch = launch,         .release = release, .versions = cublas_versions,
};
