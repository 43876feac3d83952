#include "plugin/launcher.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "device/card.h"
#include "plugin/candidates.h"
#include "plugin/packing.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/text.h"

/* Ample for work on another stream to start. */
static const double stray_work_seconds = 2e-3;
/* Ample for the host to queue a pack. */
static const double pack_gate_seconds = 10e-3;

static launcher *create(const plugin *from, const rl_problem *problem, const rl_device *limits,
                        const rl_candidate *candidate, const workload *work, uint64_t seed) {
    launcher *self = allocate_zeroed(1, sizeof *self);
    *self = (launcher){
        .plugin = from,
        .work = work,
        .problem = *problem,
        .limits = *limits,
        .candidate = *candidate,
        .subject = watch_subject_for(from->index, candidate),
        .facts = LAUNCH_FACTS_UNKNOWN,
        .scratch_byte = POISON_BYTE,
        .result_byte = POISON_BYTE,
    };
    self->call = (rl_call){
        .problem = &self->problem,
        .device = &self->limits,
        .candidate = &self->candidate,
        .tensors = work->described,
        .tensor_count = work->count,
        .stream = work->device->stream,
        .seed = seed,
        .bank_conflicts = -1,
    };
    for (const placed_tensor *each = work->tensors; each < work->tensors + work->count; each++)
        if (each->shape.member)
            memcpy((char *)&self->call + each->shape.member, &each->described.memory, sizeof(rl_tensor));
    return self;
}

static void destroy(launcher *self) {
    guarded_block_release(self->work->device, &self->plan);
    guarded_block_release(self->work->device, &self->packed);
    free(self->host_offsets);
    if (!self->borrows_scratch)
        guarded_block_release(self->work->device, &self->scratch);
    free(self);
}

static const char *message_of(launcher *self) {
    self->call.message[sizeof self->call.message - 1] = '\0';
    return self->call.message[0] ? self->call.message : "no reason was given";
}

/* Waits for all streams, so that a fault on any is laid at the right door. */
void launcher_wait(const launcher *self) {
    const card_operations *card = self->work->device->card;
    failure fault;
    if (card && !card->wait_for_all(&fault))
        watch_abandon(fault.text);
}

/* True if the offsets in device memory differ from the host's copy, which then takes them. */
static bool fetch_offsets(launcher *self) {
    const rl_tensor *offsets = &self->call.offsets;
    if (!(self->candidate.flags & RL_HOST_OFFSETS) || !offsets->data)
        return false;
    int32_t *now = allocate_zeroed(offsets->item_bytes, 1);
    self->work->device->copy(now, offsets->data, offsets->item_bytes);
    bool changed = !self->host_offsets || memcmp(now, self->host_offsets, offsets->item_bytes) != 0;
    if (changed && !self->host_offsets)
        self->call.host_offsets = self->host_offsets = allocate_zeroed(offsets->item_bytes, 1);
    if (changed)
        memcpy(self->host_offsets, now, offsets->item_bytes);
    free(now);
    return changed;
}

static bool call_prepare(launcher *self, failure *why) {
    if (!self->plugin->kernel.prepare)
        return true;
    /* Prepare may write the plan from any stream, so the poison must have landed. */
    launcher_wait(self);
    watch_enter(&self->subject, "prepare");
    int refused = self->plugin->kernel.prepare(&self->call);
    launcher_end(self);
    bool crashed = self->plugin->hooks && refused == PREPARE_CRASHED;
    return !refused || refuse(why, crashed ? EXIT_KERNEL : EXIT_ENVIRONMENT, "%s", message_of(self));
}

static bool allocate_buffers(launcher *self, failure *why) {
    const device *on = self->work->device;
    const rl_candidate *wanted = &self->candidate;
    if (wanted->packed_bytes && !self->plugin->kernel.pack)
        return refuse(why, EXIT_KERNEL, "the candidate has packed_bytes, but the kernel's .pack is not set");
    if (!guarded_block_allocate(on, wanted->plan_bytes, &self->plan, why) ||
        (!self->borrows_scratch && !guarded_block_allocate(on, wanted->scratch_bytes, &self->scratch, why)) ||
        (wanted->packed_bytes && !guarded_block_allocate(on, wanted->packed_bytes, &self->packed, why)))
        return false;
    self->call.plan = self->plan.payload;
    self->call.scratch = self->scratch.payload;
    self->call.packed = self->packed.payload;
    return true;
}

static launcher *prepare(launcher *self, failure *why) {
    fetch_offsets(self);
    if (allocate_buffers(self, why) && call_prepare(self, why))
        return self;
    destroy(self);
    return NULL;
}

