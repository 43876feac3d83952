/* Inputs on which no honest kernel rounds before its result, and the allowance for those that round early. */
#ifndef RIDGELINE_CHECK_REFERENCE_EXACT_INPUTS_H
#define RIDGELINE_CHECK_REFERENCE_EXACT_INPUTS_H

#include "check/reference/inputs.h"

/* Integers. Returns whether the problem's own alpha, beta and activation keep the results exact. */
bool exact_inputs(const rl_problem *problem, uint64_t seed, input_set *inputs);

/* Whether integer results neither overflow nor sink into the subnormal numbers. */
bool alpha_keeps_integers_in_range(float alpha, rl_type result);

/* The same problem with epilogues that do. One that rounds early also needs alpha to be a power of two. */
rl_problem with_exact_epilogues(const rl_problem *problem, bool rounds_early);

/* Whether rounding between the steps of an epilogue can change any result. */
bool early_rounding_matters(const rl_problem *problem);

/* Widens the random bound by those roundings. Exact inputs get a C of zeros, which makes them harmless. */
void allow_early_rounding(input_set *inputs);

#endif
