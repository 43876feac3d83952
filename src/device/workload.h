/* The tensors of a problem in device memory, each inside a block with guard bands. */
#ifndef RIDGELINE_DEVICE_WORKLOAD_H
#define RIDGELINE_DEVICE_WORKLOAD_H

#include "device/device.h"
#include "ops/groups.h"
#include "ops/operation.h"

/* Memory with a guard band on each side. */
typedef struct {
    char *start;  /* of the first guard band */
    size_t bytes; /* guard bands included */
    char *payload;
    size_t payload_bytes;
} guarded_block;

/* The block starts out poisoned. */
bool guarded_block_allocate(const device *on, size_t payload_bytes, guarded_block *block, failure *why);
void guarded_block_release(const device *on, guarded_block *block);

/* Every byte of `block` that is no element (guards, row padding, gaps between items) must stay poison. */
typedef struct {
    tensor_shape shape;
    guarded_block block;
    rl_named_tensor described; /* to the plug-ins */
} placed_tensor;

/* A matrix C lies in its block exactly as the result does in its own. It points into itself, so it stays
 * where it was created. */
typedef struct {
    const device *device;
    int count;
    placed_tensor tensors[MOST_TENSORS];
    const rl_named_tensor *described[MOST_TENSORS];
    const placed_tensor *result, *addend; /* of the last product */
} workload;

/* Fails, with EXIT_ENVIRONMENT, only when memory is short. The seed scatters pointer-array batches. */
bool workload_create(const device *on, const rl_problem *problem, uint64_t seed, workload *work,
                     failure *why);
void workload_destroy(workload *work);

/* Does nothing where there are no groups. A new workload has the case's own, so a launch never meets poison
 * there. */
void workload_set_offsets(const workload *work, const rl_problem *problem, grouping how, uint64_t seed);

#endif
