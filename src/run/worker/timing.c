#include "run/worker/timing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "measure/roof.h"
#include "measure/rounds.h"
#include "measure/statistics.h"
#include "plugin/label.h"
#include "run/worker/audited_launches.h"
#include "util/memory.h"
#include "util/text.h"

enum {
    MOST_BUFFER_SETS = 1024,
    OTHER_POISON_BYTE = 0x7f, /* NaN or huge in every type */
};

typedef struct {
    contender *from;
    attempt *tried;
} timed_attempt;

typedef struct {
    group *within;
    checker *inputs;
    timed_attempt *attempts;
    runner *runners; /* one for each timed_attempt */
    size_t count;
    workload *more_sets; /* beyond the group's own */
    size_t more_set_count;
} timing;

static void collect_attempts(timing *self, const contender_list *all) {
    const group *within = self->within;
    FOR_EACH_CONTENDER (from, all)
        for (size_t i = 0; contender_is_timed(from, within) && i < from->list.count; i++)
            if (attempt_is_correct(&from->attempts[i]))
                *ARRAY_PUSH(self->attempts, self->count) = (timed_attempt){from, &from->attempts[i]};
    self->runners = allocate_zeroed(self->count + 1, sizeof *self->runners);
    for (size_t i = 0; i < self->count; i++) {
        const contender *from = self->attempts[i].from;
        int lineage = within->worker->lineages[from->plugin->index];
        self->runners[i] = (runner){
            .is_baseline = from->plugin->kernel.role == RL_ROLE_BASELINE,
            .picks = self->attempts[i].tried->record->picks,
            .field = (int)from->problem.acc,
            .lineage = lineage ? lineage + (int)from->entry * MOST_PLUGINS : 0,
        };
        launch_train *train = &self->runners[i].train;
        *ARRAY_PUSH(train->sets, train->set_count) = self->attempts[i].tried->launch;
    }
}

/* Sustained mode cycles through buffers that total twice the L2. */
static bool add_buffer_sets(timing *self, failure *why) {
    const device *on = &self->within->worker->device;
    const rl_problem *problem = &self->attempts[0].from->problem;
    double sets = ceil(2 * (double)on->limits.l2_bytes / operation_of(problem)->least_bytes(problem));
    if (sets > MOST_BUFFER_SETS)
        return refuse(why, EXIT_ENVIRONMENT,
                      "too small for sustained mode: %d copies would not fill the L2 twice",
                      MOST_BUFFER_SETS);
    self->more_sets = allocate_zeroed((size_t)sets, sizeof *self->more_sets);
    for (; self->more_set_count + 1 < (size_t)sets; self->more_set_count++)
        if (!workload_create(on, problem, self->within->worker->settings.check.seed,
                             &self->more_sets[self->more_set_count], why))
            return false;
    return true;
}

static bool open_twins(const timing *self, launch_train *train, failure *why) {
    for (size_t set = 0; set < self->more_set_count; set++) {
        launcher *twin = launcher_open_twin(train->sets[0], &self->more_sets[set], why);
        if (twin)
            *ARRAY_PUSH(train->sets, train->set_count) = twin;
        if (!twin || !launcher_warm_up(twin, why))
            return false;
    }
    return true;
}

static void release_runner(runner *timed) {
    for (size_t set = 1; set < timed->train.set_count; set++)
        launcher_close(timed->train.sets[set]);
    free(timed->train.sets);
    free(timed->samples);
}

/* A contender that cannot take every buffer set is left out, and the others go on. */
static void prepare_sustained(timing *self) {
    failure why;
    bool have_sets = add_buffer_sets(self, &why);
    if (!have_sets)
        why.status = EXIT_ENVIRONMENT;
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        if (have_sets && open_twins(self, &self->runners[i].train, &why)) {
            self->attempts[kept] = self->attempts[i];
            self->runners[kept++] = self->runners[i];
        } else {
            contender_give_up(self->attempts[i].from, self->attempts[i].tried, &why);
            release_runner(&self->runners[i]);
        }
    }
    self->count = kept;
    for (size_t set = 0; set < self->more_set_count; set++)
        checker_load_timing_inputs(self->inputs, &self->more_sets[set]);
}

