#include "run/worker/contender.h"

#include <stdlib.h>
#include <string.h>

#include "case/accepts.h"
#include "plugin/candidates.h"
#include "plugin/label.h"
#include "util/memory.h"
#include "util/text.h"

/* Multiply-adds; beyond, the reference alone takes minutes. The emulator has a lower limit of its own. */
static const double most_host_work = 0x1p32;

static result_record *new_record(const contender *self, const rl_candidate *candidate) {
    result_record *record = allocate_zeroed(1, sizeof *record);
    *record = result_start((size_t)self->plugin->index, candidate);
    if (candidate == self->list.items && candidate)
        record->picks = PICK_DEFAULT;
    record->unlisted = candidate && candidate >= self->list.items + self->listed_count;
    return record;
}

static void set_status(result_record *record, result_status status, const char *reason) {
    record->status = status;
    TEXT_SET(record->reason, "%s", reason);
}

void contender_refuse(contender *self, const char *reason) {
    for (size_t i = 0; i < self->list.count; i++)
        self->attempts[i].excluded = true;
    if (!self->refusal)
        self->refusal = new_record(self, NULL);
    set_status(self->refusal, STATUS_SKIPPED, reason);
}

static bool fits_target(const contender *self, failure *why) {
    double work = operation_of(&self->problem)->flops(&self->problem) / 2;
    return self->plugin->kernel.target != RL_TARGET_HOST || work <= most_host_work ||
           refuse(why, EXIT_ENVIRONMENT, "too big for the host: %.3g multiply-adds, and its limit is %.3g",
                  work, most_host_work);
}

size_t contender_find(const contender *self, const char *label) {
    size_t index = 0;
    for (; index < self->list.count; index++) {
        char own[CANDIDATE_LABEL_SIZE];
        candidate_label(&self->list.items[index], own);
        if (strcmp(own, label) == 0)
            break;
    }
    return index;
}

static bool is_banned(const contender *self, const group_order *order, const char *label) {
    for (size_t i = 0; i < order->ban_count; i++)
        if ((size_t)order->bans[i].entry == self->entry && order->bans[i].plugin == self->plugin->index &&
            strcmp(order->bans[i].label, label) == 0)
            return true;
    return false;
}

const char *contender_config(const contender *self, const group *within) {
    return self->order->configurable ? within->worker->settings.config : "";
}

size_t contender_add(contender *self, const group *within, const rl_candidate *candidate) {
    char label[CANDIDATE_LABEL_SIZE];
    candidate_label(candidate, label);
    size_t count = self->list.count;
    ARRAY_PUSH(self->attempts, count)->excluded = is_banned(self, within->order, label);
    *ARRAY_PUSH(self->list.items, self->list.count) = *candidate;
    return count - 1;
}

size_t contender_find_or_ask(contender *self, const group *within, const char *label) {
    size_t index = contender_find(self, label);
    rl_candidate named;
    watch_focus((int)self->entry, PICK_OTHER);
    if (index < self->list.count || !self->list.count || self->refusal ||
        !plugin_list_named(self->plugin, &self->problem, &self->limits, label, &named))
        return index;
    char full_label[CANDIDATE_LABEL_SIZE];
    candidate_label(&named, full_label);
    index = contender_find(self, full_label);
    return index < self->list.count ? index : contender_add(self, within, &named);
}

static bool any_matches(const contender *self, const char *glob) {
    for (size_t i = 0; i < self->list.count; i++)
        if (candidate_matches(&self->list.items[i], glob))
            return true;
    return false;
}

static void exclude_candidates(contender *self, const group *within) {
    const char *glob = contender_config(self, within);
    /* A label names one candidate, even where it is also the name of that candidate's splits. */
    size_t pinned =
        any_matches(self, glob) ? contender_find(self, glob) : contender_find_or_ask(self, within, glob);
    bool any_selected = false;
    for (size_t i = 0; i < self->list.count; i++) {
        char label[CANDIDATE_LABEL_SIZE];
        candidate_label(&self->list.items[i], label);
        bool selected = pinned < self->list.count ? i == pinned
                                                  : !glob[0] || candidate_matches(&self->list.items[i], glob);
        self->attempts[i].excluded = !selected || is_banned(self, within->order, label);
        any_selected |= selected;
    }
    if (!any_selected) {
        char reason[256];
        TEXT_SET(reason, "no configuration matches --config '%s'; 'ridgeline list --configs' names them",
                 glob);
        contender_refuse(self, reason);
    }
}