static void unprepare(launcher *self) {
    if (self->graph)
        self->work->device->card->discard(self->graph);
    self->graph = NULL;
    self->warm = false;
    if (self->plugin->kernel.release) {
        watch_enter(&self->subject, "release");
        self->plugin->kernel.release(&self->call);
        launcher_end(self);
    }
    self->call.state = NULL;
}

launcher *launcher_open(const plugin *from, const rl_problem *problem, const rl_device *limits,
                        const rl_candidate *candidate, const workload *work, uint64_t seed, failure *why) {
    return prepare(create(from, problem, limits, candidate, work, seed), why);
}

static const rl_candidate *find_like(const candidate_list *list, const rl_candidate *model) {
    const rl_candidate *nearest = NULL;
    for (const rl_candidate *each = list->items; each < list->items + list->count; each++) {
        if (strcmp(each->name, model->name) != 0)
            continue;
        if (each->split_k == model->split_k && each->split_mode == model->split_mode)
            return each;
        if (!nearest || (each->split_mode == model->split_mode && nearest->split_mode != model->split_mode))
            nearest = each;
    }
    return nearest;
}

launcher *launcher_open_like(const launcher *model, const rl_problem *problem, const workload *work,
                             failure *why) {
    candidate_list list;
    watch_focus(model->subject.entry, model->subject.picks);
    if (!plugin_list(model->plugin, problem, &model->limits, &list, why))
        return NULL;
    const rl_candidate *like = find_like(&list, &model->candidate);
    rl_candidate named;
    if (!like && plugin_list_named(model->plugin, problem, &model->limits, model->candidate.name, &named))
        like = &named;
    /* A vendor's heuristics change with the epilogue, but an algorithm still serves the same tensors. */
    if (!like && work == model->work && model->plugin->kernel.role == RL_ROLE_BASELINE)
        like = &model->candidate;
    launcher *self =
        like ? create(model->plugin, problem, &model->limits, like, work, model->call.seed) : NULL;
    free(list.items);
    if (!self) {
        failure_set(why, EXIT_ENVIRONMENT, "%s is not offered for that case", model->candidate.name);
        return NULL;
    }
    self->subject = model->subject;
    self = prepare(self, why);
    if (self && !launcher_warm_up(self, why)) {
        launcher_close(self);
        return NULL;
    }
    return self;
}

launcher *launcher_open_twin(const launcher *model, const workload *work, failure *why) {
    launcher *self =
        create(model->plugin, &model->problem, &model->limits, &model->candidate, work, model->call.seed);
    self->subject = model->subject;
    self->scratch = model->scratch;
    self->borrows_scratch = true;
    return prepare(self, why);
}

static int call_checked(launcher *self, int (*function)(rl_call *)) {
    self->call.message[0] = '\0';
    if (function(&self->call) != 0)
        return -1;
    const char *unchecked = self->plugin->cuda_error ? self->plugin->cuda_error() : NULL;
    return unchecked
               ? rl_fail(&self->call, "CUDA refused a call, and the plug-in did not check: %s", unchecked)
               : 0;
}

static int call_launch(launcher *self) {
    self->call.bank_conflicts = -1;
    return call_checked(self, self->plugin->kernel.launch);
}

/* An error that the plug-in met and dealt with earlier is not the next call's. */
static void forget_cuda_error(const launcher *self) {
    if (self->plugin->cuda_error)
        self->plugin->cuda_error();
}

static int call_pack(launcher *self) {
    narrowed_call saved;
    forget_cuda_error(self);
    packing_narrow_call(&self->call, self->work, &saved);
    int failed = call_checked(self, self->plugin->kernel.pack);
    packing_widen_call(&self->call, &saved);
    return failed;
}

/* Before every launch, since that is the one rule that no change to B can slip past. */
static bool pack(launcher *self, bool hides_inputs, failure *why) {
    if (!self->packed.start)
        return true;
    char *hidden = hides_inputs ? packing_hide_inputs(self->work) : NULL;
    self->work->device->fill(self->packed.payload, POISON_BYTE, self->packed.payload_bytes);
    launcher_poison_scratch(self);
    launcher_wait(self);
    watch_enter(&self->subject, "pack");
    int failed = call_pack(self);
    launcher_end(self);
    packing_restore_inputs(self->work, hidden);
    return !failed || refuse(why, EXIT_KERNEL, "pack failed: %s", message_of(self));
}

double launcher_time_pack(launcher *self) {
    const card_operations *card = self->work->device->card;
    launcher_wait(self);
    watch_enter(&self->subject, "pack");
    if (card) {
        card->displace_cache();
        card->close_gate(pack_gate_seconds);
        card->start_timer();
    }
    double start = seconds_now();
    int failed = call_pack(self);
    double host_us = 1e6 * (seconds_now() - start);
    if (card) {
        card->stop_timer();
        card->open_gate();
    }
    launcher_end(self);
    return failed ? NAN : card ? card->timer_us() : host_us;
}

