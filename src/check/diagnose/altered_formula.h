/* Tests whether a formula with a mistake in it gives the kernel's values. */
#ifndef RIDGELINE_CHECK_DIAGNOSE_ALTERED_FORMULA_H
#define RIDGELINE_CHECK_DIAGNOSE_ALTERED_FORMULA_H

#include "check/diagnose/evidence.h"
#include "check/diagnose/memory_map.h"

typedef struct {
    const evidence *from;
    memory_map maps[MOST_TENSORS];
} formula_test;

formula_test formula_test_begin(const evidence *from);
void formula_test_end(formula_test *self);

/* Turns the formula into what the kernel computes for that output. */
typedef void alteration(const formula_test *test, const void *mistake, position at, input_set *altered);

/* For alterations. */
int64_t b_item_of(const formula_test *self, position at);
void move_to_item(const formula_test *self, const product *of, tensor_access *access, int64_t from,
                  int64_t to);
void move_scales_to_item(const formula_test *self, const product *of, tensor_access *access, int64_t from,
                         int64_t to);

/* For a mistake in the inputs, one of `tried`: it must give the wrong values, NaN too. */
bool misreading_fits(const formula_test *self, alteration *alter, const void *mistake, double tried);

/* Whether it also gives the other values, right or wrong, nearby and throughout the result. */
bool misreading_fits_others(const formula_test *self, alteration *alter, const void *mistake);

/* For a mistake in the result's addresses: the right values must lie where it puts them. */
bool misplacing_fits(const formula_test *self, alteration *alter, const void *mistake, double tried);

#endif
