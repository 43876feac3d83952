#include "check/reference/extreme_inputs.h"

/* The faults that these inputs show are the same all over the result, so a corner of a large one is enough.
 */
enum { MOST_PRODUCTS_JUDGED = 1 << 24 };

typedef struct {
    const rl_problem *problem;

    extreme kind;
    bool rounds_early;
    input_set *inputs;
    double rms;            /* of the latest product's result */
    double relative_error; /* that honest kernels have reached by then */
} planner;

static distribution operand_values(const planner *self, const tensor_access *operand, double scale) {
    double most =
        operand->scale.tensor
            ? 0x1p10
            : fmin(largest_of(self->inputs->types[operand->tensor]), largest_of(self->problem->mul)) / 2;
    return (distribution){.kind = DRAW_UNIFORM,
                          .scale = fmin(fmax(scale, 4 * least_value(self->inputs, operand)), most),
                          .precision = self->problem->mul};
}

static distribution subnormal_values(const planner *self, const tensor_access *operand) {
    return (distribution){.kind = DRAW_UNIFORM,
                          .scale = fmax(smallest_normal_of(self->inputs->types[operand->tensor]),
                                        smallest_normal_of(self->problem->mul)),
                          .precision = self->problem->mul,
                          .has_subnormals = true};
}

/* For an operand of 8 bits or fewer. Where the result is an integer most are the lowest, so that it outgrows
 * fp32. */
static distribution range_ends(const planner *self, const tensor_access *operand) {
    rl_type type = self->inputs->types[operand->tensor];
    if (format_of(type).bits > 8)
        return operand_values(self, operand, 1);
    return (distribution){.kind = DRAW_RANGE_ENDS,
                          .scale = operand->scale.tensor ? 0.25 / largest_of(type) : 1,
                          .density = is_integer_type(self->problem->out) ? 0.875f : 0.5f,
                          .precision = type};
}

/* A uniform value's RMS is its scale over the root of 3. */
static double rms_of(distribution values) {
    return values.kind == DRAW_RANGE_ENDS ? values.scale * largest_of(values.precision)
                                          : values.scale / sqrt(3);
}

/* What may be held on the way to the result without overflowing. */
static double most_on_the_way(const planner *self) {
    return fmin(largest_of(self->inputs->rules[0].acc),
                self->rounds_early ? largest_of(self->problem->out) : INFINITY) /
           32;
}

/* Large results overflow fp16, which is where kernels saturate, and where GELU's powers and exponentials
 * fail. */
static double wanted_rms(const planner *self) {
    rl_type out = self->problem->out;
    switch (self->kind) {
    case SUBNORMAL_RESULTS:
        return smallest_normal_of(out) / 2;
    case LARGE_RESULTS:
        return fmin(fmin(0.6 * largest_of(out), 0x1p17), most_on_the_way(self));
    case SUBNORMAL_A:
    case SUBNORMAL_B:
    case MANY_ZEROS:
    case RANGE_ENDS:
    case EXTREMES:
        break;
    }
    return 1;
}

