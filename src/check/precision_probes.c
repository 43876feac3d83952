/* One operand is 128 throughout. Each line of the other holds an experiment and otherwise zeros:
 *
 *     a sum        128 at k = 0, 128 * 2^-j at k1, -128 at k2
 *     an operand   128 (1 + 2^-j) at k = 0, -128 at k2
 *
 * Either gives 2^(14 - j) if the kernel keeps j + 1 bits. fp8 has too little range for that, so its small
 * term meets a small factor in the other operand. Its terms lie a promotion apart, since nearer ones keep 14
 * bits anyway. */
#include "check/precision_probes.h"

#include "check/reference/exact_inputs.h"

enum { MOST_BITS = 24, TERMS = 3, MOST_EXPERIMENTS = MOST_PICKS / TERMS };
enum { ACCUMULATOR_SERIES = 4, PARTIAL_SERIES = ACCUMULATOR_SERIES, OPERAND_SERIES, SERIES };
enum { FP8_SMALL_FIRST = 1, FP8_SMALL_BETWEEN = 128, FP8_LEAST_J = 9 };
static const float large = 128, fp8_small_factor = 0.125f;

typedef enum { UNTRIED, SURVIVED, LOST } fate;

/* The same experiment for each j. */
typedef struct {
    int64_t k[TERMS];
    int most_j;      /* 0: the problem has no room for it */
    int64_t witness; /* a line of the constant operand with no padding at any of k */
    fate fates[MOST_BITS];
    bool is_void; /* a result was neither the term, nor what rounding makes of it: another fault is at work */
} series;

typedef struct {
    series *of;
    int j;
    int small_place; /* which of the three terms is the small one */
} experiment;

typedef struct {
    engine *on;
    launcher *subject;
    input_set inputs;
    placed_product product;
    axis_kind axis; /* along which the experiments lie: a sliding window would mix them up */
    const operand *varied, *constant;
    bool in_fp8;
    series all[SERIES];
} prober;

static bool reaches(const prober *self, int64_t line, const int64_t k[TERMS]) {
    place start =
        line_start(&self->product, self->constant, self->axis == AXIS_ROW ? AXIS_COLUMN : AXIS_ROW, line);
    int64_t offset;
    for (int i = 0; i < TERMS; i++)
        if (!resolve(&self->constant->access,
                     add_places(start, moved_by(&self->product, self->constant, AXIS_SUM, k[i])), &offset))
            return false;
    return true;
}

static series plan_series(const prober *self, int64_t k1, int64_t k2, int most_j) {
    enum { TRIES = 64 };
    series planned = {.k = {0, k1, k2}};
    int64_t lines = self->axis == AXIS_ROW ? self->product.columns : self->product.rows;
    for (int i = 0; i < TRIES && k1 < k2 && k2 < self->product.length && !planned.most_j; i++) {
        planned.witness = (int64_t)(random_at(0, (uint64_t)i) % (uint64_t)lines);
        planned.most_j = reaches(self, planned.witness, planned.k) ? most_j : 0;
    }
    return planned;
}

/* The first series needs the least room: its small term comes first, and the large ones cancel after a
 * promotion. */
static void plan_fp8(prober *self) {
    int64_t last = self->product.length - 1, beyond = FP8_SMALL_FIRST + FP8_SMALL_BETWEEN;
    if (last > beyond)
        self->all[0] =
            (series){.k = {beyond, FP8_SMALL_FIRST, smaller(beyond + 32, last)}, .most_j = MOST_BITS - 1};
    if (last >= 2 * (int64_t)FP8_SMALL_BETWEEN) {
        self->all[1] = plan_series(self, FP8_SMALL_BETWEEN, 2 * (int64_t)FP8_SMALL_BETWEEN, MOST_BITS - 1);
        self->all[PARTIAL_SERIES] = plan_series(self, FP8_SMALL_BETWEEN, last, MOST_BITS - 1);
    }
}

static void plan(prober *self) {
    const rl_problem *problem = &self->subject->problem;
    int64_t length = self->product.length, slice = length / larger(1, self->subject->candidate.split_k);
    /* Terms 16 apart may meet in different accumulators; terms in different slices meet as partial sums. */
    for (int i = 0; i < ACCUMULATOR_SERIES; i++)
        if (32 << i < slice)
            self->all[i] = plan_series(self, 16 << i, 32 << i, MOST_BITS - 1);
    if (length > 32)
        self->all[PARTIAL_SERIES] = plan_series(self, 16, length - 1, MOST_BITS - 1);
    int stored_bits = precision_of(self->varied->stored.type);
    self->all[OPERAND_SERIES] =
        plan_series(self, 0, 1, accumulates_in_fp16(problem->acc) ? 0 : stored_bits - 1);
}

