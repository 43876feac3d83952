#include "run/worker/steps.h"

#include <stdlib.h>

#include "device/sensors.h"
#include "plugin/label.h"
#include "run/worker/results.h"
#include "run/worker/timing.h"
#include "run/worker/tuning.h"

/* The supervisor holds a row for each ban. */
static bool has_row(const contender *one, const group_order *order) {
    for (size_t i = 0; i < order->ban_count; i++)
        if ((size_t)order->bans[i].entry == one->entry && order->bans[i].plugin == one->plugin->index)
            return true;
    for (size_t i = 0; i < one->list.count; i++)
        if (one->attempts[i].record)
            return true;
    return false;
}

static void validate_and_tune(group *self, contender *one) {
    const run_settings *settings = &self->worker->settings;
    failure why = {0};
    if (one->refusal || !one->list.count)
        return;
    if (!group_checker(self, &one->problem, &why)) {
        if (why.status == EXIT_USAGE)
            self->fatal = why;
        contender_refuse(one, why.text);
        return;
    }
    bool timed = contender_is_timed(one, self);
    bool all = settings->all_configs || (!timed && settings->config[0] && one->order->configurable);
    for (size_t i = 0; i < (all ? one->list.count : 1); i++) {
        if (contender_validate(one, self, i) && !timed)
            soak_untimed(self, one, &one->attempts[i],
                         all && contender_find(one, settings->config) == one->list.count ? one->list.count
                                                                                         : 1);
        /* Only the default is compared with the baseline in an untimed sweep, which bounds its memory. */
        if (!timed && i > 0)
            contender_close(one, i);
    }
    if (timed && !self->fatal.status)
        tune_contender(one, self);
    if (!has_row(one, self->order))
        contender_refuse(one, "none of its candidates could be prepared; --verbose gives each one's reason");
}

/* Two versions of a kernel also run each other's winner, so that luck in tuning is not taken for a change. */
static void cross_enter(group *self, const contender *winner_of, contender *other) {
    for (size_t i = 0; i < winner_of->list.count; i++) {
        if (!attempt_is_correct(&winner_of->attempts[i]) ||
            !(winner_of->attempts[i].record->picks & PICK_TUNED))
            continue;
        char label[CANDIDATE_LABEL_SIZE];
        candidate_label(&winner_of->list.items[i], label);
        size_t same = contender_config(other, self)[0] ? contender_find(other, label)
                                                       : contender_find_or_ask(other, self, label);
        if (same < other->list.count)
            contender_validate(other, self, same);
    }
}

static void cross_enter_versions(group *self, const contender_list *all) {
    const int *lineages = self->worker->lineages;
    FOR_EACH_CONTENDER (one, all)
        FOR_EACH_CONTENDER (other, all)
            if (one != other && one->entry == other->entry && lineages[one->plugin->index] &&
                lineages[one->plugin->index] == lineages[other->plugin->index])
                cross_enter(self, one, other);
}

static const attempt *best_baseline(const group *self, const contender_list *all, size_t entry) {
    const attempt *best = NULL;
    FOR_EACH_CONTENDER (one, all) {
        if (one->plugin->kernel.role != RL_ROLE_BASELINE ||
            one->entry != group_entry_for(self, one->plugin, entry))
            continue;
        for (size_t i = 0; i < one->list.count; i++) {
            const attempt *each = &one->attempts[i];
            if (attempt_is_correct(each) && each->launch &&
                (!best || each->record->time_us < best->record->time_us))
                best = each;
        }
    }
    return best;
}

static void compare_with_baseline(group *self, const contender_list *all, contender *one) {
    const attempt *baseline = best_baseline(self, all, one->entry);
    for (size_t i = 0; baseline && i < one->list.count; i++) {
        attempt *each = &one->attempts[i];
        failure why;
        if (!attempt_is_correct(each) || !each->launch)
            continue;
        if (each == baseline)
            each->record->checked.baseline_max_diff = each->record->checked.baseline_mean_diff = 0;
        else /* a difference that cannot be measured stays unknown */
            checker_compare(group_checker(self, &one->problem, &why), each->launch, baseline->launch,
                            &each->record->checked, &why);
    }
}

/* A Python program that has used the card and now waits for this run, as a notebook does, is no rival. */
static int idle_processes(void) {
    return getenv("RIDGELINE_CALLER_HOLDS_CARD") != NULL;
}

static void watch_card(group *self) {
    const card_operations *card = self->worker->device.card;
    const run_settings *settings = &self->worker->settings;
    if (card && !settings->validate_only)
        contention_watch(card, sensors_other_processes() - idle_processes(), settings->contention,
                         &self->conditions);
}

/* A plug-in that crashes as it lets go must do so before its row is called fine. */
static void release_correct(const contender_list *all) {
    FOR_EACH_CONTENDER (one, all)
        for (size_t i = 0; i < one->list.count; i++)
            if (attempt_is_correct(&one->attempts[i]))
                contender_close(one, i);
}

bool steps_run_group(group *self, const contender_list *all, failure *why) {
    watch_card(self);
    for (size_t i = 0; i < all->count && !self->fatal.status; i++)
        validate_and_tune(self, &all->items[i]);
    if (!self->fatal.status) {
        cross_enter_versions(self, all);
        if (self->conditions.other_processes > 0)
            watch_card(self);
        time_contenders(self, all);
        watch_card(self);
        FOR_EACH_CONTENDER (each, all) {
            tuning_confirm(each);
            compare_with_baseline(self, all, each);
        }
        release_correct(all);
    }
    if (!self->fatal.status)
        results_send(self, all);
    *why = self->fatal;
    return why->status == EXIT_FINE;
}
