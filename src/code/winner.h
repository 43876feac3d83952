/* The stored result that a program is printed for. */
#ifndef RIDGELINE_CODE_WINNER_H
#define RIDGELINE_CODE_WINNER_H

#include <ridgeline/kernel.h>

#include "plugin/label.h"
#include "store/sql.h"

typedef struct {
    const rl_problem *problem;
    int64_t run_id;
    const char *kernel, *config, *notes, *device, *versions;
    char label[CANDIDATE_LABEL_SIZE]; /* the configuration with its split */
    bool is_ours, is_launched_directly;
    double time_us; /* NAN if it was only validated */
    sql_table rows; /* holds the texts */
} winner;

/* The fastest correct result that a program can call, or that of `kernel` unless it is NULL. Free `rows`
 * either way. */
bool winner_find(store *db, int64_t run_id, const rl_problem *problem, const char *kernel, winner *found,
                 failure *why);

#endif
