/* The `cudnn` baseline: runs a candidate's engine, and the passes around it. */
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "listing.h"

typedef struct {
    cudnn_sequence steps;
    catalog *opened;
    builder descriptors, own_plan;
    cudnnBackendDescriptor_t plan, tensors;
} state;

static void release(rl_call *call) {
    state *self = call->state;
    if (!self)
        return;
    builder_destroy(&self->descriptors);
    builder_destroy(&self->own_plan);
    catalog_close(self->opened);
    free(self);
    call->state = NULL;
}

static int build(rl_call *call, state *self) {
    cudnn_choice chosen;
    memcpy(&chosen, call->candidate->data, sizeof chosen);
    arena memory = {.scratch = call->scratch};
    void *workspace = arena_take(&memory, chosen.workspace_bytes);
    self->steps = cudnn_sequence_plan(call, chosen.way, &memory);
    if (!arena_fits(&memory, call->candidate) || graph_nodes(&self->steps.spec) != chosen.nodes ||
        output_flags(&self->steps.output) != (call->candidate->flags & RL_IN_PLACE))
        return rl_fail(call, "this candidate was listed for a case with other needs");
    graph_spec *spec = &self->steps.spec;
    self->opened = catalog_open(call, spec);
    self->plan = self->opened ? catalog_plan(call, self->opened, &chosen.config, chosen.workspace_bytes,
                                             &self->own_plan)
                              : NULL;
    if (!self->plan)
        return -1;
    const conv_tensors *core = &self->steps.core;
    void *const addresses[ID_FIRST_VIRTUAL] = {
        [ID_A] = core->a.data,
        [ID_B] = core->b.data,
        [ID_C] = core->c.data,
        [ID_D] = core->d.data,
        [ID_ALPHA] = &spec->alpha,
        [ID_BETA] = &spec->beta,
        [ID_A_SCALE] = call->a_scale.data,
        [ID_B_SCALE] = call->b_scale.data,
        [ID_OFFSETS] = call->offsets.data,

    };
    self->tensors = graph_bind(&self->descriptors, spec, addresses, workspace);
    return self->descriptors.status ? fail_with_status(call, "binding the tensors", self->descriptors.status)
                                    : 0;
}

static int prepare(rl_call *call) {
    call->state = calloc(1, sizeof(state));
    if (!call->state)
        return rl_fail(call, "out of host memory");
    if (!build(call, call->state))
        return 0;
    release(call);
    return -1;
}

static int stage_operands(rl_call *call, const cudnn_sequence *steps) {
    const conv_tensors *given = &steps->whole;
    if (steps->way.to_nhwc && steps->stages_a && steps->stages_b && steps->conv.pass != RL_WGRAD)
        return pass_transpose_with_filter(call, &steps->staged_a, &given->a, &steps->staged_b, &given->b);
    int (*const pass)(rl_call *, const matrix *, const matrix *) =
        steps->way.to_nhwc ? pass_transpose : pass_copy;
    if (steps->stages_b && pass(call, &steps->staged_b, &given->b))
        return -1;
    return steps->stages_a ? pass(call, &steps->staged_a, &given->a) : 0;
}

static int passes_before(rl_call *call, const cudnn_sequence *steps) {
    if (stage_operands(call, steps) ||
        (steps->way.pads && steps->conv.pass != RL_DGRAD && pass_shift(call, &steps->padding)))
        return -1;
    return output_before(call, &steps->output);
}

static int passes_after(rl_call *call, const cudnn_sequence *steps) {
    if (steps->way.pads && steps->conv.pass == RL_DGRAD && pass_shift(call, &steps->padding))
        return -1;
    return steps->way.to_nhwc ? pass_transpose_and_finish(call, &steps->output.last)
                              : output_after(call, &steps->output);
}

static int launch(rl_call *call) {
    const state *self = call->state;
    if (passes_before(call, &self->steps) || execute_plan(call, self->plan, self->tensors))
        return -1;
    return passes_after(call, &self->steps);
}

static const char *versions(void) {
    static char text[48];
    const size_t version = cudnnGetVersion();
    snprintf(text, sizeof text, "cuDNN %zu.%zu.%zu", version / 10000, version / 100 % 100, version % 100);
    return text;
}

/* It takes the GEMMs whose epilogue it can fuse and cuBLASLt cannot. */
#define GEMM_KEYS "layout batch lda ldb ldd alpha beta bias k>=1"

RL_KERNEL = {
    RL_KERNEL_HEADER,
    .name = "cudnn",
    .accepts =
        EVERY_CONV "; gemm type=f16,bf16 act=silu " GEMM_KEYS
                   "; gemm type=i8 out=f16,bf16,f32 scale=none,tensor,row act=none,relu,gelu,silu " GEMM_KEYS
                   "; gemm type=i8 out=i32 layout batch lda ldb ldd k>=1; grouped type=f16,bf16 layout k>=1",
    .role = RL_ROLE_BASELINE,
    .list = cudnn_list,
    .list_neighbours = cudnn_list_neighbours,
    .list_named = cudnn_list_named,
    .prepare = prepare,
    .launch = launch,
    .release = release,
    .versions = versions,
};
