#include "check/diagnose/evidence.h"

#include <stdlib.h>

#include "util/memory.h"

enum { MOST_GATHERED = 1 << 23, FEWEST_SPECIMENS = 4, LONGEST_SUM = 1 << 24 };

sums sums_over(const specimen *of, int64_t begin, int64_t end) {
    double sum = 0, magnitudes = 0, squares = 0;
    for (int64_t k = begin; k < end; k++) {
        double term = (double)of->a[k] * of->b[k];
        sum += term;
        magnitudes += fabs(term);
        squares += term * term;
    }
    return (sums){sum, (float)magnitudes, (float)squares};
}

static float *gather(const evidence *from, gather_job job, buffer *memory, failure *why) {
    engine *on = &from->done->space->engine;
    size_t count = 2 * (size_t)from->length + 2;
    if (!buffer_reserve(on, memory, count * sizeof(float), why))
        return NULL;
    float *gathered = allocate_zeroed(count, sizeof(float));
    job.to = memory->memory;
    engine_each(on, JOB_gather, &job, from->length + 1, NO_TALLY);
    if (engine_read(on, gathered, memory->memory, count * sizeof(float), why))
        return gathered;
    free(gathered);
    return NULL;
}

float *gather_part(const evidence *from, position at, gate_half half, factor_part part) {
    product one = half_of(judged_product(from), half);
    buffer memory = {0};
    failure ignored; /* the device's failures come back at its next use */
    float *gathered =
        gather(from, (gather_job){place_product(&one, from->done->subject->work), at, NULL, part}, &memory,
               &ignored);
    buffer_release(&from->done->space->engine, &memory);
    return gathered;
}

static bool take_specimen(const evidence *from, buffer *memory, specimen *taken, failure *why) {
    const trial *done = from->done;
    single_output output;
    if (!reference_at(done->space, &done->against->inputs, done->subject->work, taken->at, &output, why))
        return false;
    taken->a = gather(from, (gather_job){output.last, taken->at, NULL, PART_VALUE}, memory, why);
    if (!taken->a)
        return false;
    taken->b = taken->a + from->length;
    output.last.offsets = from->offsets;
    taken->terms = terms_of_row(&output.last, taken->at.item, taken->at.row);
    memset(taken->a, 0, (size_t)taken->terms.begin * sizeof(float));
    memset(taken->a + taken->terms.end, 0, (size_t)(from->length - taken->terms.end) * sizeof(float));
    taken->c = taken->b[from->length];
    taken->got = taken->b[from->length + 1];
    taken->whole = sums_over(taken, 0, from->length);
    taken->linear = expect_linear(&from->by, from->epilogue, taken->whole,
                                  (float)(taken->terms.end - taken->terms.begin), taken->c, output.carried);
    taken->right = output.expected;
    /* Integers meet by chance more often than their precision suggests. */
    taken->tolerance = fmax(taken->right.bound + ulp_of(from->out, isfinite(taken->got) ? taken->got : 0),
                            from->by.exact ? 0.25 : 0);
    return true;
}

static int64_t draw_within(span range, uint64_t *state) {
    uint64_t first = ~range.first_complement;
    return (int64_t)(first + random_at(0, ++*state) % (range.last - first + 1));
}

static position draw_neighbour(const product *of, const survey *where, uint64_t *state) {
    int64_t index[2] = {0, 0};
    for (int axis = AXIS_ROW; axis <= AXIS_COLUMN; axis++)
        for (int i = LOOPS - 1; i >= 0; i--)
            index[axis] = index[axis] * of->axes[axis].sizes[i] + draw_within(where->loops[axis][i], state);
    return (position){draw_within(where->items, state), index[AXIS_ROW], index[AXIS_COLUMN]};
}

static bool holds(const specimen_list *list, position at) {
    FOR_EACH_SPECIMEN(each, list)
    if (each->at.item == at.item && each->at.row == at.row && each->at.column == at.column)
        return true;
    return false;
}

