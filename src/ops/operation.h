/* What the harness knows about an operation. Each is one file in this folder. */
#ifndef RIDGELINE_OPS_OPERATION_H
#define RIDGELINE_OPS_OPERATION_H

#include <ridgeline/kernel.h>

#include "ops/drawing.h"
#include "ops/formula.h"
#include "ops/key.h"
#include "util/failure.h"

/* The equivalent GEMM. */
typedef struct {
    int64_t m, n, k, batch;
} gemm_extent;

typedef struct {
    const char *name;
    const key_row *keys; /* in canonical order; ends with a zeroed row */
    /* Checks the keys against each other and fills in what follows from them. */
    bool (*complete)(rl_problem *problem, failure *why);
    tensor_table (*tensors)(const rl_problem *problem);
    gemm_extent (*extent)(const rl_problem *problem);
    double (*flops)(const rl_problem *problem);       /* useful ones only */
    double (*least_flops)(const rl_problem *problem); /* those that no kernel can skip; NULL if all */
    double (*least_bytes)(const rl_problem *problem); /* what any kernel must read and write */
    rl_split *(*split)(rl_problem *problem);          /* NULL if the operation has no split keys */

    /* What validation needs. */
    formula (*reference)(const rl_problem *problem);
    rl_epilogue *(*epilogue)(rl_problem *problem, int product_index);
    /* Turns the reference into the mistake numbered `index` and names it; NULL past the last. */
    const char *(*mistake)(int index, formula *altered);

    /* Sets the keys of a random case. */
    void (*draw)(case_drawing *draw);
} operation;

enum { OPERATION_COUNT = RL_OP_GROUPED + 1 };
extern const operation *const operations[OPERATION_COUNT]; /* by rl_op */

const operation *operation_of(const rl_problem *problem);

/* The operation's `complete`, and the checks that all share: no size derived later can overflow. */
bool operation_complete(rl_problem *problem, failure *why);

#endif
