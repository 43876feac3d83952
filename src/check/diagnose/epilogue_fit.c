#include "check/diagnose/epilogue_fit.h"

#include "check/diagnose/epilogue_model.h"
#include "util/memory.h"

static void try_factors(const evidence *from, bool applies, double alpha, double beta, const char *mistake,
                        cause *found) {
    epilogue_model model = right_epilogue(from);
    model.alpha = alpha;
    model.beta = beta;
    if (applies && model_fits(from, model, 1))
        blame_too(found, CAUSE_PLAIN, "%s", mistake);
}

static void try_named_factors(const evidence *from, cause *found) {
    double alpha = from->epilogue.alpha, beta = from->epilogue.beta;
    bool scales = alpha != 1, adds = beta != 0;
    try_factors(from, adds, alpha, 0, "beta is ignored: C is not added", found);
    try_factors(from, scales, 1, beta, "alpha is ignored", found);
    try_factors(from, adds && beta != 1, alpha, 1, "beta is ignored: C is added unscaled", found);
    try_factors(from, scales && adds, 1, 0, "alpha and beta are both ignored", found);
    try_factors(from, scales && adds && beta != 1, 1, 1,
                "alpha and beta are both ignored: C is added unscaled", found);
    try_factors(from, scales && alpha != 0, alpha * alpha, beta,
                "alpha is applied twice, as if per split-K slice and again to their sum", found);
    try_factors(from, adds && beta != 1, alpha, beta * beta, "beta is applied twice", found);
    try_factors(from, adds && alpha != beta, beta, alpha, "alpha and beta are swapped", found);
    try_factors(
        from, scales && adds, alpha, alpha * beta,
        "the epilogue's steps are in the wrong order: C is added before alpha is applied, so alpha scales C too",
        found);
}

static void try_orders(const evidence *from, cause *found) {
    bool scales = from->epilogue.alpha != 1, adds = from->epilogue.beta != 0;
    bool commutes = !scales || (from->epilogue.act == RL_ACT_RELU && from->epilogue.alpha > 0);
    const struct {
        step_order order;
        bool applies;
        const char *words;
    } orders[] = {
        {ACTIVATES_BEFORE_ADDEND, adds, "the activation comes before C is added"},
        {ACTIVATES_FIRST, !commutes, "the activation is applied to the bare sum, before alpha and C"},
        {SCALES_LAST, !commutes && adds, "alpha is applied last, after the activation"},
        {ACTIVATES_BEFORE_AND_AFTER_ADDEND, adds,
         "the activation is applied both before and after C is added"},
        {ACTIVATES_TWICE, true, "the activation is applied twice"},
    };
    for (size_t i = 0; i < COUNT_OF(orders) && from->epilogue.act != RL_ACT_NONE; i++) {
        epilogue_model model = right_epilogue(from);
        model.order = orders[i].order;
        if (orders[i].applies && model_fits(from, model, 1))
            blame_too(found, CAUSE_PLAIN, "the epilogue's steps are in the wrong order: %s", orders[i].words);
    }
}

static double sigmoid_gelu(double x) {
    return x / (1 + exp(-1.702 * x));
}

static double relu6(double x) {
    return fmin(fmax(x, 0), 6);
}