/* If one cannot be a graph, none is, so that all pay the same for being launched. */
static bool level_launch_paths(const timing *self) {
    bool gated = false;
    for (size_t i = 0; i < self->count; i++)
        for (size_t set = 0; set < self->runners[i].train.set_count; set++)
            gated |= self->within->worker->device.card && !self->runners[i].train.sets[set]->graph;
    for (size_t i = 0; gated && i < self->count; i++)
        set_launch_path(&self->runners[i].train, true);
    return gated;
}

/* An earlier runner that is another version of the same candidate; NULL if there is none. */
static const launcher *other_version(const timing *self, size_t index) {
    const runner *own = &self->runners[index];
    char label[CANDIDATE_LABEL_SIZE], other_label[CANDIDATE_LABEL_SIZE];
    candidate_label(&own->train.sets[0]->candidate, label);
    for (const runner *other = self->runners; own->lineage && other < own; other++) {
        const launcher *launch = other->train.sets[0];
        candidate_label(&launch->candidate, other_label);
        if (other->lineage == own->lineage && strcmp(label, other_label) == 0 &&
            launch->facts.kernel_count == own->train.sets[0]->facts.kernel_count)
            return launch;
    }
    return NULL;
}

/* Two versions take the same path, or luck in that choice would read as a change. */
static void choose_launch_paths(const timing *self, bool sustained) {
    for (size_t i = 0; i < self->count; i++) {
        const launcher *other = other_version(self, i);
        if (other)
            set_launch_path(&self->runners[i].train, other->direct);
        else
            choose_launch_path(&self->runners[i].train, sustained);
    }
}

static void check_again(group *within, const timed_attempt *place, launcher *launch) {
    failure why;
    checker *judge = group_checker(within, &place->from->problem, &why);
    launch->scratch_byte = OTHER_POISON_BYTE;
    bool checked = checker_recheck(judge, launch, &place->tried->record->checked, &why);
    attempt_judge(place->tried, within, checked, &why);
}

/* Baselines and Ridgeline's own families have their timed launches checked, and no more. */
static bool is_under_test(const contender *from) {
    return from->plugin->kernel.role == RL_ROLE_USER && from->plugin->kernel.target != RL_TARGET_EMULATED;
}

static void begin_audit(group *within, const timed_attempt *place, launch_train *train,
                        changing_inputs *inputs, audited_launches *begun) {
    failure why;
    checker *judge = group_checker(within, &place->from->problem, &why);
    audit checks = audit_begin(judge, train->sets[0], "timed launch", &place->tried->record->checked);
    audited_launches_begin(begun, checks, train, inputs, within->worker->settings.sustained);
}

static void run_audited_rounds(timing *self, const round_rules *rules) {
    group *within = self->within;
    changing_inputs *inputs = allocate_zeroed(self->more_set_count + 1, sizeof *inputs);
    audited_launches *audits = allocate_zeroed(self->count, sizeof *audits);
    for (size_t set = 0; set <= self->more_set_count; set++)
        inputs[set].work = set ? &self->more_sets[set - 1] : &within->work;
    for (size_t i = 0; i < self->count; i++) {
        begin_audit(within, &self->attempts[i], &self->runners[i].train, inputs, &audits[i]);
        audits[i].checks.shares_inputs = self->count > 1;
    }
    rounds_run(self->runners, self->count, rules, &within->conditions);
    for (size_t i = 0; i < self->count; i++) {
        const contender *from = self->attempts[i].from;
        if (is_under_test(from)) {
            checker_load_timing_inputs(self->inputs, &within->work);
            inputs[0].signs = 0;
            audited_launches_test_memory(&audits[i]);
            audited_launches_soak(&audits[i], within->order->entries[from->entry].soak_seconds);
        }
        self->runners[i].train.observer = NULL;
    }
    free(audits);
    free(inputs);
}

