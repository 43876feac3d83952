/* Runs with invented times, for tests of what is done with results. */
#ifndef RIDGELINE_TESTS_INVENTED_RUN_H
#define RIDGELINE_TESTS_INVENTED_RUN_H

#include "store/store.h"

enum { MOST_INVENTED_PLUGINS = 16 };

/* Zeroed members get plain values. */
typedef struct {
    const char *kernels; /* "sm80 sm80@main cublas": a variant follows '@'; names with "cu" are baselines */
    const char *named;   /* the kernel that the user asked for */
    const char *device, *commit, *versions, *repository, *effort;
    int shard, shard_count, planned_entries, rounds;
    double noise; /* the most by which a sample is off, as a share of the time */
    uint64_t seed;
    bool emulated;
    int compute_capability;
    const roof_record *roofs; /* every kernel faces the best of these */
    size_t roof_count;

    /* Set by invented_begin. */
    store *db;
    int64_t id, last_entry;
    run_record record;
    plugin_record plugins[MOST_INVENTED_PLUGINS];
} invented_run;

typedef struct {
    const char *kernel; /* as in `kernels` */
    double time_us;     /* 0: untimed */
    result_status status;
    const char *config, *reason;
    unsigned picks; /* 0: default and tuned */
    bool unpicked;
    double error;
    int split_k, bank_conflicts, acc_bits;
    rl_split_mode split_mode;
    int64_t workspace_bytes, packed_bytes;
    double pack_us;
    bool host_offsets;
    launch_facts launch;
    int reproduce_tries, reproduce_failures;
} invented_result;

typedef struct {
    const char *text, *name, *tag;
    int64_t entry, count; /* entry 0: the next */
    bool contended, interrupted;
    int other_processes;
} invented_case;

/* These end the process if the store refuses. */
store *invented_open(const char *path);
void invented_begin(invented_run *run, store *db);
void invented_add(invented_run *run, invented_case wanted, const invented_result *results);

/* For tests of refusals. `results` ends with a zeroed row. */
bool invented_try_add(invented_run *run, invented_case wanted, const invented_result *results, failure *why);

#define RESULTS(...) ((const invented_result[]){__VA_ARGS__, {0}})
#define TIMED(name, us)                                                                                      \
    { .kernel = (name), .time_us = (us) }

#endif
