/* Queues the passes that bring a sequence's operands to the vendor's call. */
#ifndef RIDGELINE_BASELINES_STAGING_H
#define RIDGELINE_BASELINES_STAGING_H

#include "sequence.h"

/* Copies a table into the plan, and waits for it. */
int upload(rl_call *call, const void *to, const void *from, size_t bytes);

/* Writes the pointers of the batches that the sequence has made. */
int sequence_prepare(rl_call *call, const sequence *steps);

int sequence_pack(rl_call *call, const sequence *steps);

/* All that comes before the call, but for the cutting of scales. */
int sequence_before(rl_call *call, const sequence *steps);

/* Gives a product with k = 0 its result, which needs no call. */
int finish_empty_sum(rl_call *call, const product *core);

#endif
