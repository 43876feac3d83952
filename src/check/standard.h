/* What the kernels of one problem are held to. */
#ifndef RIDGELINE_CHECK_STANDARD_H
#define RIDGELINE_CHECK_STANDARD_H

#include "check/options.h"
#include "check/reference/exact_inputs.h"
#include "check/reference/extreme_inputs.h"
#include "check/reference/reference.h"

/* EXACT_AS_GIVEN is for a kernel that declines the epilogue that would keep the results exact. */
enum {
    RANDOM,
    EXACT,
    EXACT_AS_GIVEN,
    FRESH,
    UNEVEN_GROUPS,
    ONE_GROUP,
    FIRST_EXTREME,
    REFERENCES = FIRST_EXTREME + EXTREMES
};

/* Each reference is computed at its first use. */
typedef struct {
    reference_space *space;
    const check_options *options;
    bool own_data, allows_early_rounding;
    reference references[REFERENCES];
    bool has_extreme[EXTREMES];
} standard;

void standard_prepare(standard *by, reference_space *space, const rl_problem *problem,
                      const check_options *options, bool allows_early_rounding);
void standard_release(standard *by);

#endif
