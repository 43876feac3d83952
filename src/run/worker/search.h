/* Looking beyond a kernel's listed candidates, through its list_neighbours. */
#ifndef RIDGELINE_RUN_WORKER_SEARCH_H
#define RIDGELINE_RUN_WORKER_SEARCH_H

#include "run/worker/standings.h"

/* Adds what it tries to the contender and to the standings, for as long as the run's effort allows. */
void search_neighbours(standings *ranking);

#endif
