/* How each case is to be run. Plain data, since it crosses to the worker. */
#ifndef RIDGELINE_RUN_SETTINGS_H
#define RIDGELINE_RUN_SETTINGS_H

#include "check/checker.h"
#include "measure/contention.h"

/* How long tuning searches beyond a kernel's listed candidates, on each case. */
typedef struct {
    char name[24]; /* "quick", "full" or "3 s" */
    double seconds;
    double patience; /* seconds without a faster leader, after which it ends early */
    bool restarts;   /* at a local optimum, instead of ending */
} search_effort;

#define QUICK_EFFORT ((search_effort){"quick", 0.2, 0.2, false})
#define FULL_EFFORT ((search_effort){"full", 12, 2, true})

typedef struct {
    int device; /* CUDA's number for the card, or DEVICE_HOST */
    bool sustained;
    bool validate_only;
    bool all_configs;
    bool launch_once; /* for a profiler: one launch of one candidate, neither checked nor timed */
    bool verbose;
    double timeout_s;  /* for one call into a plug-in, with the work that it queues */
    double time_cap_s; /* for the rounds of one case */
    double precision;  /* the half-width of an interval, as a fraction, at which the rounds stop */
    char config[128];  /* a glob; empty for all */
    search_effort effort;
    contention_rule contention;
    check_options check;
} run_settings;

static inline const char *run_mode_name(const run_settings *settings) {
    return settings->sustained ? "sustained" : "cold";
}

#endif
