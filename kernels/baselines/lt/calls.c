#include "calls.h"

#include <stdlib.h>

#include "baselines/group_runs.h"

product lt_typical_call(const rl_problem *problem, const sequence *steps) {
    const product *core = &steps->core;
    if (core->groups == 0)
        return lt_needs_many_calls(core) ? product_item(core, 0) : *core;
    group_run run = typical_run(&problem->grouped, core->scale == RL_SCALE_NONE);
    run.size = round_up(run.size, steps->row_step);
    return product_of_run(core, run);
}

bool lt_groups_are_aligned(const sequence *steps, const int32_t *offsets) {
    for (int64_t group = 1; group <= steps->core.groups; group++)
        if (offsets[group] % steps->row_step != 0)
            return false;
    return true;
}

/* A call that must take more rows than its group has borrows them from the neighbours. It writes its own
 * stretch of the scratch, so that they come to no harm. */
static group_run widened(const sequence *steps, group_run run, int64_t staged_row) {
    run.size = round_up(run.size, steps->row_step);
    if (run.first + run.size > steps->core.m)
        run.first = steps->core.m - run.size;
    run.first_in_d = steps->maps_rows ? staged_row : run.first;
    return run;
}

static void divide_groups(const sequence *steps, const group_run *runs, lt_division *into) {
    const product *core = &steps->core;
    int64_t staged_row = 0;
    for (int64_t i = 0; i < into->count; i++) {
        const group_run own = runs[i], taken = steps->cuts_scales ? widened(steps, own, staged_row) : own;
        into->calls[i] = product_of_run(core, taken);
        for (int64_t row = 0; steps->maps_rows && row < own.count * own.size; row++)
            into->sources[own.first + row] =
                (row_source){(int32_t)(taken.first_in_d + own.first - taken.first + row),
                             (int32_t)(own.group + row / own.size)};
        if (!steps->cuts_scales)
            continue;
        into->windows[i] = (row_window){(int32_t)taken.first, (int32_t)taken.size, (int32_t)staged_row};
        into->calls[i].a_scale.data = steps->cut_scales + staged_row * core->a_scale.rows;
        staged_row += round_up(taken.size, SCALES_IN_VECTOR);
    }
}

bool lt_divide(const sequence *steps, const int32_t *offsets, lt_division *into) {
    const product *core = &steps->core;
    const size_t most = (size_t)(core->groups > 0            ? core->groups
                                 : lt_needs_many_calls(core) ? core->d.batch
                                                             : 1);
    *into = (lt_division){
        .calls = calloc(most, sizeof *into->calls),
        .count = (int64_t)most,
        .windows = calloc(most, sizeof *into->windows),
        .sources = calloc(steps->maps_rows ? (size_t)steps->whole.m : 1, sizeof *into->sources),
    };
    group_run *runs = calloc(most, sizeof *runs);
    const bool has_memory = into->calls && into->windows && into->sources && runs;
    if (has_memory && core->groups > 0) {
        into->count = find_runs(core, offsets, core->scale == RL_SCALE_NONE, runs);
        divide_groups(steps, runs, into);
    }
    for (int64_t item = 0; has_memory && core->groups == 0 && item < into->count; item++)
        into->calls[item] = lt_needs_many_calls(core) ? product_item(core, item) : *core;
    free(runs);
    return has_memory;
}

void lt_division_release(lt_division *self) {
    free(self->calls);
    free(self->windows);
    free(self->sources);
}