static void try_activations(const evidence *from, cause *found) {
    const struct {
        activation *act;
        const char *words;
    } others[] = {
        {activation_of(RL_ACT_NONE), "the activation is ignored"},
        {activation_of(RL_ACT_RELU), "the activation is ReLU, which the case does not ask for"},
        {activation_of(RL_ACT_GELU), "the activation is GELU, which the case does not ask for"},
        {sigmoid_gelu, "the activation is GELU's coarse sigmoid form, x sigmoid(1.702 x)"},
        {activation_of(RL_ACT_SILU), "the activation is SiLU, which the case does not ask for"},
        {fabs, "the activation is the absolute value"},
        {relu6, "the activation is ReLU6: it stops at 6"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        epilogue_model model = right_epilogue(from);
        if (model.act == others[i].act)
            continue;
        model.act = others[i].act;
        /* Two activations can differ only where the errors are, so the right outputs have a say. */
        evidence doubtful = *from;
        doubtful.bits = fmin(from->bits, 11);
        if (model_fits(i == 0 ? from : &doubtful, model, 1)) {
            blame_too(found, CAUSE_PLAIN, "%s", others[i].words);
            return;
        }
    }
}

bool blame_epilogue_steps(const evidence *from, cause *found) {
    try_named_factors(from, found);
    try_orders(from, found);
    try_activations(from, found);
    return found->kind != CAUSE_NONE;
}

/* ---- Least squares for: error = p sum + q c + r ---- */

enum { OF_SUM, OF_ADDEND, CONSTANT, FACTORS };

/* The value before the activation; NAN where the activation hides it. */
static double before_activation(const evidence *from, const specimen *one) {
    if (from->epilogue.act == RL_ACT_NONE)
        return one->got;
    double low = one->got, high = low + 1;
    for (int i = 0; i < 40; i++)
        *(activate(from->epilogue.act, (low + high) / 2) < one->got ? &low : &high) = (low + high) / 2;
    return one->got > 0 ? low : NAN;
}

/* For one factor, or two. False without some specimens to spare. */
static bool solve(const evidence *from, int first, int second, double errors[FACTORS]) {
    double xx = 0, xy = 0, yy = 0, xe = 0, ye = 0;
    int count = 0;
    FOR_EACH_SPECIMEN(one, &from->wrong) {
        const double values[FACTORS] = {one->whole.sum, one->c, 1};
        double e = (before_activation(from, one) - one->linear.value) / one->tolerance;
        double x = values[first] / one->tolerance, y = values[second] / one->tolerance;
        if (isnan(e))
            continue;
        xx += x * x, xy += x * y, yy += y * y, xe += x * e, ye += y * e;
        count++;
    }
    if (first == second) {
        errors[first] = xe / xx;
    } else {
        errors[first] = (xe * yy - ye * xy) / (xx * yy - xy * xy);
        errors[second] = (ye * xx - xe * xy) / (xx * yy - xy * xy);
    }
    return count >= (first == second ? 4 : 6) && isfinite(errors[first] + errors[second]);
}

/* With the fewest digits that still fit. */
static bool settle(const evidence *from, epilogue_model *model, double *factor) {
    double fitted = *factor;
    for (int digits = 0; digits <= 7; digits++) {
        double unit = pow(10, floor(log10(fabs(fitted))) + 1 - digits);
        *factor = digits ? round(fitted / unit) * unit : 0;
        if (model_fits(from, *model, 1))
            return true;
    }
    return false;
}

static bool name_factors(const evidence *from, const epilogue_model *model, cause *found) {
    double alpha = from->epilogue.alpha, beta = from->epilogue.beta, times = model->beta / beta;
    if (model->constant != 0)
        return blame(found, CAUSE_PLAIN,
                     "a constant is added: %g, as if the accumulator started at %.4g instead of 0",
                     model->constant, model->constant / alpha);
    if (model->alpha != alpha && model->beta != beta)
        return blame(found, CAUSE_PLAIN, "the sum is scaled by %g and C by %g, where alpha is %g and beta %g",
                     model->alpha, model->beta, alpha, beta);
    if (model->alpha == 0)
        return false; /* the sum is missing, and the epilogue is not to blame */
    if (model->alpha != alpha)
        return blame(found, CAUSE_PLAIN, "the sum is scaled by %g, where alpha is %g", model->alpha, alpha);
    if (times > 1.5 && fabs(times - round(times)) < 0.02)
        return blame(found, CAUSE_PLAIN,
                     "beta C is added %.0f times, as when beta is applied per split-K slice or per tile of k",
                     times);
    return blame(found, CAUSE_PLAIN, "C is scaled by %g, where beta is %g", model->beta, beta);
}

/* A factor that varies, such as a scale, can have one value on all the wrong outputs and 1 on the rest. */
static bool holds_nearby(const evidence *from, epilogue_model model) {
    model.tolerances = right_epilogue(from).tolerances;
    FOR_EACH_SPECIMEN(one, &from->neighbours)
    if (!model_gives(from, one, &model, one->whole.sum))
        return false;
    return true;
}

bool blame_epilogue_factors(const evidence *from, cause *found) {
    static const int choices[][2] = {
        {CONSTANT, CONSTANT}, {OF_ADDEND, OF_ADDEND}, {OF_SUM, OF_SUM}, {OF_SUM, OF_ADDEND}};
    /* Beside a huge constant, the sum could be anything. */
    bool shows_sums = false;
    FOR_EACH_SPECIMEN(one, &from->wrong)
    shows_sums |= fabs(one->linear.value) > 16 * one->tolerance;
    /* A fitted factor would also fit small errors that merely lean one way. */
    if (!shows_sums || has_few_scales(from) || from->bits < 3 * from->wrong.count ||
        !bits_convince(from->bits, 0x1p12))
        return false;
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        double errors[FACTORS] = {0};
        if (!solve(from, choices[i][0], choices[i][1], errors))
            continue;
        epilogue_model model = right_epilogue(from);
        double *factors[FACTORS] = {&model.alpha, &model.beta, &model.constant};
        for (int factor = 0; factor < FACTORS; factor++)
            *factors[factor] += errors[factor];
        model.tolerances = 0.5;
        if (settle(from, &model, factors[choices[i][0]]) && settle(from, &model, factors[choices[i][1]]))
            return holds_nearby(from, model) && name_factors(from, &model, found);
    }
    return false;
}
