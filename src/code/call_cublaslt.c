#include "code/call_cublaslt.h"

#include "baselines/lt/calls.h"
#include "baselines/lt/choice.h"
#include "code/blas_arguments.h"
#include "code/operands.h"

extern const char cublaslt_calls_c_in[], cublaslt_matmul_c_in[];

static void describe_call(variables *all, const char *function, const product *core, const lt_choice *choice,
                          tensor_names names) {
    static const char *const settings[LT_SETTING_COUNT] = {[LT_ID] = "ID",
                                                           [LT_TILE] = "TILE",
                                                           [LT_STAGES] = "STAGES",
                                                           [LT_CLUSTER] = "CLUSTER",
                                                           [LT_INNER_SHAPE] = "INNER_SHAPE",
                                                           [LT_SWIZZLE] = "SWIZZLE",
                                                           [LT_OPTION] = "OPTION",
                                                           [LT_SPLIT] = "SPLIT",
                                                           [LT_REDUCTION] = "REDUCTION"};
    static const char *const epilogues[][2] = {[RL_ACT_NONE] = {"DEFAULT", "BIAS"},
                                               [RL_ACT_RELU] = {"RELU", "RELU_BIAS"},
                                               [RL_ACT_GELU] = {"GELU", "GELU_BIAS"}};
    const bool adds_vector = product_adds_vector(core);
    const bool has_blocks = core->scale == RL_SCALE_BLOCK, has_rows = core->scale == RL_SCALE_ROW;
    blas_set_arguments(all, core, names);
    for (int i = 0; i < LT_SETTING_COUNT; i++)
        variable_set(all, settings[i], "%d", choice->settings.of[i]);
    variable_set(all, "FUNCTION", "%s", function);
    variable_set(all, "EPILOGUE", "%s", epilogues[core->epilogue.act][adds_vector]);
    variable_set(all, "VECTOR", "%s", adds_vector ? names.c : "");
    variable_set(all, "A_SCALE_MODE", "%s", has_blocks ? "VEC128" : has_rows ? "OUTER_VEC" : "");
    variable_set(all, "B_SCALE_MODE", has_blocks ? "BLK128x128" : "OUTER_VEC");
    variable_set(all, "SCALAR_MEMBER",
                 core->acc == RL_F16   ? "half"
                 : core->acc == RL_I32 ? "whole"
                                       : "single");
    variable_flag(all, "SCALED", core->scale != RL_SCALE_NONE);
    variable_flag(all, "FAST", core->acc == RL_FAST);
    variable_flag(all, "HEURISTIC", choice->asks_heuristic);
    variable_flag(all, "MANY", choice->streams > 0);
    variable_render(all, "DESCRIPTIONS", cublaslt_matmul_c_in);
}

/* Of many calls with scales, the program makes a typical one. */
static product printed_product(variables *all, const rl_problem *problem, const sequence *steps) {
    blas_note_passes(all, steps);
    if (steps->core.scale == RL_SCALE_NONE || !lt_needs_many_calls(&steps->core))
        return steps->core;
    product one = lt_typical_call(problem, steps);
    one.a_scale.columns = one.scale == RL_SCALE_TENSOR ? 1 : one.m;
    one.a_scale.ld = one.a_scale.columns;
    variable_append(all, "LEFT_OUT", "; the calls for the other %s",
                    steps->core.groups > 0 ? "groups" : "batch items");
    return one;
}

static void describe_streams(variables *all, const product *core, const lt_choice *choice) {
    const bool has_runs = core->groups > 0;
    variable_set(all, "STREAMS", "%d", has_runs ? choice->streams : 1);
    variable_set(all, "STREAM", has_runs ? "streams[call->stream]" : "stream");
    variable_set(all, "WORKSPACE", "%zu << 20", lt_most_workspace(choice->streams) >> 20);
    variable_set(all, "MOST_CALLS", has_runs ? "GROUPS" : "2");
    variable_set(all, "LOAD", core->ragged == RL_RAGGED_M ? "((size + 127) / 128)" : "(size + 128)");
}

static bool plan(const winner *of, lt_choices *chosen, sequence steps[MOST_PRODUCTS]) {
    product wholes[MOST_PRODUCTS];
    arena memory = {0};
    if (!lt_read_name(of->config, chosen) ||
        products_of(&(rl_call){.problem = of->problem}, &memory, wholes) != chosen->count)
        return false;
    for (int i = 0; i < chosen->count; i++) {
        lt_choice *part = &chosen->parts[i];
        if (!route_serves(part->way, &wholes[i]))
            return false;
        part->way.groups_aligned = true; /* a typical call writes D itself */
        steps[i] = sequence_plan(&wholes[i], part->way, &memory);
        if (lt_needs_many_calls(&steps[i].core) != (part->streams > 0))
            return false;
    }
    return true;
}

bool call_cublaslt(variables *all, const winner *of, failure *why) {
    lt_choices chosen;
    sequence steps[MOST_PRODUCTS];
    if (!plan(of, &chosen, steps))
        return refuse(why, EXIT_USAGE, "'%.64s' is no algorithm of cuBLASLt for that case", of->config);
    const int last = chosen.count - 1;
    product cores[MOST_PRODUCTS];
    bool in_place[MOST_PRODUCTS];
    for (int i = 0; i <= last; i++) {
        cores[i] = printed_product(all, of->problem, &steps[i]);
        in_place[i] = steps[i].output.c_in_target;
    }
    if (last > 0) {
        operands_of_b2b(all, cores, in_place);
        variable_flag(all, "B2B", true);
        describe_call(all, "describe_first", &cores[0], &chosen.parts[0],
                      (tensor_names){"A", "B0", in_place[0] ? "D0" : "C0", "D0"});
    } else {
        if (cores[0].groups > 0)
            operands_add_offsets(all, &of->problem->grouped);
        operands_of_product(all, &cores[0], in_place[0]);
    }
    describe_call(all, "describe", &cores[last], &chosen.parts[last],
                  (tensor_names){last > 0 ? "D0" : "A", "B", in_place[last] ? "D" : "C", "D"});
    describe_streams(all, &cores[last], &chosen.parts[last]);
    variable_set(all, "HEADER", "<cublasLt.h>");
    variable_set(all, "LIBRARIES", "-lcublasLt");
    variable_render(all, "CALL", cublaslt_calls_c_in);
    return true;
}