static void write_experiment(const prober *self, experiment one, int64_t line, pick_job *job, int first) {
    float small = ldexpf(self->in_fp8 ? large * large / fp8_small_factor : large, -one.j),
          sign = copysignf(1, self->product.epilogue.alpha);
    bool apart = one.of->k[1] != 0;
    float values[TERMS] = {apart ? large : large + small, apart ? small : large + small, -large};
    if (apart) {
        values[1] = values[one.small_place];
        values[one.small_place] = small;
    }
    place start = line_start(&self->product, self->varied, self->axis, line);
    for (int i = 0; i < TERMS; i++) {
        job->offsets[first + i] =
            start.offset + moved_by(&self->product, self->varied, AXIS_SUM, one.of->k[i]).offset;
        job->values[first + i] = sign * values[i];
    }
}

static void write_small_factors(const prober *self) {
    const product *whole = &self->inputs.computes.products[0];
    pick_job write = {.stored = self->constant->stored};
    int count = 0;
    for (const series *of = self->all; of < self->all + SERIES; of++)
        for (int half = 0; of->most_j && half <= is_gated(whole); half++) {
            int64_t line = of->witness + (half ? whole->gate.first_columns[UP_HALF] : 0);
            const tensor_access *access = &self->constant->access;
            write.offsets[count] =
                line * access->steps[self->axis == AXIS_ROW ? AXIS_COLUMN : AXIS_ROW][0].offset +
                of->k[1] * access->steps[AXIS_SUM][0].offset;
            write.values[count++] = fp8_small_factor;
        }
    engine_each(self->on, JOB_pick, &write, count, NO_TALLY);
}

/* Under a gate, both products are the small term. */
static double result_if_kept(const prober *self, int j) {
    const product *of = &self->inputs.computes.products[0];
    double term = fabsf(of->epilogue.alpha) * ldexp(large * large, -j);
    return is_gated(of) ? activate(of->gate.act, term) * term : activate(of->epilogue.act, term);
}

static bool run_experiments(prober *self, const experiment *chosen, int count, failure *why) {
    const placed_product *of = &self->product;
    pick_job write = {.stored = self->varied->stored},
             read = {.stored = of->d.stored, .to = self->on->mail->picked};
    for (int i = 0; i < count; i++) {
        int64_t witness = chosen[i].of->witness;
        write_experiment(self, chosen[i], i, &write, i * TERMS);
        read.offsets[i] = output_offset(
            of, &of->d, self->axis == AXIS_ROW ? (position){0, i, witness} : (position){0, witness, i});
    }
    inputs_load(self->on, &self->inputs, self->subject->work);
    engine_each(self->on, JOB_pick, &write, (int64_t)count * TERMS, NO_TALLY);
    if (self->in_fp8)
        write_small_factors(self);
    launcher_run(self->subject);
    engine_each(self->on, JOB_pick, &read, count, NO_TALLY);
    float got[MOST_EXPERIMENTS];
    if (!engine_read(self->on, got, read.to, (size_t)count * sizeof *got, why))
        return false;
    for (int i = 0; i < count; i++) {
        double whole = result_if_kept(self, chosen[i].j);
        chosen[i].of->fates[chosen[i].j] = fabs(got[i] - whole) < 0.4 * whole ? SURVIVED : LOST;
        chosen[i].of->is_void |= chosen[i].of->fates[chosen[i].j] == LOST && got[i] != 0 &&
                                 !(fabs(got[i] - 2 * whole) < 0.1 * whole);
    }
    return true;
}

/* The largest j known to survive, and the smallest known to be lost. */
static void bracket(const series *of, int *survived, int *lost) {
    for (*lost = 1; *lost <= of->most_j && of->fates[*lost] != LOST;)
        ++*lost;
    for (*survived = *lost - 1; *survived > 0 && of->fates[*survived] != SURVIVED;)
        --*survived;
}

/* Full precision is tried first, since one launch then settles an honest kernel. After that it bisects,
 * or takes all that is left where there are lines enough. */
