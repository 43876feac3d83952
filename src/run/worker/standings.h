/* A contender's candidates in the order of a quick look at each. Only the leading ones stay open. */
#ifndef RIDGELINE_RUN_WORKER_STANDINGS_H
#define RIDGELINE_RUN_WORKER_STANDINGS_H

#include "run/worker/contender.h"

enum { FINALISTS = 6 };

typedef struct {
    size_t index; /* of the candidate */
    double score; /* microseconds at the pace of the first look */
} standing;

typedef struct {
    contender *of;
    group *within;
    standing *items; /* the fastest first */
    size_t count;

    /* How much the card has slowed, as the default shows when it is timed again and again. */
    launcher *pacer;
    double pacer_first_us, slowdown, paced_at;
} standings;

/* The timing inputs must be loaded. */
standings standings_begin(contender *of, group *within);
void standings_end(standings *self);

/* Opens, times and ranks a candidate. False if it cannot run. */
bool standings_enter(standings *self, size_t index);

/* The same, and one that may be the fastest is timed in pairs with the leader, since among hundreds of
 * candidates some are always lucky. */
bool standings_challenge(standings *self, size_t index);

/* INFINITY for a candidate that has not entered. */
double standings_score(const standings *self, size_t index);

void standings_sort(standing *items, size_t count);

#endif
