#include "code/call_cublas.h"

#include "baselines/name_text.h"
#include "code/blas_arguments.h"
#include "code/operands.h"
#include "util/memory.h"
#include "util/text.h"

extern const char cublas_call_c_in[];

static void add_matrix(variables *all, const char *role, const char *pointer, bool hgemm, bool is_strided) {
    char name[32];
    variable_append(all, "ARGUMENTS", ", %s", pointer);
    variable_append(all, "PARAMETERS", ", const void *, int%s", is_strided ? ", long long" : "");
    const char *const members[] = {hgemm ? NULL : "TYPE", "LD", is_strided ? "STRIDE" : NULL};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        TEXT_SET(name, "%s_%s", role, members[i] ? members[i] : "");
        if (members[i])
            variable_append(all, "ARGUMENTS", ", %s", variable_text(all, name));
    }
}

/* From alpha on. */
static void set_argument_list(variables *all, const product *core, bool hgemm) {
    const bool is_batch = core->d.scattered || core->d.batch > 1, is_strided = is_batch && !core->d.scattered;
    variable_set(all, "ARGUMENTS", "&alpha");
    variable_set(all, "PARAMETERS", "const void *");
    add_matrix(all, "B", "b", hgemm, is_strided);
    add_matrix(all, "A", "a", hgemm, is_strided);
    variable_append(all, "ARGUMENTS", ",\n                     &beta");
    variable_append(all, "PARAMETERS", ", const void *");
    add_matrix(all, "D", "d", hgemm, is_strided);
    if (is_batch) {
        variable_append(all, "ARGUMENTS", ", %s", variable_text(all, "BATCH"));
        variable_append(all, "PARAMETERS", ", int");
    }
    if (!hgemm)
        variable_append(all, "ARGUMENTS", ", %s, CUBLAS_GEMM_DEFAULT", variable_text(all, "COMPUTE_TYPE"));
}

bool call_cublas(variables *all, const winner *of, failure *why) {
    const rl_problem *problem = of->problem;
    const char *function = of->config;
    if (problem->op != RL_OP_GEMM && problem->op != RL_OP_GROUPED)
        return refuse(why, EXIT_USAGE, "cublas does not compute that operation");
    const product whole = product_of_gemm(&(rl_call){.problem = problem});
    route way = {.classic = true};
    way.converts = skip_word(&function, "convert-");
    way.folds = skip_word(&function, "folded-");
    const bool serves = route_serves(way, &whole) && !product_has_8_bits(&whole) && whole.b.type != RL_I4;
    way.widens = whole.groups > 0;
    const sequence steps = serves ? sequence_plan(&whole, way, &(arena){0}) : (sequence){0};
    const product *core = &steps.core;
    const bool hgemm = core->acc == RL_F16 && strcmp(function, product_blas_function(core, true)) == 0;
    if (!serves || strcmp(function, product_blas_function(core, hgemm)) != 0)
        return refuse(why, EXIT_USAGE, "'%.64s' is no call of cuBLAS for that case", of->config);

    if (core->groups > 0)
        operands_add_offsets(all, &problem->grouped);
    operands_of_product(all, core, true);
    blas_set_arguments(all, core, (tensor_names){"A", "B", "D", "D"});
    blas_note_passes(all, &steps);
    set_argument_list(all, core, hgemm);
    variable_flag(all, "HGEMM", hgemm);
    variable_set(all, "FUNCTION", "%s", function);
    variable_set(all, "SCALAR_C_TYPE", core->acc == RL_F16 ? "uint16_t" : "float");
    variable_set(all, "MATH",
                 core->acc == RL_F16 ? "CUBLAS_DEFAULT_MATH"
                                     : "CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION");
    variable_set(all, "HEADER", "<cublas_v2.h>");
    variable_set(all, "LIBRARIES", "-lcublas");
    variable_render(all, "CALL", cublas_call_c_in);
    return true;
}
