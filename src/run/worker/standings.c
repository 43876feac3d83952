#include "run/worker/standings.h"

#include <math.h>
#include <stdlib.h>

#include "measure/sampler.h"
#include "measure/statistics.h"
#include "util/clock.h"
#include "util/memory.h"

enum { DUEL_PAIRS = 6 };

/* Longer launches heat the card, so that candidates late in the list would look slower. */
static const double heating_us = 100, pace_check_seconds = 5e-3;
static const double worth_second_look = 1.5, worth_duel = 1.02; /* times the leader's score */

static int by_score(const void *left, const void *right) {
    double a = ((const standing *)left)->score, b = ((const standing *)right)->score;
    return (a > b) - (a < b);
}

void standings_sort(standing *items, size_t count) {
    qsort(items, count, sizeof *items, by_score);
}

standings standings_begin(contender *of, group *within) {
    standings self = {.of = of, .within = within, .slowdown = 1};
    if (attempt_is_correct(&of->attempts[0])) {
        self.pacer = of->attempts[0].launch;
        self.pacer_first_us = fmin(sample_cold(self.pacer, NULL), sample_cold(self.pacer, NULL));
        self.paced_at = seconds_now();
    }
    return self;
}

static void close_unless_kept(const standings *self, size_t place) {
    if (place < self->count && !self->of->attempts[self->items[place].index].record)
        contender_close(self->of, self->items[place].index);
}

void standings_end(standings *self) {
    for (size_t place = 0; place < self->count; place++)
        close_unless_kept(self, place);
    free(self->items);
}

static void check_pace(standings *self) {
    if (!self->pacer || self->pacer_first_us <= heating_us ||
        seconds_now() - self->paced_at < pace_check_seconds)
        return;
    self->slowdown = sample_cold(self->pacer, NULL) / self->pacer_first_us;
    self->paced_at = seconds_now();
}

static void rank(standings *self, standing entrant) {
    (void)ARRAY_PUSH(self->items, self->count);
    size_t place = self->count - 1;
    for (; place > 0 && self->items[place - 1].score > entrant.score; place--)
        self->items[place] = self->items[place - 1];
    self->items[place] = entrant;
    close_unless_kept(self, place > FINALISTS ? place : FINALISTS);
}

static double look_at(standings *self, launcher *subject) {
    check_pace(self);
    double score = sample_cold(subject, NULL) / self->slowdown;
    if (self->count == 0 || score < worth_second_look * self->items[0].score)
        score = fmin(score, sample_cold(subject, NULL) / self->slowdown);
    return score;
}

bool standings_enter(standings *self, size_t index) {
    launcher *subject = contender_open(self->of, self->within, index, false);
    if (subject)
        rank(self, (standing){index, look_at(self, subject)});
    return subject != NULL;
}

/* The leader is scored afresh too, or its one lucky reading would keep out every later challenger. */
static double duel(standings *self, launcher *challenger, double score) {
    standing leader = self->items[0];
    launcher *pair[2] = {contender_open(self->of, self->within, leader.index, false), challenger};
    if (!pair[0])
        return score;
    double leader_us[DUEL_PAIRS], ratios[DUEL_PAIRS];
    for (size_t i = 0; i < DUEL_PAIRS; i++) {
        double times[2];
        times[i % 2] = sample_cold(pair[i % 2], NULL);
        times[1 - i % 2] = sample_cold(pair[1 - i % 2], NULL);
        leader_us[i] = times[0];
        ratios[i] = times[1] / times[0];
    }
    check_pace(self);
    leader.score = estimate_median(leader_us, DUEL_PAIRS, 0.95).median / self->slowdown;
    memmove(self->items, self->items + 1, --self->count * sizeof *self->items);
    rank(self, leader);
    return leader.score * estimate_median(ratios, DUEL_PAIRS, 0.95).median;
}

bool standings_challenge(standings *self, size_t index) {
    launcher *subject = contender_open(self->of, self->within, index, false);
    if (!subject)
        return false;
    double score = look_at(self, subject);
    if (self->count && score < worth_duel * self->items[0].score)
        score = duel(self, subject, score);
    rank(self, (standing){index, score});
    return true;
}

double standings_score(const standings *self, size_t index) {
    for (size_t place = 0; place < self->count; place++)
        if (self->items[place].index == index)
            return self->items[place].score;
    return INFINITY;
}
