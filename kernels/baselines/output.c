#include "output.h"

static const rl_epilogue unchanged = {.alpha = 1};

/* A sum that is yet to be scaled may not fit the output's type. */
static bool keeps_sums(const rl_epilogue *epilogue, abilities can) {
    return !can.writes_out_type || (!can.scales && (epilogue->alpha != 1 || epilogue->beta != 0));
}

output_plan output_divide(const matrix *d, const matrix *c, const rl_epilogue *epilogue, abilities can,
                          const matrix *padded, int64_t ld_step, arena *memory) {
    output_plan plan = {.inner = unchanged, .last = {.to = *d, .from = *d, .c = *c, .epilogue = *epilogue}};
    const rl_type sums = can.sums_integers ? RL_I32 : RL_F32;
    const bool widens = d->type != sums && keeps_sums(epilogue, can);
    plan.staged = widens || padded;
    if (plan.staged) {
        matrix shape = padded ? *padded : *d;
        shape.type = widens ? sums : d->type;
        plan.last.from = arena_matrix(memory, &shape, padded ? ld_step : 1);
    }
    if (widens || !can.scales)
        return plan;

    plan.inner = *epilogue;
    plan.last.epilogue = unchanged;
    if (!can.activates) {
        plan.inner.act = RL_ACT_NONE;
        plan.last.epilogue.act = epilogue->act;
    }
    const bool is_vector = epilogue->bias == RL_BIAS_VECTOR;
    const bool reads_directly = !plan.staged && (is_vector ? can.adds_vector : can.reads_c);
    if (epilogue->beta != 0 && !reads_directly) {
        plan.inner.bias = RL_BIAS_MATRIX;
        plan.c_in_target = true;
        plan.fills_target = is_vector || plan.staged;
    }
    return plan;
}

unsigned output_flags(const output_plan *plan) {
    return plan->c_in_target && !plan->fills_target ? RL_IN_PLACE : 0;
}

bool output_has_last_pass(const output_plan *plan) {
    const rl_epilogue *rest = &plan->last.epilogue;
    return plan->staged || plan->last.scaled || rest->alpha != 1 || rest->beta != 0 ||
           rest->act != RL_ACT_NONE;
}
