/* Paired rounds among the leading candidates of a tuning. */
#ifndef RIDGELINE_RUN_WORKER_RUN_OFF_H
#define RIDGELINE_RUN_WORKER_RUN_OFF_H

#include "run/worker/standings.h"

/* Puts the fastest of the standings from `first` on in that place. The default takes part whatever its rank.
 */
void run_off(standings *ranking, size_t first);

#endif