static void plan_product(planner *self, int index, double wanted) {
    rule *by = &self->inputs->rules[index];
    const product *of = &self->inputs->computes.products[index];
    double alpha = fabsf(of->epilogue.alpha), beta = fabsf(of->epilogue.beta);
    double length = longest_sum(self->inputs, index), root = sqrt(length);
    double scales = 3 * fmin(wanted / alpha, most_on_the_way(self)) / root;
    distribution a = {.scale = self->rms * sqrt(3)}, b;
    if (self->kind == RANGE_ENDS) {
        a = range_ends(self, &of->a);
        b = range_ends(self, &of->b);
    } else if (index == 0 && self->kind == SUBNORMAL_B) {
        b = subnormal_values(self, &of->b);
        a = operand_values(self, &of->a, scales / b.scale);
    } else {
        if (index == 0)
            a = self->kind == SUBNORMAL_A ? subnormal_values(self, &of->a)
                                          : operand_values(self, &of->a, sqrt(scales));
        b = operand_values(self, &of->b, scales / a.scale);
    }
    double rms = alpha * rms_of(a) * rms_of(b) * root;
    rl_type result = self->inputs->types[of->c.tensor];
    distribution c = {
        .kind = DRAW_UNIFORM,
        .scale = beta == 0 ? 0 : fmin(rms / beta, is_integer_type(result) ? 0x1p20 : largest_of(result) / 2),
        .precision = RL_F32,
        .has_subnormals = true};
    a.has_zeros = b.has_zeros = c.has_zeros = self->kind == MANY_ZEROS;
    set_distributions(self->inputs, index, a, b, c);

    self->rms = hypot(rms, beta * c.scale / sqrt(3));
    sums far_out = {3, (float)root, 1};
    self->relative_error += 1.0 / 64 + 2 * random_bound(by->acc, far_out, (float)length, 1, 1) +
                            2 * low_precision_bound(by, far_out, (float)length);
    /* Two scales can each be 7/4 of their mean. */
    self->relative_error *= of->b.scale.tensor ? 3 : 1;
    double underflow = 4 * alpha * root * ulp_of(by->acc, 0) + (alpha + 3) * ulp_of(result, 0);
    by->coarse_bound = self->rms * self->relative_error + underflow;
}

static bool applies(const input_set *inputs, extreme kind) {
    const product *of = &inputs->computes.products[0];
    rl_type a = inputs->types[of->a.tensor], b = inputs->types[of->b.tensor], out = inputs->problem.out;
    switch (kind) {
    case SUBNORMAL_A:
        return !is_integer_type(a);
    case SUBNORMAL_B:
        return !is_integer_type(b);
    case SUBNORMAL_RESULTS:
        return !is_integer_type(out) && !is_gated(of);
    case LARGE_RESULTS:
        return !is_integer_type(out);
    case RANGE_ENDS: /* 2^17 products of -128 would overflow an int32_t */
        return format_of(b).bits <= 8 && (a != RL_I8 || product_extent(of, AXIS_SUM) < 1 << 16);
    case MANY_ZEROS:
    case EXTREMES:
        break;
    }
    return true;
}

bool extreme_inputs(const rl_problem *problem, extreme kind, bool rounds_early, uint64_t seed,
                    input_set *inputs) {
    *inputs = empty_inputs(problem, seed);
    inputs->most_products = MOST_PRODUCTS_JUDGED;
    rl_epilogue last = last_product(inputs)->epilogue;
    bool gated = is_gated(last_product(inputs));
    bool may_shrink = gated || last_product(inputs)->b.scale.tensor || fabsf(last.alpha) < 1 ||
                      last.beta != 0 || last.act != RL_ACT_NONE; /* between the sum and the result */
    planner self = {problem, kind, rounds_early && may_shrink, inputs, 0, 0};
    double wanted = gated ? sqrt(wanted_rms(&self)) : wanted_rms(&self);
    if (!applies(inputs, kind))
        return false;
    for (int i = 0; i < inputs->computes.count; i++) {
        const product *of = &inputs->computes.products[i];
        double alpha = fabsf(of->epilogue.alpha);
        if (alpha < 0x1p-20 || alpha > 0x1p20 || product_extent(of, AXIS_SUM) == 0)
            return false;
        plan_product(&self, i, i + 1 == inputs->computes.count ? wanted : sqrt(wanted));
    }
    /* Whole numbers and the ends of a range cannot be scaled, so their results need only fit. */
    double room = largest_of(problem->out) / 16;
    bool is_unscalable = kind == RANGE_ENDS || (kind == MANY_ZEROS && is_integer_type(problem->type));
    return self.rms < (is_unscalable ? gated ? sqrt(room) : room : 4 * wanted) &&
           self.rms > smallest_normal_of(problem->out) / 8;
}
