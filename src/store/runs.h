/* Runs: beginning, finishing, resuming and finding them. */
#ifndef RIDGELINE_STORE_RUNS_H
#define RIDGELINE_STORE_RUNS_H

#include "record/record.h"
#include "store/store.h"

/* `name` is a run's id or UUID, a commit, or NULL for the latest run. Among the runs of a commit, clean and
 * finished ones come first, and before that those of `suite`, which may be NULL. */
bool store_find_run(store *db, const char *name, const char *suite, int64_t *run_id, failure *why);

bool store_begin_run(store *db, const run_record *run, int64_t *run_id, failure *why);

bool store_finish_run(store *db, int64_t run_id, failure *why);

/* Finds the latest run of the same suite and shard, and marks its stored entries in `done[entry - 1]`.
 * Refuses if there is none, or if its build, card or plan differs from `run`. */
bool store_resume_run(store *db, const run_record *run, int64_t *run_id, bool *done, size_t entry_count,
                      failure *why);

#endif
