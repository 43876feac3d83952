#include "run/worker/search.h"

#include <stdlib.h>

#include "plugin/candidates.h"
#include "plugin/label.h"
#include "util/clock.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/random.h"

enum {
    LEAST_QUICK_TRIES = 8,
    MOST_QUICK_TRIES = 160,
    MOST_TRIES = 30000,
    LEAST_FRUITLESS_TRIES = 200, /* so that slow launches and compiling do not use up the patience */
    SEEN_SLOTS = 1 << 16,        /* well above the tries and the listed candidates together */
    RESTART_PATIENCE = 48,       /* tries without a gain, after which a climb from a restart is given up */
    LONGEST_WALK = 4,
    /* Each crash starts the case again, search and all. A kernel's third would end its whole part in it. */
    MOST_CRASHES = 2,
    MOST_BASELINE_CRASHES = 6,
};

static const double least_gain = 0.995;    /* for a climb to move on */
static const double least_progress = 0.99; /* for a search to go on */

typedef struct {
    standings *ranking;
    contender *of;
    search_effort effort;
    double began;
    size_t tries;
    /* The last candidate that took the lead by a clear margin. */
    struct {
        size_t index, tries;
        double at;
    } progress;
    uint64_t random;
    uint64_t *seen;  /* the hashes of the labels that have been met */
    bool *exhausted; /* by candidate: all its neighbours have been tried */
} search;

static bool is_over(const search *self) {
    double now = seconds_now();
    bool is_late = now - self->began >= self->effort.seconds;
    if (!self->effort.restarts)
        return self->tries >= MOST_QUICK_TRIES || (self->tries >= LEAST_QUICK_TRIES && is_late);
    return self->tries >= MOST_TRIES || is_late ||
           (now - self->progress.at >= self->effort.patience &&
            self->tries - self->progress.tries >= LEAST_FRUITLESS_TRIES);
}

static void tell_leader(const search *self, const char *event) {
    if (!self->ranking->within->worker->settings.verbose)
        return;
    char label[CANDIDATE_LABEL_SIZE];
    candidate_label(&self->of->list.items[self->ranking->items[0].index], label);
    notice("searching %s %s after %.2f s and %zu tries: %s, about %.2f us", self->of->plugin->kernel.name,
           event, seconds_now() - self->began, self->tries, label, self->ranking->items[0].score);
}

static void note_progress(search *self) {
    standing leader = self->ranking->items[0];
    if (leader.score >= least_progress * standings_score(self->ranking, self->progress.index))
        return;
    self->progress.index = leader.index;
    self->progress.tries = self->tries;
    self->progress.at = seconds_now();
    tell_leader(self, "gains");
}

/* False if it has been met before. */
static bool meet(search *self, const rl_candidate *candidate) {
    char label[CANDIDATE_LABEL_SIZE];
    candidate_label(candidate, label);
    uint64_t hash = random_at(hash_bytes(HASH_START, label, strlen(label)), 0) | 1;
    size_t slot = (hash >> 1) % SEEN_SLOTS;
    while (self->seen[slot] && self->seen[slot] != hash)
        slot = (slot + 1) % SEEN_SLOTS;
    bool is_new = !self->seen[slot];
    self->seen[slot] = hash;
    return is_new;
}

static candidate_list neighbours_of(search *self, const rl_candidate *centre) {
    const contender *of = self->of;
    watch_focus((int)of->entry, PICK_OTHER);
    return plugin_list_neighbours(of->plugin, &of->problem, &of->limits, centre, random_next(&self->random));
}

/* True if it is new and runs. */
static bool try_candidate(search *self, const rl_candidate *candidate, size_t *index) {
    if (!meet(self, candidate))
        return false;
    self->tries++;
    *index = contender_add(self->of, self->ranking->within, candidate);
    bool runs = standings_challenge(self->ranking, *index);
    note_progress(self);
    return runs;
}

/* Moves to the first neighbour that is faster, if one turns up within `patience` tries. */
static bool step(search *self, size_t *at, size_t patience, bool shuffled) {
    rl_candidate centre = self->of->list.items[*at];
    candidate_list near = neighbours_of(self, &centre);
    size_t *order = allocate_zeroed(near.count + 1, sizeof *order);
    random_permutation(&self->random, order, near.count);
    size_t next = 0, index = *at, first_try = self->tries;
    bool faster = false;
    for (; next < near.count && !faster && self->tries - first_try < patience && !is_over(self); next++)
        faster = try_candidate(self, &near.items[shuffled ? order[next] : next], &index) &&
                 standings_score(self->ranking, index) < least_gain * standings_score(self->ranking, *at);
    self->exhausted[*at] = next == near.count;
    if (faster)
        *at = index;
    free(order);
    free(near.items);
    return faster;
}

static void climb(search *self, size_t from, size_t patience, bool shuffled) {
    while (!is_over(self) && step(self, &from, patience, shuffled)) {
    }
}

/* The fastest of the candidates before `end` that still has neighbours to try. */
static bool find_start(const search *self, size_t end, size_t *start) {
    for (size_t place = 0; place < self->ranking->count; place++) {
        *start = self->ranking->items[place].index;
        if (*start < end && !self->exhausted[*start])
            return true;
    }
    return false;
}

/* Untimed steps from the leader, which cross the slow settings around it. */
static bool walk(search *self, size_t *reached) {
    rl_candidate at = self->of->list.items[self->ranking->items[0].index];
    for (uint64_t steps = 2 + random_below(&self->random, LONGEST_WALK - 1); steps > 0; steps--) {
        candidate_list near = neighbours_of(self, &at);
        if (near.count)
            at = near.items[random_below(&self->random, near.count)];
        free(near.items);
    }
    return try_candidate(self, &at, reached);
}

static void climb_with_restarts(search *self) {
    for (size_t start; !is_over(self) && find_start(self, SIZE_MAX, &start);) {
        climb(self, start, SIZE_MAX, false);
        if (find_start(self, self->of->listed_count, &start))
            climb(self, start, RESTART_PATIENCE, true);
        for (int i = 0; i < 2 && !is_over(self); i++)
            if (walk(self, &start))
                climb(self, start, RESTART_PATIENCE, true);
    }
}

static bool keeps_crashing(const contender *of, const group_order *order) {
    int crashes = 0;
    for (const ban *each = order->bans; each && each < order->bans + order->ban_count; each++)
        crashes += (size_t)each->entry == of->entry && each->plugin == of->plugin->index &&
                   contender_find(of, each->label) >= of->listed_count;
    return crashes >= (of->plugin->kernel.role == RL_ROLE_BASELINE ? MOST_BASELINE_CRASHES : MOST_CRASHES);
}

void search_neighbours(standings *ranking) {
    contender *of = ranking->of;
    const run_settings *settings = &ranking->within->worker->settings;
    if (!ranking->count || keeps_crashing(of, ranking->within->order))
        return;
    search self = {
        .ranking = ranking,
        .of = of,
        .effort = settings->effort,
        .began = seconds_now(),
        .progress = {.index = ranking->items[0].index, .at = seconds_now()},
        .random = settings->check.seed,
        .seen = allocate_zeroed(SEEN_SLOTS, sizeof *self.seen),
        .exhausted = allocate_zeroed(of->list.count + MOST_TRIES, sizeof *self.exhausted),
    };
    for (size_t i = 0; i < of->list.count; i++)
        meet(&self, &of->list.items[i]);
    if (self.effort.restarts)
        climb_with_restarts(&self);
    else
        climb(&self, ranking->items[0].index, SIZE_MAX, false);
    tell_leader(&self, "ends");
    free(self.exhausted);
    free(self.seen);
}
