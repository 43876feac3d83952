#include "check/diagnose/rounding_fit.h"

#include "check/diagnose/epilogue_model.h"
#include "util/memory.h"

static const rl_type narrow_types[] = {RL_F16, RL_BF16};

static const char *spoken(rl_type type) {
    return type == RL_F16 ? "fp16" : type == RL_TF32 ? "TF32" : format_name(type);
}

/* Ties away from zero, as the instruction that converts to TF32 has them. */
static double round_away(rl_type type, double value) {
    return truncate_to(type, value + copysign(ulp_of(type, value) / 2, value));
}

static double through_fp16(rl_type type, double value) {
    return round_to(type, round_to(RL_F16, value));
}

static double through_bf16(rl_type type, double value) {
    return round_to(type, round_to(RL_BF16, value));
}

static double through_fp32(rl_type type, double value) {
    return round_to(type, round_to(RL_F32, value));
}

/* A specimen's value is a float, and so always fits. What tells is that the result needed more bits, and lost
 * them. */
static bool blame_integers_through_fp32(const evidence *from, cause *found) {
    FOR_EACH_SPECIMEN(one, &from->wrong)
    if (one->got != through_fp32(from->out, one->right.value) || one->got == one->right.value)
        return false;
    return blame(found, CAUSE_PLAIN, "the result is right to 24 bits only, as when it passes through fp32");
}

static void try_last_roundings(const evidence *from, cause *found) {
    static const struct {
        rounding *how;
        const char *words;
    } roundings[] = {
        {truncate_to, "the output is truncated, not rounded to nearest"},
        {round_away, "the output's ties are rounded away from zero, not to even"},
        {through_fp16, "the output passes through fp16 on its way to its own type"},
        {through_bf16, "the output passes through bf16 on its way to its own type"},
    };
    for (size_t i = 0; i < COUNT_OF(roundings); i++) {
        epilogue_model model = right_epilogue(from);
        model.last_rounding = roundings[i].how;
        if (model_fits(from, model, 1))
            blame_too(found, CAUSE_FINAL_ROUNDING, "%s", roundings[i].words);
    }
}

static bool fits_rounding_early(const evidence *from, epilogue_model model) {
    for (model.early = 1; model.early <= ALL_EARLY; model.early++)
        if (model_fits(from, model, 2))
            return true;
    return false;
}

static void try_narrow_factors(const evidence *from, rl_type type, cause *found) {
    enum { ALPHA = 1, BETA = 2 };
    static const char *const names[] = {NULL, "alpha is", "beta is", "alpha and beta are"};
    epilogue_model right = right_epilogue(from);
    double alpha = round_to(type, right.alpha), beta = round_to(type, right.beta);
    unsigned inexact = (alpha != right.alpha ? ALPHA : 0) | (beta != right.beta ? BETA : 0),
             fitting = ALPHA | BETA;
    bool fits = false;
    for (unsigned which = ALPHA; which <= (ALPHA | BETA); which++) {
        epilogue_model model = right;
        model.alpha = which & ALPHA ? alpha : right.alpha;
        model.beta = which & BETA ? beta : right.beta;
        if (!(which & ~inexact) && model_fits(from, model, 1)) {
            fitting &= which;
            fits = true;
        }
    }
    if (fits)
        blame_too(found, CAUSE_FINAL_ROUNDING, "%s held in %s, and must stay fp32",
                  fitting ? names[fitting] : "alpha or beta is", spoken(type));
    right.alpha = alpha, right.beta = beta, right.early_type = type;
    if (inexact && found->kind == CAUSE_NONE && fits_rounding_early(from, right))
        blame(found, CAUSE_FINAL_ROUNDING,
              "the epilogue is computed in %s: %s rounded to it, and so are its steps", spoken(type),
              names[inexact]);
}

static void try_early_roundings(const evidence *from, cause *found) {
    epilogue_model model = right_epilogue(from);
    if (from->out != RL_F32 && fits_rounding_early(from, model))
        blame_too(found, CAUSE_PLAIN,
                  "it rounds early: the sum is right, but is rounded to the output's type before the "
                  "epilogue ends (a candidate may declare RL_ROUNDS_EARLY)");
    for (size_t i = 0; i < COUNT_OF(narrow_types) && found->kind == CAUSE_NONE; i++) {
        model.early_type = narrow_types[i];
        if (model.early_type != from->out && fits_rounding_early(from, model))
            blame(found, CAUSE_PLAIN, "the sum or C is rounded to %s before the epilogue ends",
                  spoken(model.early_type));
    }
}

/* A sum with some of its parts in a narrow type. */
typedef struct {
    rl_type type;
    rounding *of_a, *of_b, *of_products; /* NULL for none */
    int64_t step;                        /* if set, the sum is rounded after so many products */
    bool rounds_partials;                /* or rather each step's own sum is */
} narrow_sum;

static double narrowed(rounding *how, rl_type type, double value) {
    return how ? how(type, value) : value;
}