void contender_begin(contender *self, const group *within, size_t entry, const plugin *from) {
    const entry_order *order = &within->order->entries[entry];
    *self = (contender){
        .entry = entry,
        .plugin = from,
        .order = &order->plugins[from->index],
        .problem = order->problem,
        .limits = within->worker->device.limits,
    };
    const operation *op = operation_of(&self->problem);
    if (from->kernel.role == RL_ROLE_BASELINE && op->split)
        *op->split(&self->problem) = (rl_split){0};
    if (from->kernel.role != RL_ROLE_BASELINE && order->fit_capability) {
        if (order->fit_capability < self->limits.compute_capability)
            self->limits.compute_capability = order->fit_capability;
        if (order->fit_shared_bytes < self->limits.shared_bytes_per_block)
            self->limits.shared_bytes_per_block = order->fit_shared_bytes;
    }
    if (is_banned(self, within->order, ""))
        return;
    if (from->load_error) {
        contender_refuse(self, from->load_error);
        self->refusal->status = STATUS_CRASHED;
        return;
    }
    failure why;
    watch_focus((int)entry, PICK_OTHER);
    if (case_accepted_by(&self->problem, from->kernel.accepts, &why) != CASE_ACCEPTED ||
        !fits_target(self, &why) || !plugin_list(from, &self->problem, &self->limits, &self->list, &why)) {
        contender_refuse(self, why.text);
        return;
    }
    while (self->listed_count < self->list.count)
        (void)ARRAY_PUSH(self->attempts, self->listed_count);
    exclude_candidates(self, within);
}

void contender_end(contender *self) {
    for (size_t i = 0; i < self->list.count; i++) {
        contender_close(self, i);
        if (self->attempts[i].record)
            free(self->attempts[i].record->samples);
        free(self->attempts[i].record);
    }
    free(self->attempts);
    free(self->list.items);
    free(self->refusal);
}

bool contender_is_timed(const contender *self, const group *within) {
    return !within->worker->settings.validate_only && self->plugin->kernel.target != RL_TARGET_EMULATED;
}

void contender_close(contender *self, size_t index) {
    launcher_close(self->attempts[index].launch);
    self->attempts[index].launch = NULL;
}

void contender_tell_failure(const contender *self, const attempt *tried) {
    if (!result_is_failure(tried->record))
        return;
    entry_result finding = {.entry = (int)self->entry, .record = *tried->record};
    message_send(WORKER_SOCKET, MESSAGE_FINDING, &finding, sizeof finding);
}

/* Vendors find out only at launch that some algorithms do not apply. */
static bool is_at_fault(const contender *self, const failure *why) {
    return why->status == EXIT_KERNEL && self->plugin->kernel.role != RL_ROLE_BASELINE;
}

void contender_give_up(const contender *self, attempt *tried, const failure *why) {
    set_status(tried->record, is_at_fault(self, why) ? STATUS_CRASHED : STATUS_SKIPPED, why->text);
    tried->excluded = true;
    contender_tell_failure(self, tried);
}

launcher *contender_open(contender *self, group *within, size_t index, bool wanted) {
    attempt *tried = &self->attempts[index];
    if (tried->launch || tried->excluded)
        return tried->launch;
    const rl_candidate *candidate = &self->list.items[index];
    failure why;
    watch_focus((int)self->entry, index == 0 ? PICK_DEFAULT : PICK_OTHER);
    tried->launch = launcher_open(self->plugin, &self->problem, &self->limits, candidate, &within->work,
                                  within->worker->settings.check.seed, &why);
    if (tried->launch && launcher_warm_up(tried->launch, &why))
        return tried->launch;
    contender_close(self, index);
    tried->excluded = true;
    if (wanted || is_at_fault(self, &why)) {
        tried->record = new_record(self, candidate);
        contender_give_up(self, tried, &why);
    } else if (within->worker->settings.verbose) {
        notice("%s %s: %s", self->plugin->kernel.name, candidate->name, why.text);
    }
    return NULL;
}

bool attempt_is_correct(const attempt *self) {
    return self->record && self->record->status == STATUS_OK;
}

void attempt_judge(attempt *self, group *within, bool checked, const failure *why) {
    if (!checked && why->status == EXIT_USAGE)
        within->fatal = *why;
    if (!checked)
        set_status(self->record, STATUS_SKIPPED, why->text);
    else if (self->record->checked.wrong)
        set_status(self->record, STATUS_WRONG, self->record->checked.reason);
    self->excluded = !attempt_is_correct(self);
}

/* Each habit ends with "; ". */
static void note_habits(result_record *record, const char *own_notes) {
    int length = (int)strlen(record->checked.habits);
    TEXT_SET(record->notes, "%.*s%s", length && !*own_notes ? length - 2 : length, record->checked.habits,
             own_notes);
}

bool contender_validate(contender *self, group *within, size_t index) {
    attempt *tried = &self->attempts[index];
    if (tried->record || within->fatal.status || !contender_open(self, within, index, true))
        return attempt_is_correct(tried);
    tried->record = new_record(self, &self->list.items[index]);
    failure why;
    checker *judge = group_checker(within, &self->problem, &why);
    bool checked = judge && checker_validate(judge, tried->launch, &tried->record->checked, &why);
    attempt_judge(tried, within, checked, &why);
    note_habits(tried->record, self->list.items[index].notes);
    tried->record->launch = tried->launch->facts;
    tried->record->bank_conflicts = tried->launch->call.bank_conflicts;
    contender_tell_failure(self, tried);
    if (!attempt_is_correct(tried))
        contender_close(self, index);
    return attempt_is_correct(tried);
}
