/* Streams beside the call's own, which is the first. A count below 2 asks for nothing. */
#ifndef RIDGELINE_BASELINES_LT_STREAMS_H
#define RIDGELINE_BASELINES_LT_STREAMS_H

#include <ridgeline/kernel.h>

/* They are made once, and all candidates share them. */
int streams_open(rl_call *call, int count);
void *stream_at(const rl_call *call, int index);

/* The others wait for the first, and then the first for the others. */
int streams_fork(rl_call *call, int count);
int streams_join(rl_call *call, int count);

#endif
