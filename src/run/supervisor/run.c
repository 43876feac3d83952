/* The supervisor: it walks the plan, and is the only one to write the database. */
#include "run/supervisor/run.h"

#include <math.h>
#include <stdlib.h>

#include "run/supervisor/group_run.h"
#include "run/supervisor/interrupt.h"
#include "run/supervisor/plan.h"
#include "run/supervisor/plugin_selection.h"
#include "run/supervisor/progress.h"
#include "run/supervisor/provenance.h"
#include "run/supervisor/reproducer.h"
#include "run/supervisor/sanitizer.h"
#include "run/supervisor/scoring.h"
#include "run/supervisor/vendor_roofs.h"
#include "run/supervisor/winners.h"
#include "store/cases.h"
#include "store/remembered.h"
#include "store/runs.h"
#include "util/memory.h"
#include "util/text.h"

typedef struct {
    const suite *cases;
    store *db;
    loaded_worker *worker;
    run_plan plan;
    provenance origin;
    calibration card;
    int64_t run_id;
    bool *done; /* by index into the suite */
    bool told_of_contention;
    progress shown;
    reproducers tried;
} supervisor;

static bool calibrate(supervisor *self, failure *why) {
    const run_request *request = self->worker->request;
    calibration *card = &self->card;
    card->launch_floor_us = NAN;
    if (request->settings.validate_only || request->settings.device == DEVICE_HOST)
        return true;
    calibration known = {0};
    if (!request->retune)
        known.roof_count =
            store_find_roofs(self->db, &self->worker->card, self->origin.build_hash, known.roofs, MOST_ROOFS);
    bool with_roofs = known.roof_count == 0;
    if (!worker_process_ask(&self->worker->process, MESSAGE_CALIBRATE, &with_roofs, sizeof with_roofs, card,
                            sizeof *card, why))
        return false;
    known.launch_floor_us = card->launch_floor_us;
    if (!with_roofs)
        *card = known;
    return true;
}

static bool open_run(supervisor *self, failure *why) {
    run_record *record = &self->origin.record;
    provenance_collect(&self->origin, self->worker, self->cases);
    record->planned_entries = (int64_t)self->plan.entry_count;
    bool resuming = self->worker->request->resume;
    if (resuming &&
        !store_resume_run(self->db, record, &self->run_id, self->done, self->cases->entry_count, why))
        return false;
    if (!calibrate(self, why) || !vendor_roofs_add(&self->card, self->worker, self->cases, why))
        return false;
    record->launch_floor_us = self->card.launch_floor_us;
    record->roofs = self->card.roofs;
    record->roof_count = self->card.roof_count;
    return resuming || store_begin_run(self->db, record, &self->run_id, why);
}

static bool store_group(const supervisor *self, const group_run *ran, failure *why) {
    case_record *cases = allocate_zeroed(ran->entry_count, sizeof *cases);
    result_record *rows = allocate_zeroed(ran->result_count + 1, sizeof *rows), *next = rows;
    for (size_t i = 0; i < ran->entry_count; i++) {
        const suite_entry *entry = &self->cases->entries[ran->orders[i].number - 1];
        cases[i] = (case_record){
            .entry = ran->orders[i].number,
            .problem = &entry->problem,
            .name = entry->name,
            .tag = entry->tag,
            .count = entry->count,
            .conditions = ran->conditions,
            .results = next,
        };
        for (size_t j = 0; j < ran->result_count; j++)
            if ((size_t)ran->results[j].entry == i)
                next[cases[i].result_count++] = ran->results[j].record;
        next += cases[i].result_count;
    }
    bool stored = store_add_cases(self->db, self->run_id, cases, ran->entry_count, why);
    free(rows);
    free(cases);
    return stored;
}

/* An untimed run spreads one case's time over them all, and its launches add up. */
static double soak_seconds(const supervisor *self) {
    const run_settings *settings = &self->worker->request->settings;
    return settings->time_cap_s * 2 / (settings->validate_only ? (double)self->plan.entry_count : 1);
}

