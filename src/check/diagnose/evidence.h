/* A sample of outputs with all that they are made of, and the test of whether a mistake explains them. */
#ifndef RIDGELINE_CHECK_DIAGNOSE_EVIDENCE_H
#define RIDGELINE_CHECK_DIAGNOSE_EVIDENCE_H

#include "check/diagnose/cause.h"
#include "check/trial.h"

/* In host memory. */
typedef struct {
    position at;
    row_terms terms;
    float *a, *b; /* one allocation; `a` is 0 outside the terms */
    float c, got;
    sums whole;
    expectation linear, right; /* before and after the activation */
    double tolerance;          /* the bound and the output's rounding */
} specimen;

enum { MOST_SPECIMENS = 32 };

typedef struct {
    specimen items[MOST_SPECIMENS];
    int count;
} specimen_list;

#define FOR_EACH_SPECIMEN(each, list)                                                                        \
    for (const specimen *(each) = (list)->items; (each) < (list)->items + (list)->count; (each)++)

typedef struct {
    const trial *done;
    specimen_list wrong, not_finite;
    specimen_list neighbours; /* drawn blindly from the part of the result that has errors */
    double bits;              /* of the chance that an unrelated mistake gives the wrong values */
    int64_t length;
    const char *sum_name; /* "k", "n0" */
    rl_epilogue epilogue;
    rule by;
    rl_type out, mul;
    int32_t *offsets; /* on the host; NULL without groups */
} evidence;

/* Both need the trial's inputs and result still in memory. Free the evidence even if they fail. The first
 * takes no specimens. */
bool evidence_start(const trial *done, evidence *into, failure *why);
bool evidence_collect(const trial *done, const survey *where, evidence *into, failure *why);
void evidence_free(evidence *self);

/* Moves over as many wrong outputs and neighbours as there is room for. */
void evidence_absorb(evidence *self, evidence *more);

static inline const product *judged_product(const evidence *from) {
    return last_product(&from->done->against->inputs);
}

/* The exact pass draws its scales from a few powers of two, so a wrong one can pass for any such factor. */
static inline bool has_few_scales(const evidence *from) {
    return from->by.exact && judged_product(from)->b.scale.tensor;
}

/* That part of an output's whole row of A, then of its column of B, for the caller to free. NULL if memory is
 * short. */
float *gather_part(const evidence *from, position at, gate_half half, factor_part part);

sums sums_over(const specimen *of, int64_t begin, int64_t end);

/* What matching this wrong value is worth. Zeros are worth nothing, since many mistakes give them. */
double specimen_bits(const specimen *one);

/* Whether so many bits settle a search among `tried` mistakes. */
bool bits_convince(double bits, double tried);

typedef bool explanation(const evidence *from, const specimen *one, const void *mistake);

/* The mistake, one of `tried`, must give every wrong value. Small errors look alike, so for them it must give
 * the neighbours' values too. */
bool evidence_supports(const evidence *from, explanation *explains, const void *mistake, double tried);

/* What the result holds now at that place of `of`; NaN if the device fails. */
float output_now(engine *on, const placed_product *of, position at);

#endif
