/* The functions of a plug-in that is built on cuBLASLt. */
#ifndef RIDGELINE_BASELINES_LT_PLUGIN_H
#define RIDGELINE_BASELINES_LT_PLUGIN_H

#include "baselines/cublas_types.h"
#include "choice.h"

/* `base` is what all the plug-in's routes have: `pads` and `packs_weights`. */
int lt_list(rl_call *call, route base);
int lt_list_named(rl_call *call, route base, const char *name);
int lt_list_neighbours(rl_call *call);

int lt_prepare(rl_call *call);
int lt_pack(rl_call *call);
int lt_launch(rl_call *call);
void lt_release(rl_call *call);

/* For an rl_kernel, beside its `list` and `list_named`. */
#define LT_FUNCTIONS                                                                                         \
    .list_neighbours = lt_list_neighbours, .prepare = lt_prepare, .pack = lt_pack, .launch = lt_launch,      \
    .release = lt_release, .versions = cublas_versions

#endif