static bool run_group(supervisor *self, const entry_group *group, failure *why) {
    group_run ran = {.orders = allocate_zeroed(group->count, sizeof *ran.orders),
                     .entry_count = group->count};
    for (size_t i = 0; i < group->count; i++) {
        plugin_selection_order(self->worker, self->cases, group->entries[i], &ran.orders[i]);
        winners_recall(self->db, self->worker, &ran.orders[i]);
        ran.orders[i].soak_seconds = soak_seconds(self);
        ran.orders[i].peaks = peaks_of_roofs(self->card.roofs, self->card.roof_count);
    }
    progress_show(&self->shown, &ran.orders[0].problem);
    const run_request *request = self->worker->request;
    bool fine = group_run_execute(&ran, self->worker, why) &&
                (!request->sanitize || sanitize_group(&ran, self->worker, why));
    if (fine && !request->settings.check.verdict_only && !request->no_reproducers)
        reproducers_add(&self->tried, &ran, self->worker);
    if (fine) {
        score_group(&ran, self->worker, &self->card);
        fine = store_group(self, &ran, why);
    }
    if (fine) {
        for (size_t i = 0; i < group->count; i++)
            progress_finish_case(&self->shown, &ran.orders[i].problem);
        fine = winners_keep(self->db, self->worker, &ran, why);
    }
    if (fine && ran.conditions.contended && !self->told_of_contention) {
        progress_clear(&self->shown);
        notice(
            "another process is using the card: these times are marked, and kept out of tuning and verdicts "
            "(--contention ignore counts them)");
        self->told_of_contention = true;
    }
    group_run_free(&ran);
    return fine && interrupt_check(why);
}

/* A user's code for the host takes any size, beside emulated kernels that do not. */
static bool is_emulated(const loaded_worker *worker) {
    bool any = false;
    for (const plugin_record *each = worker->plugins; each < worker->plugins + worker->plugin_count; each++) {
        if (each->role == RL_ROLE_USER && !each->emulated)
            return false;
        any |= each->emulated;
    }
    return any;
}

static bool run_groups(supervisor *self, failure *why) {
    const run_request *request = self->worker->request;
    const run_plan *plan = &self->plan;
    size_t done = 0;
    for (size_t i = 0; i < self->cases->entry_count; i++)
        done += self->done[i];
    if (request->resume && !request->quiet)
        notice("resuming run %lld: %zu of its %zu cases are done", (long long)self->run_id, done,
               plan->entry_count);
    self->shown = progress_start(plan->entry_count, done, is_emulated(self->worker), request);
    for (const entry_group *group = plan->groups; group < plan->groups + plan->group_count; group++)
        for (size_t i = 0; i < group->count && !self->done[group->entries[0]]; i++)
            progress_expect(&self->shown, &self->cases->entries[group->entries[i]].problem);
    bool fine = true;
    for (size_t i = 0; fine && i < plan->group_count; i++)
        if (!self->done[plan->groups[i].entries[0]])
            fine = run_group(self, &plan->groups[i], why);
    progress_clear(&self->shown);
    if (!fine && self->shown.done)
        TEXT_APPEND(why->text, "\n%zu of %zu cases are stored; the same command with --resume runs the rest",
                    self->shown.done, plan->entry_count);
    return fine;
}

bool run_execute(const run_request *request, const suite *cases, store *db, int64_t *run_id, failure *why) {
    if (request->sanitize && !sanitizer_is_usable(request->settings.device, why))
        return false;
    interrupt_watch();
    supervisor self = {.cases = cases, .db = db, .worker = plugin_selection_load(request, cases, false, why)};
    self.plan = plan_make(cases, request->shard, request->shard_count);
    self.done = allocate_zeroed(cases->entry_count + 1, sizeof *self.done);
    bool fine = self.worker && open_run(&self, why) && run_groups(&self, why) &&
                store_finish_run(db, self.run_id, why);
    *run_id = self.run_id;
    free(self.done);
    plan_free(&self.plan);
    if (self.worker)
        loaded_worker_close(self.worker);
    interrupt_unwatch();
    return fine;
}
