#include "step.h"

#include <stdlib.h>

#include "baselines/staging.h"
#include "streams.h"

typedef struct {
    lt_matmul matmul;
    lt_algorithm algorithm;
    bool is_empty; /* a group without any of k, which gets a pass */
    int stream;
} prepared_call;

struct lt_step {
    sequence steps;
    char *workspace;
    size_t workspace_bytes; /* of each stream */
    int streams;
    int64_t count;
    prepared_call calls[];
};

sequence lt_step_plan(const product *whole, const lt_choice *choice, arena *memory, char **workspace) {
    *workspace =
        arena_take(memory, choice->streams ? (size_t)choice->streams * lt_most_workspace(choice->streams)
                                           : choice->workspace_bytes);
    return sequence_plan(whole, choice->way, memory);
}

/* Among several calls, one that cannot take the chosen algorithm takes the heuristic's. */
static int prepare_call(rl_call *call, const lt_step *self, const lt_choice *choice, const product *core,
                        prepared_call *made) {
    made->is_empty = core->k == 0 && choice->streams;
    made->matmul.core = *core;
    if (made->is_empty)
        return 0;
    if (lt_matmul_open(call, &made->matmul, core))
        return -1;
    if (!choice->asks_heuristic &&
        lt_matmul_accepts(&made->matmul, &choice->settings, self->workspace_bytes, &made->algorithm))
        return 0;
    if (choice->streams && lt_matmul_suggest(&made->matmul, self->workspace_bytes, 1, &made->algorithm))
        return 0;
    return rl_fail(call, "cuBLASLt has no such algorithm for m=%lld n=%lld k=%lld", (long long)core->m,
                   (long long)core->n, (long long)core->k);
}

/* Each call goes to the stream that has the least so far. Even the thinnest takes the time of a tile. */
static void assign_streams(lt_step *self) {
    enum { TILE = 128 };
    double loads[LT_MOST_STREAMS] = {0};
    for (prepared_call *each = self->calls; each < self->calls + self->count; each++) {
        const product *core = &each->matmul.core;
        for (int stream = 1; stream < self->streams && !each->is_empty; stream++)
            each->stream = loads[stream] < loads[each->stream] ? stream : each->stream;
        loads[each->stream] += (double)(core->d.batch * round_up(core->m, TILE)) * (double)(core->k + TILE);
    }
}

static int prepare_calls(rl_call *call, lt_step *self, const lt_choice *choice, const lt_division *parts) {
    const sequence *steps = &self->steps;
    while (self->count < parts->count) {
        const int64_t next = self->count++;
        if (prepare_call(call, self, choice, &parts->calls[next], &self->calls[next]))
            return -1;
    }
    assign_streams(self);
    if (steps->cuts_scales &&
        upload(call, steps->windows, parts->windows, (size_t)parts->count * sizeof(row_window)))
        return -1;
    if (steps->maps_rows &&
        upload(call, steps->output.last.sources, parts->sources, (size_t)steps->whole.m * sizeof(row_source)))
        return -1;
    return streams_open(call, self->streams) ? -1 : sequence_prepare(call, steps);
}

lt_step *lt_step_open(rl_call *call, const product *whole, const lt_choice *given, arena *memory) {
    lt_choice choice = *given;
    char *workspace = NULL;
    if (whole->groups > 0) {
        const sequence general = sequence_plan(whole, choice.way, &(arena){0});
        choice.way.groups_aligned = lt_groups_are_aligned(&general, call->host_offsets);
    }
    const sequence steps = lt_step_plan(whole, &choice, memory, &workspace);
    if (!arena_fits(memory, call->candidate) || output_flags(&steps.output) & ~call->candidate->flags) {
        rl_fail(call, "this candidate was listed for a case with other needs");
        return NULL;
    }
    lt_division parts;
    lt_step *self = lt_divide(&steps, call->host_offsets, &parts)
                        ? calloc(1, sizeof *self + (size_t)parts.count * sizeof(prepared_call))
                        : NULL;
    if (self) {
        self->steps = steps;
        self->workspace = workspace;
        self->workspace_bytes = choice.streams ? lt_most_workspace(choice.streams) : choice.workspace_bytes;
        self->streams = choice.streams < parts.count ? choice.streams : (int)parts.count;
    }
    if (self ? prepare_calls(call, self, &choice, &parts) : rl_fail(call, "out of host memory")) {
        lt_step_close(self);
        self = NULL;
    }
    lt_division_release(&parts);
    return self;
}

void lt_step_close(lt_step *self) {
    for (int64_t i = 0; self && i < self->count; i++)
        lt_matmul_close(&self->calls[i].matmul);
    free(self);
}

int lt_step_pack(rl_call *call, const lt_step *self) {
    return sequence_pack(call, &self->steps);
}

static int run_calls(rl_call *call, const lt_step *self) {
    for (const prepared_call *each = self->calls; each < self->calls + self->count; each++) {
        char *workspace = self->workspace + (size_t)each->stream * self->workspace_bytes;
        if (each->is_empty ? finish_empty_sum(call, &each->matmul.core)
                           : lt_matmul_run(call, &each->matmul, &each->algorithm, workspace,
                                           stream_at(call, each->stream)))
            return -1;
    }
    return 0;
}

int lt_step_launch(rl_call *call, const lt_step *self) {
    const sequence *steps = &self->steps;
    if (sequence_before(call, steps) ||
        (steps->cuts_scales &&
         pass_cut_scales(call, steps->cut_scales, &steps->whole.a_scale, steps->windows, (int)self->count)) ||
        streams_fork(call, self->streams))
        return -1;
    const int failed = run_calls(call, self);
    return streams_join(call, self->streams) || failed ? -1 : output_after(call, &steps->output);
}
