#include "run/supervisor/group_run.h"

#include <stdlib.h>
#include <string.h>

#include "plugin/label.h"
#include "util/memory.h"
#include "util/text.h"

/* Each loss costs a new worker, so a kernel that keeps crashing is given up, except in a sweep. */
enum { MOST_LOSSES = 3 };

typedef struct {
    ban *bans;
    size_t ban_count;
    entry_result *rows;
    size_t row_count;
    entry_result *findings; /* the failures that any worker saw, without samples */
    size_t finding_count;
} losses;

static void drop_results(group_run *self) {
    for (size_t i = 0; i < self->result_count; i++)
        free(self->results[i].record.samples);
    free(self->results);
    self->results = NULL;
    self->result_count = 0;
}

static void take_result(group_run *self, const entry_result *sent) {
    entry_result *kept = ARRAY_PUSH(self->results, self->result_count);
    *kept = *sent;
    kept->record.samples = NULL;
    if (sent->record.sample_count) {
        kept->record.samples = allocate_zeroed(sent->record.sample_count, sizeof(sample));
        memcpy(kept->record.samples, sent + 1, sent->record.sample_count * sizeof(sample));
    }
}

static void take_shrunk(group_run *self, const shrunk_failure *shrunk) {
    if (shrunk->result >= self->result_count)
        return;
    verdict *found = &self->results[shrunk->result].record.checked;
    TEXT_SET(found->shrunk_case, "%s", shrunk->shrunk_case);
    TEXT_SET(found->diagnosis, "%s", shrunk->diagnosis);
    TEXT_SET(found->shrunk_config, "%s", shrunk->config);
}

/* True once the results are complete, whatever befalls the worker afterwards. */
static bool listen(group_run *self, worker_process *worker, losses *lost, failure *why) {
    bool complete = false;
    for (message heard; worker_process_receive(worker, &heard, why);) {
        if (heard.type == MESSAGE_RESULT)
            take_result(self, heard.payload);
        else if (heard.type == MESSAGE_FINDING)
            *ARRAY_PUSH(lost->findings, lost->finding_count) = *(const entry_result *)heard.payload;
        else if (heard.type == MESSAGE_CONDITIONS)
            self->conditions = *(const timing_conditions *)heard.payload;
        else if (heard.type == MESSAGE_SHRUNK)
            take_shrunk(self, heard.payload);
        else if (heard.type == MESSAGE_FAILURE)
            *why = *(const failure *)heard.payload;
        complete |= heard.type == MESSAGE_CONDITIONS;
        free(heard.payload);
        if (heard.type == MESSAGE_DONE || heard.type == MESSAGE_FAILURE)
            break;
    }
    return complete;
}

static result_record *add_row(losses *lost, const watch_subject *suspect, const rl_candidate *candidate) {
    ban *banned = ARRAY_PUSH(lost->bans, lost->ban_count);
    *banned = (ban){.entry = suspect->entry, .plugin = suspect->plugin};
    if (candidate)
        candidate_label(candidate, banned->label);
    entry_result *row = ARRAY_PUSH(lost->rows, lost->row_count);
    *row =
        (entry_result){.entry = suspect->entry, .record = result_start((size_t)suspect->plugin, candidate)};
    return &row->record;
}