/* Gives the row its samples, unless the kernel has turned out wrong or impossibly fast. */
static void finish(group *within, const timed_attempt *place, runner *timed) {
    result_record *record = place->tried->record;
    const device *on = &within->worker->device;
    estimate time = estimate_time(timed->samples, timed->sample_count, 0.95);
    failure why;
    if (record->checked.wrong)
        attempt_judge(place->tried, within, true, &why);
    else
        check_again(within, place, timed->train.sets[0]);
    /* A kernel that remembers its first buffers is right on them alone, and finds them in the cache. */
    if (record->status == STATUS_OK && timed->train.set_count > 1)
        check_again(within, place, timed->train.sets[timed->train.set_count - 1]);
    if (record->status == STATUS_OK && on->card &&
        !time_is_possible(&on->limits, within->order->entries[place->from->entry].peaks,
                          &place->from->problem, record->transform, time.median, &why)) {
        record->status = STATUS_WRONG;
        TEXT_SET(record->reason, "%s", why.text);
    }
    record->failed_in_timing = result_is_failure(record);
    contender_tell_failure(place->from, place->tried);
    if (record->status != STATUS_OK)
        return;
    if (place->tried->launch->direct)
        TEXT_APPEND(record->notes, "%slaunched directly", record->notes[0] ? "; " : "");
    if (record->packed_bytes)
        record->pack_us = sample_pack(place->tried->launch);
    record->time_us = time.median;
    record->time_lo_us = time.low;
    record->time_hi_us = time.high;
    record->samples = timed->samples;
    record->sample_count = timed->sample_count;
    timed->samples = NULL;
}

static void run_rounds(timing *self) {
    group *within = self->within;
    const run_settings *settings = &within->worker->settings;
    failure why;
    self->inputs = group_checker(within, &self->attempts[0].from->problem, &why);
    if (settings->sustained)
        prepare_sustained(self);
    if (!self->count)
        return;
    within->conditions.gated = level_launch_paths(self);
    round_rules rules = {
        .sustained = settings->sustained,
        .precision = settings->precision,
        .time_cap_s = settings->time_cap_s * (double)within->order->entry_count,
        .seed = settings->check.seed + (uint64_t)within->order->entries[0].number,
    };
    checker_load_timing_inputs(self->inputs, &within->work);
    if (!within->conditions.gated)
        choose_launch_paths(self, settings->sustained);
    run_audited_rounds(self, &rules);
    for (size_t i = 0; i < self->count; i++)
        finish(within, &self->attempts[i], &self->runners[i]);
}

void time_contenders(group *within, const contender_list *all) {
    timing self = {.within = within};
    collect_attempts(&self, all);
    if (self.count)
        run_rounds(&self);
    for (size_t i = 0; i < self.count; i++)
        release_runner(&self.runners[i]);
    for (size_t i = 0; i < self.more_set_count; i++)
        workload_destroy(&self.more_sets[i]);
    free(self.more_sets);
    free(self.runners);
    free(self.attempts);
}

void soak_untimed(group *within, contender *from, attempt *tried, size_t sharing) {
    const check_options *options = &within->worker->settings.check;
    if (!is_under_test(from) || !attempt_is_correct(tried) || options->has_fill || options->inputs[0])
        return;
    failure why;
    launch_train train = {.sets = &tried->launch, .set_count = 1};
    changing_inputs inputs = {.work = &within->work};
    audited_launches launches;
    checker_load_timing_inputs(group_checker(within, &from->problem, &why), &within->work);
    begin_audit(within, &(timed_attempt){from, tried}, &train, &inputs, &launches);
    audited_launches_soak(&launches, within->order->entries[from->entry].soak_seconds / (double)sharing);
    attempt_judge(tried, within, true, &why);
    contender_tell_failure(from, tried);
}