static bool take_all(evidence *into, const survey *where, buffer *memory, failure *why) {
    int64_t most = larger(FEWEST_SPECIMENS, MOST_GATHERED / (into->length + 1));
    for (int i = 0; i < SURVEY_SAMPLES && into->wrong.count + into->not_finite.count < most; i++) {
        specimen next = {.at = ranked_position(into->done, where->samples[i])};
        if (!where->samples[i])
            continue;
        if (!take_specimen(into, memory, &next, why))
            return false;
        specimen_list *list = isfinite(next.got) ? &into->wrong : &into->not_finite;
        list->items[list->count++] = next;
        into->bits += isfinite(next.got) ? specimen_bits(&next) : 0;
    }
    uint64_t state = 0;
    for (int i = 0; i < smaller(most, MOST_SPECIMENS) && into->wrong.count + into->not_finite.count; i++) {
        specimen next = {.at = draw_neighbour(last_product(&into->done->against->inputs), where, &state)};
        if (holds(&into->wrong, next.at) || holds(&into->neighbours, next.at))
            continue;
        if (!take_specimen(into, memory, &next, why))
            return false;
        if (isfinite(next.got))
            into->neighbours.items[into->neighbours.count++] = next;
        else
            free(next.a);
    }
    return true;
}

bool evidence_start(const trial *done, evidence *into, failure *why) {
    const input_set *inputs = &done->against->inputs;
    const product *of = last_product(inputs);
    *into = (evidence){.done = done,
                       .length = product_extent(of, AXIS_SUM),
                       .sum_name = of->axes[AXIS_SUM].names[1] ? "the terms" : of->axes[AXIS_SUM].names[0],
                       .epilogue = of->epilogue,
                       .by = inputs->rules[inputs->computes.count - 1],
                       .out = inputs->problem.out,
                       .mul = inputs->problem.mul};
    if (!of->ragged.groups)
        return true;
    const rl_tensor *offsets = &done->subject->work->tensors[of->ragged.offsets_tensor].described.memory;
    into->offsets = allocate_zeroed(1, offsets->item_bytes);
    return engine_read(&done->space->engine, into->offsets, offsets->data, offsets->item_bytes, why);
}

bool evidence_collect(const trial *done, const survey *where, evidence *into, failure *why) {
    if (!evidence_start(done, into, why))
        return false;
    buffer memory = {0};
    bool taken = into->length > LONGEST_SUM || take_all(into, where, &memory, why);
    buffer_release(&done->space->engine, &memory);
    return taken;
}

void evidence_free(evidence *self) {
    const specimen_list *lists[] = {&self->wrong, &self->not_finite, &self->neighbours};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        FOR_EACH_SPECIMEN(each, lists[i])
    free(each->a);
    free(self->offsets);
}

static void move_specimens(specimen_list *to, specimen_list *from) {
    while (to->count < MOST_SPECIMENS && from->count > 0)
        to->items[to->count++] = from->items[--from->count];
}

void evidence_absorb(evidence *self, evidence *more) {
    move_specimens(&self->wrong, &more->wrong);
    move_specimens(&self->neighbours, &more->neighbours);
    self->bits = 0;
    FOR_EACH_SPECIMEN(one, &self->wrong)
    self->bits += specimen_bits(one);
}

double specimen_bits(const specimen *one) {
    double error = fmin(fabs(one->got - one->right.value), fabsf(one->got));
    return fmin(fmax(log2(error / one->tolerance), 0), 12);
}

bool bits_convince(double bits, double tried) {
    return bits >= 12 + log2(tried);
}

static bool explains_all(const evidence *from, const specimen_list *list, explanation *explains,
                         const void *mistake) {
    FOR_EACH_SPECIMEN(each, list)
    if (!explains(from, each, mistake))
        return false;
    return true;
}

static int count_nonzero(const specimen_list *list) {
    int count = 0;
    FOR_EACH_SPECIMEN(each, list)
    count += each->got != 0;
    return count;
}

bool evidence_supports(const evidence *from, explanation *explains, const void *mistake, double tried) {
    if (!explains_all(from, &from->wrong, explains, mistake))
        return false;
    /* An error of an ulp or two is worth some bits as well: which outputs have it, and its sign. */
    double small_bits = (from->by.exact ? 4.5 : 3) * from->wrong.count;
    return bits_convince(from->bits, tried) ||
           (bits_convince(from->bits + small_bits, tried) &&
            count_nonzero(&from->wrong) + count_nonzero(&from->neighbours) >= FEWEST_SPECIMENS &&
            explains_all(from, &from->neighbours, explains, mistake));
}

float output_now(engine *on, const placed_product *of, position at) {
    gather_job job = {*of, at, on->mail->picked, PART_VALUE};
    job.product.length = 0;
    job.product.epilogue.beta = 0;
    float c_and_d[2];
    failure ignored; /* the device's failures come back at its next use */
    engine_each(on, JOB_gather, &job, 1, NO_TALLY);
    return engine_read(on, c_and_d, job.to, sizeof c_and_d, &ignored) ? c_and_d[1] : NAN;
}
