#include "group_runs.h"

int64_t find_runs(const product *of, const int32_t *offsets, bool joins, group_run *runs) {
    int64_t count = 0;
    for (int64_t group = 0; group < of->groups; group++) {
        const int64_t first = offsets[group], size = offsets[group + 1] - first;
        group_run *last = count > 0 ? &runs[count - 1] : NULL;
        if (joins && last && last->size == size && last->group + last->count == group)
            last->count++;
        else if (size > 0 || of->ragged == RL_RAGGED_K)
            runs[count++] = (group_run){group, 1, first, size, first};
    }
    return count;
}

group_run typical_run(const rl_grouped *grouped, bool joins) {
    const int64_t total = grouped->ragged == RL_RAGGED_M ? grouped->gemm.m : grouped->gemm.k;
    const bool is_even =
        grouped->spread == RL_SPREAD_EVEN && !grouped->size_list && total % grouped->groups == 0;
    if (is_even && total > 0)
        return (group_run){.count = joins ? grouped->groups : 1, .size = total / grouped->groups};
    /* A ragged size that happens to be aligned would promise kernels that most groups cannot use. */
    const int64_t odd = divide_up(total, grouped->groups) | 1;
    return (group_run){.count = 1, .size = odd > total && total > 0 ? total : odd};
}
