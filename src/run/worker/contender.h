/* One plug-in's candidates on one entry: listing, opening and validating them. */
#ifndef RIDGELINE_RUN_WORKER_CONTENDER_H
#define RIDGELINE_RUN_WORKER_CONTENDER_H

#include "plugin/candidates.h"
#include "run/worker/group.h"

/* One candidate's fate. */
typedef struct {
    launcher *launch;      /* NULL unless it is open */
    result_record *record; /* NULL unless it gets a row */
    bool excluded;         /* by --config, a ban or a failure */
} attempt;

/* One plug-in on one entry. */
typedef struct {
    size_t entry;
    const plugin *plugin;
    const plugin_order *order;
    rl_problem problem; /* a baseline's has no split */
    rl_device limits;
    candidate_list list;    /* it grows as tuning searches, and `attempts` with it */
    size_t listed_count;    /* of those that `list` offered */
    attempt *attempts;      /* one for each candidate */
    result_record *refusal; /* the row, if it has no candidate to run */
} contender;

/* Asks the plug-in for its candidates, and excludes those that must not run. */
void contender_begin(contender *self, const group *within, size_t entry, const plugin *from);
void contender_end(contender *self);
void contender_refuse(contender *self, const char *reason);
bool contender_is_timed(const contender *self, const group *within);

/* Prepares and warms up a candidate. One that fails is excluded, with a row if it is `wanted` or at fault. */
launcher *contender_open(contender *self, group *within, size_t index, bool wanted);
void contender_close(contender *self, size_t index);

/* Gives the candidate its row, once. True if it is correct, and so open. */
bool contender_validate(contender *self, group *within, size_t index);

/* Settles a row by the outcome of a call to the checker. */
void attempt_judge(attempt *self, group *within, bool checked, const failure *why);
bool attempt_is_correct(const attempt *self);

/* Tells the supervisor now if the row is a failure: after a restart, a race might not show again. */
void contender_tell_failure(const contender *self, const attempt *tried);

/* Records that the candidate could not be prepared or launched. */
void contender_give_up(const contender *self, attempt *tried, const failure *why);

/* The candidate with that label, or the count of candidates. */
size_t contender_find(const contender *self, const char *label);

/* The same, but asks the kernel for one that it has not listed. */
size_t contender_find_or_ask(contender *self, const group *within, const char *label);

/* Adds a candidate that is not there yet, and returns its index. */
size_t contender_add(contender *self, const group *within, const rl_candidate *candidate);

/* The glob of --config, where it applies; else empty. */
const char *contender_config(const contender *self, const group *within);

#endif
