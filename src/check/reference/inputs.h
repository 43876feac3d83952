/* The inputs of each pass, with the rule that judges its results. */
#ifndef RIDGELINE_CHECK_REFERENCE_INPUTS_H
#define RIDGELINE_CHECK_REFERENCE_INPUTS_H

#include "check/reference/engine.h"

typedef struct {
    rl_problem problem;
    formula computes;
    rule rules[MOST_PRODUCTS];
    rl_type types[MOST_TENSORS];
    distribution tensors[MOST_TENSORS];
    const float *given[MOST_TENSORS]; /* a user's own values, dense, in device memory; they come first */
    uint64_t seed;
    grouping groups;
    uint64_t signs;        /* chooses the lines that are negated; see flips.h */
    unsigned unpoisoned;   /* a bit for each tensor whose guards and padding hold zeros, not poison */
    int64_t most_products; /* if set, only so much of the reference is computed and judged */
} input_set;

/* Sets the rules, and no distribution but the offsets'. */
input_set empty_inputs(const rl_problem *problem, uint64_t seed);

/* `a` and `b` are what the operands stand for. Those with scales are stored at full range, and the scales do
 * the rest. */
void set_distributions(input_set *inputs, int product_index, distribution a, distribution b, distribution c);

/* An operand's values can be made as small as this, without subnormal numbers on the way. */
double least_value(const input_set *inputs, const tensor_access *operand);

/* Of the largest group, where the sum is ragged. */
double longest_sum(const input_set *inputs, int product_index);

/* The power of two that brings `excess` down to 1, but no less than `least`. */
double shrinking(double excess, double least);

input_set random_inputs(const rl_problem *problem, uint64_t seed, grouping groups);
input_set constant_inputs(const rl_problem *problem, double value);

void inputs_load(engine *on, const input_set *inputs, const workload *work);

static inline const product *last_product(const input_set *inputs) {
    return &inputs->computes.products[inputs->computes.count - 1];
}

#endif