static void tell_ready(launcher *self) {
    if (self->plugin->hooks)
        self->plugin->hooks->ready(&self->call);
}

void launcher_collect(launcher *self) {
    if (!self->uncollected)
        return;
    self->uncollected = false;
    self->plugin->hooks->collect(&self->call, launcher_replays_graph(self), &self->broken);
    launcher_wait(self);
}

static void capture(launcher *self) {
    const launch_hooks *hooks = self->plugin->hooks;
    if (hooks)
        hooks->begin_capture(&self->call);
    self->graph = self->work->device->card->capture(self->plugin->kernel.launch, &self->call, &self->facts,
                                                    &self->left_stream_empty);
    if (hooks)
        hooks->end_capture(&self->call, self->graph != NULL);
}

bool launcher_warm_up(launcher *self, failure *why) {
    const card_operations *card = self->work->device->card;
    if (!card || self->warm)
        return true;
    if (!pack(self, false, why))
        return false;
    watch_enter(&self->subject, "launch");
    launcher_poison_scratch(self);
    tell_ready(self);
    forget_cuda_error(self);
    self->warm = call_launch(self) == 0;
    launcher_wait(self);
    if (self->warm) {
        capture(self);
        /* A failed capture leaves an error in the plug-in's runtime, which its next launch would report. */
        if (!self->graph)
            call_launch(self);
    }
    launcher_end(self);
    return self->warm || refuse(why, EXIT_KERNEL, "launch failed: %s", message_of(self));
}

static bool follow_offsets(launcher *self, failure *why) {
    if (!fetch_offsets(self))
        return true;
    unprepare(self);
    self->work->device->fill(self->plan.payload, POISON_BYTE, self->plan.payload_bytes);
    if (!call_prepare(self, why)) {
        failure_prefix(why, "prepare failed on new offsets");
        return false;
    }
    bool warm = launcher_warm_up(self, why);
    /* The warm-up's result must not pass for the next launch's. */
    launcher_poison_result(self);
    return warm;
}

static void refresh(launcher *self, bool hides_inputs) {
    failure why;
    if (!follow_offsets(self, &why) || !launcher_warm_up(self, &why) || !pack(self, hides_inputs, &why))
        watch_abandon(why.text);
}

void launcher_refresh(launcher *self) {
    refresh(self, true);
    self->refreshed = true;
}

void launcher_begin(launcher *self) {
    if (!self->refreshed)
        refresh(self, self->plugin->kernel.role == RL_ROLE_USER);
    self->refreshed = false;
    watch_enter(&self->subject, "launch");
    tell_ready(self);
}

void launcher_poison_result(const launcher *self) {
    const guarded_block *result = &self->work->result->block;
    self->work->device->fill(result->start, self->result_byte, result->bytes);
}

void launcher_restore_addend(const launcher *self) {
    const placed_tensor *c = self->work->addend, *d = self->work->result;
    if ((self->candidate.flags & RL_IN_PLACE) && !c->shape.shared &&
        c->block.payload_bytes == d->block.payload_bytes)
        self->work->device->copy(d->block.payload, c->block.payload, d->block.payload_bytes);
}

void launcher_poison_scratch(const launcher *self) {
    self->work->device->fill(self->scratch.payload, self->scratch_byte, self->scratch.payload_bytes);
}

void launcher_queue(launcher *self) {
    self->uncollected = self->plugin->hooks != NULL;
    if (launcher_replays_graph(self)) {
        self->work->device->card->replay(self->graph);
    } else if (call_launch(self) != 0) {
        failure why;
        failure_set(&why, EXIT_KERNEL, "launch failed: %s", message_of(self));
        watch_abandon(why.text);
    }
}

void launcher_end(launcher *self) {
    launcher_wait(self);
    launcher_collect(self);
    watch_leave();
}

void launcher_run(launcher *self) {
    const device *on = self->work->device;
    launcher_begin(self);
    /* Work on another stream is missing from a graph. Without a graph, delayed poison wipes it out. */
    if (on->card && !launcher_replays_graph(self))
        on->card->close_gate(stray_work_seconds);
    launcher_poison_result(self);
    launcher_restore_addend(self);
    launcher_poison_scratch(self);
    if (self->starts_idle)
        launcher_wait(self);
    launcher_queue(self);
    launcher_end(self);
    self->call.seed++;
}

void launcher_close(launcher *self) {
    if (!self)
        return;
    unprepare(self);
    destroy(self);
}
