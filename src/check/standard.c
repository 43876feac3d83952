#include "check/standard.h"

void standard_prepare(standard *by, reference_space *space, const rl_problem *problem,
                      const check_options *options, bool allows_early_rounding) {
    *by = (standard){.space = space,
                     .options = options,
                     .own_data = options->has_fill || options->inputs[0],
                     .allows_early_rounding = allows_early_rounding};
    reference *references = by->references;
    rl_problem exact = with_exact_epilogues(problem, allows_early_rounding);
    references[RANDOM].inputs =
        by->own_data ? constant_inputs(problem, options->fill)
                     : random_inputs(problem, random_at(options->seed, RANDOM), GROUPS_OF_CASE);
    references[FRESH].inputs = random_inputs(problem, random_at(options->seed, FRESH), GROUPS_OF_CASE);
    references[UNEVEN_GROUPS].inputs =
        random_inputs(problem, random_at(options->seed, UNEVEN_GROUPS), GROUPS_UNEVEN);
    references[ONE_GROUP].inputs =
        random_inputs(problem, random_at(options->seed, ONE_GROUP), GROUPS_IN_LAST);
    exact_inputs(&exact, random_at(options->seed, EXACT), &references[EXACT].inputs);
    exact_inputs(problem, random_at(options->seed, EXACT), &references[EXACT_AS_GIVEN].inputs);

    for (extreme kind = 0; kind < EXTREMES; kind++)
        by->has_extreme[kind] = extreme_inputs(problem, kind, allows_early_rounding,
                                               random_at(options->seed, FIRST_EXTREME + kind),
                                               &references[FIRST_EXTREME + kind].inputs);
    /* The coarse bound of the extreme values has room for the roundings of wider results. */
    for (int i = 0; i < (is_fp8(problem->out) ? REFERENCES : FIRST_EXTREME) && allows_early_rounding; i++)
        allow_early_rounding(&references[i].inputs);
}

void standard_release(standard *by) {
    for (int i = 0; i < REFERENCES; i++)
        buffer_release(&by->space->engine, &by->references[i].kept);
}
