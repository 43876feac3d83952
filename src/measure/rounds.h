/* Interleaved rounds: every runner takes one sample a round, until the ratios that matter are known. */
#ifndef RIDGELINE_MEASURE_ROUNDS_H
#define RIDGELINE_MEASURE_ROUNDS_H

#include "measure/sampler.h"

typedef struct {
    launch_train train; /* cold mode uses the first set alone */
    bool is_baseline;
    unsigned picks;  /* the rounds do not wait for the intervals of one that has none */
    int field;       /* speed-ups are against the fastest baseline of the same field */
    int lineage;     /* two versions of one kernel on one case share a number above 0 */
    sample *samples; /* the caller frees them */
    size_t sample_count;
} runner;

typedef struct {
    bool sustained;
    double precision, time_cap_s;
    uint64_t seed;
} round_rules;

/* Sets what stopped the rounds and what the sensors read. */
void rounds_run(runner *runners, size_t count, const round_rules *rules, timing_conditions *conditions);

/* Lets a throttled card recover, then wakes it with one launch. */
void rounds_rest_if_throttled(launcher *waker);

/* The order of a round: a seeded permutation, and in the next round its reverse, so that drift cancels. */
void round_order(uint64_t seed, int32_t round, size_t *order, size_t count);

#endif
