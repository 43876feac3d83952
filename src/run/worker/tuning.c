#include "run/worker/tuning.h"

#include "measure/statistics.h"
#include "plugin/label.h"
#include "run/worker/run_off.h"
#include "run/worker/search.h"
#include "util/clock.h"

enum {
    MOST_WRONG = 3, /* of a kernel's listed candidates; a baseline's are all tried, to keep it strong */
    MOST_WRONG_UNLISTED = 64,
    MOST_TOLD_UNLISTED = 20,
};

static void tell(const standings *ranking) {
    const contender *of = ranking->of;
    size_t unlisted = 0;
    for (const standing *each = ranking->items; each < ranking->items + ranking->count; each++) {
        bool is_listed = each->index < of->listed_count;
        char label[CANDIDATE_LABEL_SIZE];
        candidate_label(&of->list.items[each->index], label);
        if (is_listed || unlisted++ < MOST_TOLD_UNLISTED)
            notice("tuning %s %s: about %.2f us, %snot validated", of->plugin->kernel.name, label,
                   each->score, is_listed ? "" : "found by search, ");
    }
}

static bool pick_as_tuned(contender *self, group *within, size_t index) {
    if (!contender_validate(self, within, index))
        return false;
    self->attempts[index].record->picks |= PICK_TUNED;
    return true;
}

static void pick_fastest_correct(standings *ranking, checker *inputs) {
    contender *self = ranking->of;
    group *within = ranking->within;
    size_t wrong = 0, wrong_unlisted = 0;
    for (size_t first = 0;
         first < ranking->count && (wrong < MOST_WRONG || self->plugin->kernel.role == RL_ROLE_BASELINE);
         first++) {
        if (wrong_unlisted < MOST_WRONG_UNLISTED)
            run_off(ranking, first);
        else if (ranking->items[first].index >= self->listed_count)
            continue;
        if (first == 0 && within->worker->settings.verbose)
            tell(ranking);
        size_t index = ranking->items[first].index;
        if (pick_as_tuned(self, within, index)) {
            self->attempts[index].record->candidates_timed = (int64_t)ranking->count;
            return;
        }
        if (within->fatal.status)
            return;
        *(index < self->listed_count ? &wrong : &wrong_unlisted) += 1;
        checker_load_timing_inputs(inputs, &within->work);
    }
}

/* A long search lowers the clock, which an H200 may not report as throttling. */
static void rest_after_long_search(const contender *self, const worker_state *worker) {
    static const double rest_seconds = 0.3;
    if (worker->device.card && worker->settings.effort.restarts && self->list.count > self->listed_count)
        sleep_seconds(rest_seconds);
}

static void tune(contender *self, group *within, bool searches) {
    failure why;
    checker *inputs = group_checker(within, &self->problem, &why);
    for (size_t i = 0; searches && i < MOST_FOUND_BEFORE; i++)
        contender_find_or_ask(self, within, self->order->found_before[i]);
    checker_load_timing_inputs(inputs, &within->work);
    standings ranking = standings_begin(self, within);
    for (size_t i = 0; i < self->list.count; i++)
        standings_enter(&ranking, i);
    if (searches)
        search_neighbours(&ranking);
    rest_after_long_search(self, within->worker);
    pick_fastest_correct(&ranking, inputs);
    standings_end(&ranking);
    rest_after_long_search(self, within->worker);
}

void tune_contender(contender *self, group *within) {
    bool searches = self->plugin->kernel.list_neighbours && !contender_config(self, within)[0];
    size_t eligible = 0, last = 0;
    for (size_t i = 0; i < self->list.count; i++) {
        if (!self->attempts[i].excluded) {
            eligible++;
            last = i;
        }
    }
    if (eligible == 1 && !searches) {
        pick_as_tuned(self, within, last);
    } else if (eligible > 0) {
        size_t remembered = searches ? contender_find_or_ask(self, within, self->order->tuned)
                                     : contender_find(self, self->order->tuned);
        if (remembered == self->list.count || !pick_as_tuned(self, within, remembered))
            tune(self, within, searches);
    }
}

/* Only beyond doubt, since to take the lower of two equal times would flatter. */
void tuning_confirm(contender *self) {
    result_record *standard = self->list.count ? self->attempts[0].record : NULL;
    for (size_t i = 1; standard && standard->sample_count && i < self->list.count; i++) {
        result_record *tuned = self->attempts[i].record;
        if (!tuned || !(tuned->picks & PICK_TUNED) ||
            !(estimate_ratio(tuned->samples, tuned->sample_count, standard->samples, standard->sample_count,
                             0.95)
                  .low > 1))
            continue;
        standard->picks |= PICK_TUNED;
        standard->candidates_timed = tuned->candidates_timed;
        tuned->picks = PICK_OTHER;
        tuned->candidates_timed = 0;
    }
}
