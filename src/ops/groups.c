#include "ops/groups.h"

#include <stdlib.h>

#include "ops/size_list.h"
#include "util/memory.h"
#include "util/random.h"

/* The first group whose running weight is above `ticket`. */
static int64_t holder_of(const uint64_t *running, int64_t groups, uint64_t ticket) {
    int64_t low = 0, high = groups - 1;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (running[middle] > ticket)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Each row picks a group by its weight, as a token picks an expert. Very many rows go in lots. */
static void deal(int64_t total, uint64_t *weights, int64_t groups, uint64_t state, int32_t *sizes) {
    enum { MOST_LOTS = 262139 }; /* a prime, so that lots are no round numbers */
    for (int64_t group = 1; group < groups; group++)
        weights[group] += weights[group - 1];
    int64_t lots = total < MOST_LOTS ? total : MOST_LOTS;
    for (int64_t lot = 0; lot < lots; lot++)
        sizes[holder_of(weights, groups, random_below(&state, weights[groups - 1]))] +=
            (int32_t)((lot + 1) * total / lots - lot * total / lots);
}

/* A skewed spread follows Zipf's law: the group of rank r has a weight of 1 / r. */
static void draw_spread(const rl_grouped *grouped, int32_t *sizes) {
    size_t groups = (size_t)grouped->groups, *ranks = allocate_zeroed(groups, sizeof *ranks);
    uint64_t *weights = allocate_zeroed(groups, sizeof *weights);
    uint64_t state = random_at(groups, (uint64_t)ragged_total(grouped));
    random_permutation(&state, ranks, groups);
    for (size_t group = 0; group < groups; group++)
        weights[group] = grouped->spread == RL_SPREAD_SKEWED ? UINT32_MAX / (ranks[group] + 1) : 1;
    deal(ragged_total(grouped), weights, grouped->groups, state, sizes);
    free(weights);
    free(ranks);
}

/* Of three or more groups, the first and the last are empty. */
static void draw_uneven(const rl_grouped *grouped, uint64_t state, int32_t *sizes) {
    int64_t groups = grouped->groups, left = ragged_total(grouped), ends = groups > 2;
    uint64_t *weights = allocate_zeroed((size_t)groups, sizeof *weights);
    for (int64_t group = ends; group < groups - ends; group++) {
        uint64_t roll = groups > 2 ? random_below(&state, 4) : 3;
        sizes[group] = roll == 1 && left > 0;
        left -= sizes[group];
        weights[group] = roll < 2 ? 0 : 1 + random_below(&state, 100);
    }
    weights[groups / 2] += 100;
    deal(left, weights, groups, state, sizes);
    free(weights);
}

static void set_own_sizes(const rl_grouped *grouped, int32_t *sizes) {
    int64_t groups = grouped->groups, total = ragged_total(grouped);
    if (grouped->size_list)
        memcpy(sizes, size_list_of(grouped->size_list)->sizes, (size_t)groups * sizeof *sizes);
    else if (grouped->spread != RL_SPREAD_EVEN)
        draw_spread(grouped, sizes);
    else
        for (int64_t group = 0; group < groups; group++)
            sizes[group] = (int32_t)(total / groups + (group < total % groups));
}

int32_t *group_offsets(const rl_grouped *grouped, grouping how, uint64_t seed) {
    int32_t *offsets = allocate_zeroed((size_t)grouped->groups + 1, sizeof *offsets), *sizes = offsets + 1;
    if (how == GROUPS_OF_CASE)
        set_own_sizes(grouped, sizes);
    else if (how == GROUPS_UNEVEN)
        draw_uneven(grouped, seed, sizes);
    else
        sizes[how == GROUPS_IN_LAST ? grouped->groups - 1 : 0] = (int32_t)ragged_total(grouped);
    for (int64_t group = 0; group < grouped->groups; group++)
        offsets[group + 1] += offsets[group];
    return offsets;
}

group_summary summarise_groups(const rl_grouped *grouped) {
    int32_t *offsets = group_offsets(grouped, GROUPS_OF_CASE, 0);
    group_summary found = {0};
    for (int64_t group = 0; group < grouped->groups; group++) {
        int64_t size = offsets[group + 1] - offsets[group];
        found.occupied += size > 0;
        found.largest = size > found.largest ? size : found.largest;
    }
    free(offsets);
    return found;
}
