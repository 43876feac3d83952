/* One operand is 128 throughout. Each line of the other holds an experiment and otherwise zeros:
 *
 *     a sum        128 at k = 0, 128 * 2^-j at k1, -128 at k2
 *     an operand   128 (1 + 2^-j) at k = 0, -128 at k2
 *
 * Either gives 2^(14 - j) if the kernel keeps j + 1 bits. */
#include "check/precision_probes.h"

#include "check/reference/exact_inputs.h"

enum { MOST_BITS = 24, TERMS = 3, MOST_EXPERIMENTS = MOST_PICKS / TERMS };
enum { ACCUMULATOR_SERIES = 4, PARTIAL_SERIES = ACCUMULATOR_SERIES, OPERAND_SERIES, SERIES };
static const float large = 128;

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
    float small = ldexpf(large, -one.j), sign = copysignf(1, self->product.epilogue.alpha);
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
    launcher_run(self->subject);
    engine_each(self->on, JOB_pick, &read, count, NO_TALLY);
    float got[MOST_EXPERIMENTS];
    if (!engine_read(self->on, got, read.to, (size_t)count * sizeof *got, why))
        return false;
    for (int i = 0; i < count; i++) {
        double whole =
            activate(of->epilogue.act, fabsf(of->epilogue.alpha) * ldexp(large * large, -chosen[i].j));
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
        if (survived + 1 == lost)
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
    return j < 2 || j > of->most_j || j > 16 ||
           (fate_alone(self, *of, j, 1) == LOST &&
            (fate_alone(self, *of, j, 2) == SURVIVED || fate_alone(self, *of, j, 0) == SURVIVED));
}

bool probe_precision(engine *on, launcher *subject, verdict *found, bool *is_rounding, failure *why) {
    *is_rounding = true;
    prober self = {.on = on, .subject = subject, .inputs = constant_inputs(&subject->problem, 0)};
    const product *only = &self.inputs.computes.products[0];
    float alpha = fabsf(only->epilogue.alpha);
    if (format_of(self.inputs.types[TENSOR_B]).bits < 16 || is_fp8(subject->problem.out) || is_gated(only) ||
        self.inputs.computes.count > 1 || !alpha_keeps_integers_in_range(alpha, subject->problem.out))
        return true;
    self.inputs.groups = GROUPS_IN_FIRST;
    self.product = place_product(only, subject->work);
    bool in_columns =
        only->a.windowed ||
        (!only->b.windowed && self.product.rows < smaller(self.product.columns, MOST_EXPERIMENTS));
    self.axis = in_columns ? AXIS_COLUMN : AXIS_ROW;
    self.varied = in_columns ? &self.product.b : &self.product.a;
    self.constant = in_columns ? &self.product.a : &self.product.b;
    self.inputs.tensors[self.constant->access.tensor].scale = large;
    plan(&self);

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
