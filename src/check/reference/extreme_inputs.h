/* Inputs at the ends of their formats' range, or full of zeros, each kind apart so that a failure has one
 * cause. */
#ifndef RIDGELINE_CHECK_REFERENCE_EXTREME_INPUTS_H
#define RIDGELINE_CHECK_REFERENCE_EXTREME_INPUTS_H

#include "check/reference/inputs.h"

/* Zeros come first, since subnormal inputs hold some too. */
typedef enum {
    MANY_ZEROS,
    SUBNORMAL_A,
    SUBNORMAL_B,
    SUBNORMAL_RESULTS,
    LARGE_RESULTS,
    RANGE_ENDS,
    EXTREMES
} extreme;

/* False if the problem's types or epilogue leave no room for it. */
bool extreme_inputs(const rl_problem *problem, extreme kind, bool rounds_early, uint64_t seed,
                    input_set *inputs);

#endif