static bool narrow_sum_explains(const evidence *from, const specimen *one, const void *mistake) {
    const narrow_sum *how = mistake;
    double sum = 0, part = 0;
    for (int64_t k = 0; k < from->length; k++) {
        part +=
            narrowed(how->of_products, how->type,
                     narrowed(how->of_a, how->type, one->a[k]) * narrowed(how->of_b, how->type, one->b[k]));
        if (how->step && ((k + 1) % how->step == 0 || k + 1 == from->length)) {
            sum = how->rounds_partials ? sum + round_to(how->type, part) : round_to(how->type, sum + part);
            part = 0;
        }
    }
    epilogue_model model = right_epilogue(from);
    return model_gives(from, one, &model, sum + part);
}

static bool sum_fits(const evidence *from, narrow_sum how) {
    return evidence_supports(from, narrow_sum_explains, &how, 4);
}

static bool try_narrow_inputs(const evidence *from, rl_type type, cause *found) {
    static rounding *const roundings[] = {round_to, round_away, truncate_to};
    for (size_t i = 0; i < COUNT_OF(roundings) && precision_of(type) < precision_of(from->mul); i++) {
        rounding *how = roundings[i];
        bool both = sum_fits(from, (narrow_sum){type, how, how, NULL, 0, false});
        if (both || sum_fits(from, (narrow_sum){type, how, NULL, NULL, 0, false}) ||
            sum_fits(from, (narrow_sum){type, NULL, how, NULL, 0, false}))
            return blame(found, CAUSE_PLAIN, "%s inputs: %s %d of %s %d bits",
                         type == RL_TF32 ? "fp16 or TF32" : spoken(type),
                         both ? "the operands keep" : "one operand keeps", precision_of(type),
                         both ? "their" : "its", precision_of(from->mul));
    }
    return false;
}

static bool try_narrow_sums(const evidence *from, rl_type type, cause *found) {
    if (precision_of(type) >= precision_of(from->by.acc))
        return false;
    for (int64_t step = 1; step <= 128 && step < from->length; step *= 2)
        if (sum_fits(from, (narrow_sum){.type = type, .step = step}) ||
            (step == 1 && sum_fits(from, (narrow_sum){.type = type, .of_products = round_to, .step = step})))
            return blame(found, CAUSE_PLAIN, "%s accumulator: the sum is rounded to %d bits as it grows",
                         spoken(type), precision_of(type));
    if (sum_fits(from, (narrow_sum){.type = type, .of_products = round_to}))
        return blame(found, CAUSE_PLAIN, "%s products: each is rounded to %d bits before it is added",
                     spoken(type), precision_of(type));
    for (int64_t step = 2; step <= 1024 && step < from->length; step *= 2)
        if (sum_fits(from, (narrow_sum){.type = type, .step = step, .rounds_partials = true}))
            return blame(found, CAUSE_PLAIN,
                         "%s partial sums: the sum of each %d terms is rounded to %d bits", spoken(type),
                         (int)step, precision_of(type));
    return false;
}

void blame_narrow_factors(const evidence *from, cause *found) {
    for (size_t i = 0; i < COUNT_OF(narrow_types); i++)
        try_narrow_factors(from, narrow_types[i], found);
}

bool blame_rounding(const evidence *from, cause *found) {
    if (is_integer_type(from->out))
        return blame_integers_through_fp32(from, found);
    try_last_roundings(from, found);
    if (found->kind == CAUSE_NONE)
        try_early_roundings(from, found);
    blame_narrow_factors(from, found);
    return found->kind != CAUSE_NONE || try_narrow_inputs(from, RL_TF32, found) ||
           try_narrow_inputs(from, RL_BF16, found) || try_narrow_sums(from, RL_F16, found) ||
           try_narrow_sums(from, RL_BF16, found);
}

static double flush(rl_type type, double value) {
    return fabs(value) < smallest_normal_of(type) ? 0 : value;
}

static double round_and_flush(rl_type type, double value) {
    return flush(type, round_to(type, value));
}

/* Scales are 1 where the stored values are subnormal. */
static double as_flushed(const evidence *from, const tensor_access *operand, double value) {
    const input_set *inputs = &from->done->against->inputs;
    rl_type stored = inputs->types[operand->tensor];
    if (is_integer_type(stored) ||
        (operand->scale.tensor && !inputs->tensors[operand->tensor].has_subnormals))
        return value;
    return flush(is_fp8(stored) ? stored : from->mul, value);
}

/* The kernel is right on ordinary inputs, so zeros do count here. */
bool blame_flushed_inputs(const evidence *from, cause *found) {
    epilogue_model model = right_epilogue(from), flushing = model;
    const product *of = judged_product(from);
    flushing.last_rounding = round_and_flush;
    FOR_EACH_SPECIMEN(one, &from->wrong) {
        specimen flushed = *one;
        double sum = 0;
        for (int64_t k = 0; k < from->length; k++)
            sum += as_flushed(from, &of->a, one->a[k]) * as_flushed(from, &of->b, one->b[k]);
        flushed.c = (float)flush(from->out, one->c);
        if (!model_gives(from, &flushed, &model, sum) && !model_gives(from, &flushed, &flushing, sum) &&
            !model_gives(from, one, &model, sum))
            return false;
    }
    return from->wrong.count > 0 &&
           blame(found, CAUSE_FLUSHING,
                 "subnormal inputs are flushed to zero (a candidate may declare RL_FLUSHES_SUBNORMALS)");
}
