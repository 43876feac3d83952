/* Where a tensor's elements lie in its block, guard bands included. Addresses count elements from the block's
 * start. */
#ifndef RIDGELINE_CHECK_DIAGNOSE_MEMORY_MAP_H
#define RIDGELINE_CHECK_DIAGNOSE_MEMORY_MAP_H

#include "check/reference/engine.h"

typedef struct {
    const placed_tensor *tensor;
    int64_t size;   /* of the block */
    int64_t *items; /* the address of each stored item */
    int64_t item_count;
    bool has_groups; /* as its items */
} memory_map;

memory_map memory_map_of(const workload *work, int tensor);
void memory_map_free(memory_map *self);

/* Where a product's item starts: a batch item, or a group. */
int64_t memory_map_item(const memory_map *self, const product *of, const tensor_access *access, int64_t item);

typedef struct {
    bool inside; /* else in a guard band, in row padding or between items */
    int64_t item, index[RL_MOST_AXES];
} coordinates;

coordinates memory_map_locate(const memory_map *self, int64_t address);

enum { ELEMENT_NAME_SIZE = 96 };

/* "A[3, 17] of batch item 2" */
void memory_map_name(const memory_map *self, int64_t address, char name[ELEMENT_NAME_SIZE]);

#endif