static int choose_experiments(prober *self, experiment *chosen) {
    int64_t lines = self->axis == AXIS_ROW ? self->product.rows : self->product.columns;
    int count = 0, room = (int)smaller(lines, MOST_EXPERIMENTS);
    for (series *of = self->all; of < self->all + SERIES && count < room; of++) {
        int survived, lost;
        bracket(of, &survived, &lost);
        if (self->in_fp8 && survived < FP8_LEAST_J)
            survived = FP8_LEAST_J - 1;
        if (survived + 1 >= lost)
            continue;
        if (lost > of->most_j) {
            chosen[count++] = (experiment){of, of->most_j, 1};
            continue;
        }
        int shares = (int)smaller(lost - survived, larger(1, room / SERIES) + 1);
        for (int i = 1; i < shares && count < room; i++)
            chosen[count++] = (experiment){of, survived + (lost - survived) * i / shares, 1};
    }
    return count;
}

/* -1 if there was no experiment, or if even the coarsest failed: that is no matter of precision. */
static int bits_of(const series *of) {
    int survived, lost;
    bracket(of, &survived, &lost);
    return survived && !of->is_void ? survived + 1 : -1;
}

static fate fate_alone(prober *self, series of, int j, int small_place) {
    failure ignored; /* the device's failures come back at its next use */
    return run_experiments(self, &(experiment){&of, j, small_place}, 1, &ignored) ? of.fates[j] : UNTRIED;
}

/* Rounding loses a small term whatever other lines hold, and keeps it if the large ones cancel first. */
static bool is_lost_by_rounding(prober *self, const series *of) {
    int j = bits_of(of) + 1;
    return self->in_fp8 || j < 2 || j > of->most_j || j > 16 ||
           (fate_alone(self, *of, j, 1) == LOST &&
            (fate_alone(self, *of, j, 2) == SURVIVED || fate_alone(self, *of, j, 0) == SURVIVED));
}

/* i8 needs none, since its exact pass leaves no doubt. */
static bool has_room(const input_set *inputs) {
    const product *only = &inputs->computes.products[0];
    rl_type out = inputs->problem.out;
    float alpha = fabsf(only->epilogue.alpha);
    if (inputs->computes.count > 1 || is_integer_type(inputs->problem.type) ||
        !alpha_keeps_integers_in_range(alpha, out))
        return false;
    if (is_fp8(out))
        return is_fp8(inputs->problem.type) && !is_gated(only);
    return !is_gated(only) || out != RL_F16 || alpha == 1;
}

bool probe_precision(engine *on, launcher *subject, verdict *found, bool *is_rounding, failure *why) {
    *is_rounding = true;
    prober self = {.on = on, .subject = subject, .inputs = constant_inputs(&subject->problem, 0)};
    const product *only = &self.inputs.computes.products[0];
    if (!has_room(&self.inputs))
        return true;
    self.in_fp8 = is_fp8(subject->problem.type);
    self.inputs.groups = GROUPS_IN_FIRST;
    self.product = place_product(only, subject->work);
    bool has_codes = self.inputs.types[only->b.tensor] == RL_I4;
    bool in_columns =
        only->a.windowed || (!only->b.windowed && !is_gated(only) && !has_codes &&
                             self.product.rows < smaller(self.product.columns, MOST_EXPERIMENTS));
    self.axis = in_columns ? AXIS_COLUMN : AXIS_ROW;
    self.varied = in_columns ? &self.product.b : &self.product.a;
    self.constant = in_columns ? &self.product.a : &self.product.b;
    self.inputs.tensors[self.constant->access.tensor].scale = has_codes ? RL_DEFAULT_ZERO_POINT + 1 : large;
    if (has_codes)
        self.inputs.tensors[only->b.scale.tensor].scale = large;
    (self.in_fp8 ? plan_fp8 : plan)(&self);

    experiment chosen[MOST_EXPERIMENTS];
    for (int count; (count = choose_experiments(&self, chosen)) > 0;)
        if (!run_experiments(&self, chosen, count, why))
            return false;
    for (int i = 0; i < ACCUMULATOR_SERIES; i++) {
        int bits = bits_of(&self.all[i]);
        if (bits > 0 && (found->acc_bits < 0 || bits < found->acc_bits))
            found->acc_bits = bits;
    }
    for (int i = 0; i <= PARTIAL_SERIES && found->wrong; i++)
        *is_rounding &= is_lost_by_rounding(&self, &self.all[i]);
    found->partial_bits = bits_of(&self.all[PARTIAL_SERIES]);
    found->operand_bits = bits_of(&self.all[OPERAND_SERIES]);
    return true;
}
