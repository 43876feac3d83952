#include "check/reference/exact_inputs.h"

/* Integers for one product, and what is known of its sums. */
typedef struct {
    distribution a, b, c;
    double rms;
    double most_magnitudes; /* sum |a b| is all but certain to stay below this */
    double unit;            /* every product is a multiple of it */
    double capacity;        /* whole numbers up to this are exact in the sum */
} integer_plan;

static distribution integers(double limit, double density, double scale) {
    return (distribution){.kind = DRAW_INTEGER,
                          .scale = scale,
                          .limit = (int)limit,
                          .density = (float)fmin(density, 1),
                          .precision = RL_F32};
}

static const double wide_rms = 8192;

/* Sums near that RMS, which at wide_rms are exact in fp32, and far from it in fp16. 128 products of fp8 stay
 * below 2^14. Codes take all their values, which are up to 15 from their zero point. */
static integer_plan wide_integers(rl_type b_type, double length, double rms, double unit) {
    bool codes = b_type == RL_I4;
    double most = is_fp8(b_type)             ? 8
                  : b_type == RL_I8 || codes ? 127
                                             : INFINITY,
           each = 3 * rms / sqrt(length);
    double limit = fmax(1, fmin(most, floor(codes ? each / 12 : sqrt(each)))), b_limit = codes ? 15 : limit;
    double mean = (limit + 1) * (b_limit + 1) / 4, terms = fmin(length, 0.9 * 0x1p24 * unit / mean);
    return (integer_plan){
        .a = integers(limit, terms / length, 1),
        .b = integers(b_limit, 1, 1),
        .c = integers(127, 1, 1),
        .rms = sqrt(terms * (limit + 1) * (2 * limit + 1) * (b_limit + 1) * (2 * b_limit + 1)) / 6,
        .most_magnitudes = terms * mean + 6 * sqrt(terms) * limit * b_limit,
        .unit = unit,
        .capacity = 0x1p24,
    };
}

/* About `most_terms` products of +-1, so that fp16 holds every sum. */
static integer_plan narrow_integers(double length, double most_terms, double c_limit) {
    double terms = fmin(length, most_terms);
    return (integer_plan){
        .a = integers(1, terms / length, 1),
        .b = integers(1, 1, 1),
        .c = integers(c_limit, 1, 1),
        .rms = sqrt(terms),
        .most_magnitudes = fmin(length, terms + 8 * sqrt(terms)),
        .unit = 1,
        .capacity = 2048,
    };
}

static double least_factor(const input_set *inputs, const tensor_access *operand) {
    return fmax(least_value(inputs, operand), 0x1p-14);
}

/* By a power of two, as far as the operands' normal numbers go, and those of fp16. */
static void shrink_operands(integer_plan *plan, const input_set *inputs, int index, double excess) {
    const product *of = &inputs->computes.products[index];
    double b_scale = shrinking(excess, least_factor(inputs, &of->b) / plan->b.scale);
    double a_scale = index ? 1 : shrinking(excess * b_scale, least_factor(inputs, &of->a) / plan->a.scale);
    plan->a.scale *= a_scale;
    plan->b.scale *= b_scale;
    plan->rms *= a_scale * b_scale;
    plan->most_magnitudes *= a_scale * b_scale;
    plan->unit *= a_scale * b_scale;
}

static integer_plan unshrunk_integers(const input_set *inputs, double length, double rms) {
    const rl_problem *problem = &inputs->problem;
    const product *of = &inputs->computes.products[0];
    bool feeds_another = inputs->computes.count > 1;
    double unit = (of->a.scale.tensor ? 0.5 : 1) * (of->b.scale.tensor ? 0.5 : 1);
    if (accumulates_in_fp16(problem->acc))
        return feeds_another ? narrow_integers(length, 64, 3) : narrow_integers(length, 1024, 127);
    if (problem->acc == RL_FAST) {
        integer_plan plan = narrow_integers(length, 3072, 127);
        plan.unit = unit;
        plan.capacity = power_of_two(precision_of(RL_FAST));
        return plan;
    }
    /* An intermediate that may be rounded to `mul` has to fit it. */
    return feeds_another && problem->mul != problem->type
               ? narrow_integers(length, 1024, 127)
               : wide_integers(inputs->types[of->b.tensor], length, rms, unit);
}

/* A gate's product and an 8-bit result need small sums: by scaling the integers where that can be done. */
static integer_plan first_integers(const input_set *inputs, double length) {
    const product *of = &inputs->computes.products[0];
    double most_rms = is_gated(of) ? 8 : is_fp8(inputs->problem.out) ? 64 : INFINITY;
    integer_plan plan = unshrunk_integers(
        inputs, length,
        fmin(wide_rms, most_rms / (least_factor(inputs, &of->a) * least_factor(inputs, &of->b))));
    shrink_operands(&plan, inputs, 0, plan.rms / most_rms);
    return plan;
}

/* B is a sparse +-2^-s, which keeps the result as large as the intermediate. */
static integer_plan second_integers(rl_type acc, double length, double a_rms, double a_unit) {
    double terms = fmin(length, accumulates_in_fp16(acc) ? 64 : 512);
    double scale = a_rms < 1024 ? 1 : exp2(-ceil(log2(terms) / 2));
    return (integer_plan){
        .b = integers(1, terms / length, scale),
        .c = integers(127, 1, 1),
        .most_magnitudes = a_rms * scale * (terms + 8 * sqrt(terms)),
        .unit = a_unit * scale,
        .capacity = accumulates_in_fp16(acc) ? 2048 : 0x1p24,
    };
}

