/* One sample of a launcher's time, in microseconds per launch. */
#ifndef RIDGELINE_MEASURE_SAMPLER_H
#define RIDGELINE_MEASURE_SAMPLER_H

#include "plugin/launcher.h"

/* Called outside the timed span, around the launches on one set of buffers. */
typedef struct {
    void (*before)(void *context, size_t set);
    void (*after)(void *context, size_t set);
    void *context;
} launch_observer;

/* One launch, with the scratch poisoned and the L2 displaced. The observer may be NULL. */
double sample_cold(launcher *subject, const launch_observer *observer);

/* The median of a few cold runs of the candidate's `pack`. */
double sample_pack(launcher *subject);

/* Launches that follow one another over the same candidate's sets of buffers. */
typedef struct {
    launcher **sets;
    size_t set_count;
    size_t next_set;
    double launch_us;                /* the latest estimate, which sizes the next block; 0 at first */
    const launch_observer *observer; /* may be NULL; it sees one set of each block */
} launch_train;

double sample_sustained(launch_train *train, double block_seconds);

/* A launch of several kernels can be quicker direct than as a graph: cuBLAS's split-K is, by about 0.8 us on
 * an H200. This leaves the train on whichever path is quicker, so that neither handicaps anyone. */
void choose_launch_path(launch_train *train, bool sustained);
void set_launch_path(launch_train *train, bool direct);

/* What an empty kernel reads; NAN on the host. */
double sample_launch_floor(const device *on);

#endif
