/* Tuning, alike for every plug-in: a quick look at each candidate, then a run-off between the best. These
 * samples only choose; the winner is validated and timed afresh. */
#ifndef RIDGELINE_RUN_WORKER_TUNING_H
#define RIDGELINE_RUN_WORKER_TUNING_H

#include "run/worker/contender.h"

/* Finds the fastest correct candidate, and marks its row as tuned. */
void tune_contender(contender *self, group *within);

/* After the rounds: a winner that they show to be slower than the default gives way to it. */
void tuning_confirm(contender *self);

#endif
