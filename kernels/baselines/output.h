/* Divides an epilogue between a vendor's call and the fewest passes around it. */
#ifndef RIDGELINE_BASELINES_OUTPUT_H
#define RIDGELINE_BASELINES_OUTPUT_H

#include "passes.h"

/* What the vendor's call can do. */
typedef struct {
    bool writes_out_type; /* otherwise it writes its sums as they are */
    bool scales;          /* applies alpha, and adds beta times what its target holds */
    bool reads_c;         /* takes a matrix C apart from its target */
    bool adds_vector;     /* takes this epilogue's vector C */
    bool activates;
    bool sums_integers; /* otherwise its sums are fp32 */
} abilities;

typedef struct {
    rl_epilogue inner; /* the call's share */
    finishing last;    /* the pass after it, from what the call writes: D, or scratch if `staged` */
    bool c_in_target;  /* the call finds C where it writes */
    bool fills_target; /* a pass before the call puts it there; if not, the harness must */
    bool staged;
} output_plan;

/* `padded` is NULL, or the shape of a target that must lie in scratch, with rows `ld_step` apart. */
output_plan output_divide(const matrix *d, const matrix *c, const rl_epilogue *epilogue, abilities can,
                          const matrix *padded, int64_t ld_step, arena *memory);

/* RL_IN_PLACE or 0. */
unsigned output_flags(const output_plan *plan);
bool output_has_last_pass(const output_plan *plan);

static inline int output_before(rl_call *call, const output_plan *plan) {
    return plan->fills_target ? pass_copy(call, &plan->last.from, &plan->last.c) : 0;
}

static inline int output_after(rl_call *call, const output_plan *plan) {
    return output_has_last_pass(plan) ? pass_finish(call, &plan->last) : 0;
}

#endif
