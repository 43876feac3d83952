/* Where the groups of a grouped GEMM begin. */
#ifndef RIDGELINE_OPS_GROUPS_H
#define RIDGELINE_OPS_GROUPS_H

#include <ridgeline/kernel.h>

typedef enum {
    GROUPS_OF_CASE, /* by its `sizes` or `spread`, and by nothing else */
    GROUPS_UNEVEN,  /* many are empty or have one row, and the others share the rest at random */
    GROUPS_IN_LAST, /* one group has everything */
    GROUPS_IN_FIRST,
} grouping;

static inline int64_t ragged_total(const rl_grouped *grouped) {
    return grouped->ragged == RL_RAGGED_M ? grouped->gemm.m : grouped->gemm.k;
}

/* groups + 1 values, which the caller frees. The seed matters to GROUPS_UNEVEN alone. */
int32_t *group_offsets(const rl_grouped *grouped, grouping how, uint64_t seed);

typedef struct {
    int64_t occupied, largest;
} group_summary;

/* Of the case's own groups. */
group_summary summarise_groups(const rl_grouped *grouped);

#endif
