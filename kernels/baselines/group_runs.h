/* The groups of a launch, as the calls that the vendor gets. */
#ifndef RIDGELINE_BASELINES_GROUP_RUNS_H
#define RIDGELINE_BASELINES_GROUP_RUNS_H

#include "product.h"

/* Leaves out the groups without rows, and joins neighbours of one size if `joins`. `runs` has room for every
 * group. Returns how many there are. */
int64_t find_runs(const product *of, const int32_t *offsets, bool joins, group_run *runs);

/* The run to tune for before the offsets are known. */
group_run typical_run(const rl_grouped *grouped, bool joins);

#endif
