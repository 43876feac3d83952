/* A candidate prepared on a workload: the one launch path, for validation and timing alike. */
#ifndef RIDGELINE_PLUGIN_LAUNCHER_H
#define RIDGELINE_PLUGIN_LAUNCHER_H

#include "device/workload.h"
#include "plugin/plugin.h"
#include "plugin/watch.h"

typedef struct {
    const plugin *plugin;
    const workload *work;
    rl_problem problem;
    rl_device limits;
    rl_candidate candidate;
    guarded_block plan, scratch, packed;
    int32_t *host_offsets; /* those that it was prepared for; NULL without RL_HOST_OFFSETS */
    rl_call call;
    bool left_stream_empty; /* launch queued nothing on the stream it was given */

    broken_rule broken;
    bool uncollected; /* its hooks have yet to fetch the latest result */

    watch_subject subject;
    launch_facts facts;
    void *graph;      /* NULL on the host, and if the launch cannot be captured */
    bool direct;      /* calls the plug-in for each launch, even if there is a graph */
    double latest_us; /* of a cold launch; 0 before the first */
    bool warm, borrows_scratch;
    bool refreshed;   /* since the last launch */
    int scratch_byte; /* POISON_BYTE, until the last check proves that the kernel does not rely on that */
    int result_byte;  /* POISON_BYTE, but in experiments */
    bool starts_idle; /* in experiments: launcher_run lets the poisoning end before it launches */
} launcher;

/* Prepares the candidate, without launching it. NULL, with the reason, if it declines or memory is short.
 * Inputs must be (re)loaded afterwards: prepare is not meant to see them. */
launcher *launcher_open(const plugin *from, const rl_problem *problem, const rl_device *limits,
                        const rl_candidate *candidate, const workload *work, uint64_t seed, failure *why);

/* The same kernel and configuration on another problem, with the same split if that is on offer. */
launcher *launcher_open_like(const launcher *model, const rl_problem *problem, const workload *work,
                             failure *why);

/* The same candidate on another set of buffers, sharing the model's scratch. Close it first. */
launcher *launcher_open_twin(const launcher *model, const workload *work, failure *why);

/* On a card, launches once and captures. False if the plug-in refuses to launch; a fault does not return. */
bool launcher_warm_up(launcher *self, failure *why);

static inline bool launcher_replays_graph(const launcher *self) {
    return self->graph && !self->direct;
}

/* Packs B, and prepares the candidate anew if it reads offsets on the host and they have changed. Every
 * launch starts with this, so call it only to look at the buffers in between, and change no input until the
 * launch. */
void launcher_refresh(launcher *self);

/* The time of one `pack` from a cold L2, in microseconds. */
double launcher_time_pack(launcher *self);

/* Poisons the blocks of D and the scratch (restoring C for an in-place candidate), launches and waits.
 * The first call also warms up and captures. If the launch fails or faults, this does not return: the
 * worker reports the crash and exits. */
void launcher_run(launcher *self);

/* The steps of launcher_run, for timing. The timeout runs from begin to end. */
void launcher_begin(launcher *self);
void launcher_poison_result(const launcher *self);
void launcher_restore_addend(const launcher *self);
void launcher_poison_scratch(const launcher *self);
void launcher_wait(const launcher *self);
void launcher_queue(launcher *self);
void launcher_end(launcher *self);

/* The part of launcher_end that each further launcher needs which was begun and queued before it. */
void launcher_collect(launcher *self);

void launcher_close(launcher *self);

#endif
