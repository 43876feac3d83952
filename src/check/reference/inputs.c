#include "check/reference/inputs.h"

#include "check/reference/flips.h"

static rule rule_of(const rl_problem *problem, rl_type b_type) {
    enum { TERMS_BETWEEN_PROMOTIONS = 128 };
    return (rule){.acc = accumulates_in_fp16(problem->acc) ? RL_F16 : RL_F32,
                  .narrow_terms = problem->acc == RL_FAST ? INFINITY
                                  : is_fp8(problem->type) ? TERMS_BETWEEN_PROMOTIONS
                                                          : 0,
                  .weight_roundoff = b_type == RL_I4 ? unit_roundoff(problem->type) : 0,
                  .never_rounds = is_integer_type(problem->out)};
}

input_set empty_inputs(const rl_problem *problem, uint64_t seed) {
    input_set inputs = {
        .problem = *problem, .computes = operation_of(problem)->reference(problem), .seed = seed};
    tensor_table table = operation_of(problem)->tensors(problem);
    for (int i = 0; i < table.count; i++) {
        inputs.types[i] = table.rows[i].type;
        if (table.rows[i].role == RL_TENSOR_OFFSETS)
            inputs.tensors[i].kind = DRAW_OFFSETS;
    }
    for (int i = 0; i < MOST_PRODUCTS; i++)
        inputs.rules[i] = rule_of(problem, inputs.types[TENSOR_B]);
    return inputs;
}

static distribution of_kind(draw_kind kind, double scale) {
    return (distribution){.kind = kind, .scale = scale, .precision = RL_F32};
}

static void set_codes(input_set *inputs, const tensor_access *access, distribution values) {
    distribution codes = {.kind = DRAW_CODE,
                          .scale = 1,
                          .limit = (int)largest_of(RL_I4),
                          .precision = RL_F32},
                 zeros = codes;
    codes.has_zeros = values.has_zeros;
    if (values.kind == DRAW_CONSTANT) {
        codes = of_kind(DRAW_CONSTANT, RL_DEFAULT_ZERO_POINT + values.scale);
        zeros = of_kind(DRAW_CONSTANT, RL_DEFAULT_ZERO_POINT);
    }
    if (values.kind != DRAW_RANGE_ENDS)
        inputs->tensors[access->tensor] = codes;
    if (access->scale.zero_tensor)
        inputs->tensors[access->scale.zero_tensor] = zeros;
}

/* Scales differ from block to block, so that a wrong index shows. Powers of two keep integers exact. */
static void set_operand(input_set *inputs, const tensor_access *access, distribution values) {
    rl_type type = inputs->types[access->tensor];
    distribution *stored = &inputs->tensors[access->tensor], *scales = &inputs->tensors[access->scale.tensor];
    *stored = values;
    if (!access->scale.tensor)
        return;
    if (values.kind == DRAW_CONSTANT || values.has_subnormals) {
        *scales = of_kind(DRAW_CONSTANT, 1);
    } else if (values.kind == DRAW_INTEGER) {
        stored->scale = 1;
        *scales = of_kind(DRAW_HALF_OR_ONE, values.scale);
    } else {
        stored->scale = values.kind == DRAW_RANGE_ENDS ? 1
                        : type == RL_I4                ? RL_DEFAULT_ZERO_POINT
                                                       : largest_of(type);
        *scales = of_kind(DRAW_NEAR_ONE, values.scale / stored->scale);
    }
    if (type == RL_I4)
        set_codes(inputs, access, values);
}

/* The A of a second product is no input, and C is none while beta is 0. */
void set_distributions(input_set *inputs, int index, distribution a, distribution b, distribution c) {
    const product *of = &inputs->computes.products[index];
    if (index == 0)
        set_operand(inputs, &of->a, a);
    set_operand(inputs, &of->b, b);
    if (of->epilogue.beta != 0)
        inputs->tensors[of->c.tensor] = c;
}

double least_value(const input_set *inputs, const tensor_access *operand) {
    /* Room for a scale that is a fraction of the value. */
    if (operand->scale.tensor)
        return fmax(32 * smallest_normal_of(inputs->types[operand->scale.tensor]), 0x1p-40);
    return fmax(smallest_normal_of(inputs->types[operand->tensor]), smallest_normal_of(inputs->problem.mul));
}

double longest_sum(const input_set *inputs, int index) {
    const product *of = &inputs->computes.products[index];
    bool is_cut = of->ragged.groups && of->ragged.axis == AXIS_SUM && inputs->groups == GROUPS_OF_CASE;
    return (double)(is_cut ? summarise_groups(&inputs->problem.grouped).largest
                           : product_extent(of, AXIS_SUM));
}

double shrinking(double excess, double least) {
    return fmax(exp2(-ceil(log2(fmax(excess, 1)))), least);
}

static distribution uniform(double scale, rl_type precision) {
    return (distribution){.kind = DRAW_UNIFORM, .scale = scale, .precision = precision};
}