/* The largest power of two that divides the value. */
static double lowest_bit(float value) {
    if (value == 0)
        return INFINITY;
    double bit = ulp_of(RL_F32, value);
    while (fmod(value, 2 * bit) == 0)
        bit *= 2;
    return bit;
}

/* The sums of the exact pass and the probes lie between 2^-9 and 2^16. */
bool alpha_keeps_integers_in_range(float alpha, rl_type result) {
    if (is_integer_type(result) || is_fp8(result))
        return alpha == 1;
    return alpha >= fmax(0x1p-10, 0x1p9 * smallest_normal_of(result)) &&
           alpha <= (largest_of(result) < 0x1p20 ? 1 : 16);
}

static bool keeps_range(rl_epilogue epilogue, rl_type result) {
    float alpha = fabsf(epilogue.alpha);
    return (alpha == 0 || alpha_keeps_integers_in_range(alpha, result)) && fabsf(epilogue.beta) <= 16;
}

bool exact_inputs(const rl_problem *problem, uint64_t seed, input_set *inputs) {
    *inputs = empty_inputs(problem, seed);
    bool exact = true;
    double a_rms = 0, a_unit = 1;
    for (int i = 0; i < inputs->computes.count; i++) {
        const product *of = &inputs->computes.products[i];
        bool last = i + 1 == inputs->computes.count;
        double length = fmax(1, longest_sum(inputs, i));
        integer_plan plan =
            i ? second_integers(problem->acc, length, a_rms, a_unit) : first_integers(inputs, length);
        bool in_range = keeps_range(of->epilogue, last ? problem->out : problem->type);
        if (!in_range) { /* for a kernel that has to keep a large alpha or beta */
            shrink_operands(&plan, inputs, i, fabsf(of->epilogue.alpha));
            plan.c.scale *= shrinking(fabsf(of->epilogue.beta) / 16, 0x1p-14);
        }
        set_distributions(inputs, i, plan.a, plan.b, plan.c);

        double alpha = fabsf(of->epilogue.alpha),
               addend = fabsf(of->epilogue.beta) * plan.c.limit * plan.c.scale;
        double unit = fmin(
            fmin(plan.unit * lowest_bit(of->epilogue.alpha), plan.c.scale * lowest_bit(of->epilogue.beta)),
            16);
        rule *by = &inputs->rules[i];
        double result_limit = power_of_two(precision_of(by->acc)) * unit;
        by->exact = true;
        by->sum_limit = (float)(plan.capacity * plan.unit);
        by->result_limit = (float)result_limit;
        exact = exact && !is_smooth(of->epilogue.act) && in_range &&
                plan.most_magnitudes < plan.capacity * plan.unit &&
                alpha * plan.most_magnitudes + addend < result_limit;
        a_rms = alpha * plan.rms + 0.6 * addend;
        a_unit = is_smooth(of->epilogue.act) ? 0 : unit;
    }
    return exact;
}

static bool commutes_with_rounding(float alpha) {
    return alpha == 0 || lowest_bit(alpha) == fabsf(alpha);
}

rl_problem with_exact_epilogues(const rl_problem *problem, bool rounds_early) {
    const operation *op = operation_of(problem);
    int count = op->reference(problem).count;
    rl_problem changed = *problem;
    for (int i = 0; i < count; i++) {
        rl_epilogue *epilogue = op->epilogue(&changed, i);
        if (is_smooth(epilogue->act))
            epilogue->act = RL_ACT_RELU;
        if (rounds_early && !commutes_with_rounding(epilogue->alpha))
            epilogue->alpha = 1;
    }
    input_set unused;
    if (exact_inputs(&changed, 0, &unused))
        return changed;
    for (int i = 0; i < count; i++) {
        rl_epilogue *epilogue = op->epilogue(&changed, i);
        epilogue->alpha = epilogue->alpha == 0 ? 0 : 1;
        epilogue->beta = epilogue->beta == 0 || is_integer_type(problem->out) ? epilogue->beta : -2;
    }
    return changed;
}

static float early_roundoff(const rl_problem *problem, const formula *computes, int index) {
    const product *of = &computes->products[index];
    rl_epilogue epilogue = of->epilogue;
    rl_type result = index + 1 == computes->count ? problem->out : problem->type;
    bool has_steps = epilogue.beta != 0 || is_smooth(epilogue.act) || is_gated(of) || of->b.scale.tensor ||
                     !commutes_with_rounding(epilogue.alpha);
    return has_steps && format_of(result).bits < 32 ? (float)power_of_two(-precision_of(result)) : 0;
}

bool early_rounding_matters(const rl_problem *problem) {
    formula computes = operation_of(problem)->reference(problem);
    return early_roundoff(problem, &computes, 0) + early_roundoff(problem, &computes, computes.count - 1) > 0;
}

void allow_early_rounding(input_set *inputs) {
    for (int i = 0; i < inputs->computes.count; i++) {
        inputs->rules[i].early_roundoff = early_roundoff(&inputs->problem, &inputs->computes, i);
        if (inputs->rules[i].exact)
            inputs->tensors[inputs->computes.products[i].c.tensor].scale = 0;
    }
}
