/* The algorithms that differ a little from one of cuBLASLt's, for tuning to climb through. */
#ifndef RIDGELINE_BASELINES_LT_NEIGHBOURS_H
#define RIDGELINE_BASELINES_LT_NEIGHBOURS_H

#include "matmul.h"

typedef struct {
    const lt_matmul *matmul;
    lt_settings centre;
    size_t most_workspace;
    int sm_count; /* that the call can count on */
} lt_surroundings;

/* The most promising first. Returns how many it found; cuBLASLt has accepted each. */
int lt_neighbours(const lt_surroundings *around, int most, lt_algorithm *found);

#endif