/* The RMS that a product's result should not pass. A gate's curve is only seen near 0. */
static double room_for(const input_set *inputs, int index, bool whole_numbers) {
    rl_type result = index + 1 == inputs->computes.count ? inputs->problem.out : inputs->problem.type;
    double room = fmin(largest_of(result) / 16, is_integer_type(result) ? 0x1p20 : 0x1p120);
    if (!is_gated(&inputs->computes.products[index]))
        return room;
    return whole_numbers ? sqrt(room) / 2 : 2;
}

/* Under a huge alpha or beta the inputs shrink, so that no honest kernel overflows on the way. Integers
 * without scales start at their full range, and shrink alike. */
input_set random_inputs(const rl_problem *problem, uint64_t seed, grouping groups) {
    input_set inputs = empty_inputs(problem, seed);
    inputs.groups = groups;
    const product *first = &inputs.computes.products[0];
    bool whole_numbers = is_integer_type(problem->type) && !first->a.scale.tensor;
    double full = whole_numbers ? largest_of(problem->type) : 1, a_rms = full / sqrt(3);
    double least = whole_numbers           ? 0x1p-6
                   : first->a.scale.tensor ? 0x1p-40
                                           : sqrt(smallest_normal_of(problem->mul));
    double least_b = first->b.scale.tensor ? least_value(&inputs, &first->b) : least;
    for (int i = 0; i < inputs.computes.count; i++) {
        const product *of = &inputs.computes.products[i];
        double room = room_for(&inputs, i, whole_numbers);
        double rms = fabsf(of->epilogue.alpha) * a_rms * full * sqrt(longest_sum(&inputs, i) / 3);
        double b_scale = shrinking(whole_numbers ? sqrt(rms / room) : rms / room, least_b),
               a_scale = i ? 1 : shrinking(rms * b_scale / room, least);
        rms *= a_scale * b_scale;
        /* Within the normal numbers of fp16. */
        double c_scale = rms == 0 ? 1 : fmin(fmax(rms * sqrt(3), 0x1p-8), 0x1p14);
        c_scale *= shrinking(fabsf(of->epilogue.beta) * c_scale / (4 * room), 0x1p-8 / c_scale);
        set_distributions(&inputs, i, uniform(a_scale * full, problem->mul),
                          uniform(b_scale * full, problem->mul), uniform(c_scale, RL_F32));
        a_rms = hypot(rms, of->epilogue.beta * c_scale / sqrt(3));
    }
    return inputs;
}

input_set constant_inputs(const rl_problem *problem, double value) {
    input_set inputs = empty_inputs(problem, 0);
    distribution constant = {.kind = DRAW_CONSTANT, .scale = value, .precision = RL_F32};
    for (int i = 0; i < inputs.computes.count; i++)
        set_distributions(&inputs, i, constant, constant, constant);
    return inputs;
}

static generate_job generation_of(stored_tensor tensor, distribution values, uint64_t seed) {
    rl_type type = tensor.stored.type;
    bool stays_normal = values.kind == DRAW_UNIFORM && !values.has_subnormals && !is_integer_type(type);
    return (generate_job){tensor, values, seed,
                          stays_normal ? fmax(smallest_normal_of(type), smallest_normal_of(values.precision))
                                       : 0,
                          !is_integer_type(type) && precision_of(values.precision) < precision_of(type)};
}

/* Integers have no NaN, so they lie among the values that are furthest from 0. */
static int byte_around(rl_type type, bool poisoned) {
    enum { LOWEST_I8 = 0x80, I4_ZEROS = RL_DEFAULT_ZERO_POINT * 0x11 };
    if (!poisoned)
        return type == RL_I4 ? I4_ZEROS : 0;
    return type == RL_I8 ? LOWEST_I8 : POISON_BYTE;
}

void inputs_load(engine *on, const input_set *inputs, const workload *work) {
    for (int index = 0; index < work->count; index++) {
        const placed_tensor *placed = &work->tensors[index];
        if (placed == work->result)
            continue;
        on->device->fill(placed->block.start,
                         byte_around(placed->shape.type, !(inputs->unpoisoned >> index & 1)),
                         placed->block.bytes);
        stored_tensor tensor = stored_tensor_of(placed);
        if (inputs->given[index]) {
            transfer_job job = {TRANSFER_FROM_DENSE, tensor, 0, (float *)inputs->given[index]};
            engine_each(on, JOB_transfer, &job, stored_elements(&tensor), NO_TALLY);
        } else if (inputs->tensors[index].kind == DRAW_OFFSETS) {
            workload_set_offsets(work, &inputs->problem, inputs->groups, inputs->seed);
        } else if (inputs->tensors[index].kind != DRAW_NOTHING) {
            generate_job job =
                generation_of(tensor, inputs->tensors[index], random_at(inputs->seed, (uint64_t)index));
            engine_each(on, JOB_generate, &job, stored_elements(&tensor), NO_TALLY);
        }
    }
    if (inputs->signs)
        flips_apply(on, &inputs->computes, work, inputs->signs);
}