/* False if no plug-in can be blamed, which would repeat for ever. */
static bool record_loss(losses *lost, const group_run *self, const loaded_worker *worker,
                        const failure *cause) {
    const watch_subject *suspect = &worker->process.suspect;
    if (suspect->plugin < 0 || (size_t)suspect->plugin >= worker->plugin_count || suspect->entry < 0 ||
        (size_t)suspect->entry >= self->entry_count)
        return false;
    const rl_candidate *candidate = suspect->candidate.name[0] ? &suspect->candidate : NULL;
    char label[CANDIDATE_LABEL_SIZE] = "";
    if (candidate)
        candidate_label(candidate, label);
    int count = 1;
    for (const ban *old = lost->bans; old && old < lost->bans + lost->ban_count; old++) {
        if (old->entry != suspect->entry || old->plugin != suspect->plugin)
            continue;
        if (!old->label[0] || strcmp(old->label, label) == 0)
            return false;
        count++;
    }
    result_record *row = add_row(lost, suspect, candidate);
    row->picks = suspect->picks & PICK_DEFAULT;
    row->status = worker->process.timed_out ? STATUS_TIMEOUT : STATUS_CRASHED;
    TEXT_SET(row->reason, "%s", cause->text);
    if (candidate && count == MOST_LOSSES && !worker->request->settings.all_configs &&
        worker->plugins[suspect->plugin].role != RL_ROLE_BASELINE) {
        row = add_row(lost, suspect, NULL);
        row->status = STATUS_SKIPPED;
        TEXT_SET(row->reason, "given up after %d configurations crashed or hung; --all-configs tries all",
                 count);
    }
    return true;
}

/* The next worker must not take for a baseline what the last one found wrong. */
static void ban_failed_baselines(losses *lost, const loaded_worker *worker) {
    for (size_t i = 0; i < lost->finding_count; i++) {
        const result_record *record = &lost->findings[i].record;
        if (worker->plugins[record->plugin].role != RL_ROLE_BASELINE)
            continue;
        ban *banned = ARRAY_PUSH(lost->bans, lost->ban_count);
        *banned = (ban){.entry = lost->findings[i].entry, .plugin = (int)record->plugin};
        split_label(record->config, record->split_k, record->split_mode, banned->label);
    }
}

static bool run_once(group_run *self, loaded_worker *worker, losses *lost, failure *why) {
    drop_results(self);
    worker->process.page->subject.plugin = -1;
    for (size_t i = 0; i < self->entry_count; i++)
        worker_process_send_entry(&worker->process, &self->orders[i]);
    for (size_t i = 0; i < lost->ban_count; i++)
        worker_process_send(&worker->process, MESSAGE_BAN, &lost->bans[i], sizeof lost->bans[i]);
    worker_process_send(&worker->process, MESSAGE_RUN_GROUP, NULL, 0);
    return listen(self, &worker->process, lost, why);
}

static bool same_candidate(const entry_result *one, const entry_result *other) {
    const result_record *a = &one->record, *b = &other->record;
    return one->entry == other->entry && a->plugin == b->plugin && strcmp(a->config, b->config) == 0 &&
           a->split_k == b->split_k && a->split_mode == b->split_mode;
}

/* A candidate that failed in a lost worker has failed, however it did in the next. */
static void keep_failure(group_run *self, const entry_result *finding) {
    size_t i = 0;
    while (i < self->result_count && !same_candidate(&self->results[i], finding))
        i++;
    if (i == self->result_count) {
        *ARRAY_PUSH(self->results, self->result_count) = *finding;
    } else if (!result_is_failure(&self->results[i].record)) {
        free(self->results[i].record.samples);
        self->results[i] = *finding;
    }
}

bool group_run_execute(group_run *self, loaded_worker *worker, failure *why) {
    losses lost = {0};
    bool complete = false;
    while (loaded_worker_restart(worker, why) && !(complete = run_once(self, worker, &lost, why))) {
        if (worker->process.pid || why->status != EXIT_KERNEL)
            break;
        if (!record_loss(&lost, self, worker, why)) {
            why->status = EXIT_ENVIRONMENT;
            failure_prefix(why, "the worker failed with no kernel to blame");
            break;
        }
        ban_failed_baselines(&lost, worker);
    }
    for (size_t i = 0; i < lost.row_count; i++)
        *ARRAY_PUSH(self->results, self->result_count) = lost.rows[i];
    for (size_t i = 0; i < lost.finding_count; i++)
        keep_failure(self, &lost.findings[i]);
    free(lost.findings);
    free(lost.rows);
    free(lost.bans);
    return complete;
}

void group_run_free(group_run *self) {
    drop_results(self);
    free(self->orders);
}
