/* The candidates of the `cudnn` baseline . Each has a cudnn_choice as its data. */
#ifndef RIDGELINE_BASELINES_CUDNN_LISTING_H
#define RIDGELINE_BASELINES_CUDNN_LISTING_H

#include <ridgeline/kernel.h>

/* Every configuration that the heuristics propose, on every route. */
int cudnn_list(rl_call *call);

/* The same engine with another value of one knob. */
int cudnn_list_neighbours(rl_call *call);

int cudnn_list_named(rl_call *call, const char *name);

#endif
