#include "check/diagnose/epilogue_model.h"

static double identity(double x) {
    return x;
}

static double relu(double x) {
    return activate(RL_ACT_RELU, x);
}

static double gelu(double x) {
    return activate(RL_ACT_GELU, x);
}

static double silu(double x) {
    return activate(RL_ACT_SILU, x);
}

activation *activation_of(rl_act act) {
    switch (act) {
    case RL_ACT_NONE:
        return identity;
    case RL_ACT_RELU:
        return relu;
    case RL_ACT_GELU:
        return gelu;
    case RL_ACT_SILU:
        return silu;
    }
    return NULL;
}

epilogue_model right_epilogue(const evidence *from) {
    return (epilogue_model){.alpha = from->epilogue.alpha,
                            .beta = from->epilogue.beta,
                            .act = activation_of(from->epilogue.act),
                            .early_type = from->out,
                            .last_rounding = round_to};
}

static double passing(const epilogue_model *model, unsigned step, double value) {
    return model->early & step ? round_to(model->early_type, value) : value;
}

static double evaluate(const epilogue_model *model, double sum, double c) {
    double scaled = passing(model, EARLY_SCALED_SUM, model->alpha * passing(model, EARLY_SUM, sum));
    double addend = passing(model, EARLY_ADDEND, model->beta * c) + model->constant;
    switch (model->order) {
    case ACTIVATES_LAST:
        return model->act(passing(model, EARLY_LINEAR, scaled + addend));
    case ACTIVATES_BEFORE_ADDEND:
        return model->act(scaled) + addend;
    case ACTIVATES_FIRST:
        return model->alpha * model->act(sum) + addend;
    case SCALES_LAST:
        return model->alpha * model->act(sum + addend);
    case ACTIVATES_BEFORE_AND_AFTER_ADDEND:
        return model->act(model->act(scaled) + addend);
    case ACTIVATES_TWICE:
        return model->act(model->act(scaled + addend));
    }
    return NAN;
}

/* The kernel's sum may be anywhere within the bound, and the roundings that follow are monotonic. */
bool model_gives(const evidence *from, const specimen *one, const epilogue_model *model, double sum) {
    double doubt = from->epilogue.alpha == 0 ? 0 : one->linear.bound / fabsf(from->epilogue.alpha);
    double size = fabs(model->alpha * sum) + fabs(model->beta * one->c);
    bool stays_exact =
        one->linear.bound == 0 && model->alpha == from->epilogue.alpha && model->beta == from->epilogue.beta;
    double room =
        model->tolerances * one->tolerance + (stays_exact ? 0 : 2 * unit_roundoff(from->by.acc) * size) +
        activation_bound(from->epilogue.act, from->by.acc, model->alpha * sum + model->beta * one->c, 0);
    /* A specimen holds an integer result as a float. */
    if (is_integer_type(from->out) && fabsf(one->got) > 0x1p24f)
        room += ulp_of(RL_F32, one->got);
    double low = INFINITY, high = -INFINITY;
    for (int side = -1; side <= 1; side++) {
        double value = evaluate(model, sum + side * doubt, one->c);
        low = fmin(low, value - room);
        high = fmax(high, value + room);
    }
    return one->got >= model->last_rounding(from->out, low) &&
           one->got <= model->last_rounding(from->out, high);
}

static bool explains(const evidence *from, const specimen *one, const void *model) {
    return model_gives(from, one, model, one->whole.sum);
}

bool model_fits(const evidence *from, epilogue_model model, double tried) {
    return evidence_supports(from, explains, &model, tried);
}
