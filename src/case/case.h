/* One case: its text and its rl_problem. Problems are zeroed before they are filled, padding included. */
#ifndef RIDGELINE_CASE_CASE_H
#define RIDGELINE_CASE_CASE_H

#include <ridgeline/kernel.h>

#include "record/record.h"
#include "util/failure.h"

enum { CASE_PARAMS_SIZE = CASE_KEY_SIZE + 512 };

/* Parses a single case: no lists, ranges or CSV. */
bool case_parse(const char *text, rl_problem *problem, failure *why);

/* The canonical form: keys in a fixed order, those at their default left out. */
void case_key(const rl_problem *problem, char key[CASE_KEY_SIZE]);

bool case_equal(const rl_problem *a, const rl_problem *b);

/* Every key with its value, defaults included: "m=8 n=8 k=8 type=f16 ...". */
void case_params(const rl_problem *problem, char params[CASE_PARAMS_SIZE]);

/* Sets one key as if the canonical form had been edited, so that dependent defaults (lda, out) follow.
 * On failure the problem is unchanged. */
bool case_set(rl_problem *problem, const char *key, const char *value, failure *why);

#endif
