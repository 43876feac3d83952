/* The calls into which a sequence's core falls: one, one for each batch item, or one for each run of groups.
 */
#ifndef RIDGELINE_BASELINES_LT_CALLS_H
#define RIDGELINE_BASELINES_LT_CALLS_H

#include "baselines/sequence.h"

/* cuBLASLt has one set of scales for a whole batch, and no groups. */
static inline bool lt_needs_many_calls(const product *core) {
    return core->groups > 0 || (core->scale != RL_SCALE_NONE && core->d.batch > 1);
}

/* The call to tune for. */
product lt_typical_call(const rl_problem *problem, const sequence *steps);

/* Whether the sequence could be planned with `groups_aligned`, at these offsets. */
bool lt_groups_are_aligned(const sequence *steps, const int32_t *offsets);

typedef struct {
    product *calls;
    int64_t count;
    row_window *windows; /* one for each call, if the sequence cuts scales */
    row_source *sources; /* one for each row, if it maps rows */
} lt_division;

/* False if the host's memory runs out. Release it either way. */
bool lt_divide(const sequence *steps, const int32_t *offsets, lt_division *into);
void lt_division_release(lt_division *self);

#endif
