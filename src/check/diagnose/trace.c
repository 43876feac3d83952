#include "check/diagnose/trace.h"

#include <inttypes.h>
#include <stdlib.h>

#include "check/diagnose/evidence.h"
#include "check/diagnose/terms.h"
#include "util/memory.h"
#include "util/text.h"

enum { MOST_OUTPUTS = 3, COUNTED_AT_ONCE = 64 };
static const double most_seconds = 4;

static element_set listed(const term_list *terms, side of, int which, const int64_t *addresses,
                          int64_t count) {
    return (element_set){0, terms->probe->maps[of].size, which, addresses, count};
}

/* If the chosen elements reach the output, names a pair that does. */
static bool blame_pair(const term_list *terms, element_set a, element_set b, side first, cause *found) {
    element_set sets[SIDES] = {a, b};
    int64_t factors[2];
    if (!(fabs(one_hot_launch(terms->probe, sets)) > 0) ||
        (factors[first] = one_hot_find(terms->probe, sets, first)) == NO_ADDRESS)
        return false;
    sets[first] = one_element(factors[first]);
    factors[!first] = one_hot_find(terms->probe, sets, !first);
    return factors[!first] != NO_ADDRESS && blame_false_term(terms, factors, found);
}

/* An element that is none of the output's: first with a right partner, which tells which term it is. */
static bool blame_strangers(const term_list *terms, cause *found) {
    element_set own[2], others[2];
    for (side of = SIDE_A; of <= SIDE_B; of++) {
        own[of] = listed(terms, of, ONLY_LISTED, terms->addresses[of], terms->length);
        others[of] = listed(terms, of, ALL_BUT_LISTED, terms->addresses[of], terms->length);
    }
    return blame_pair(terms, others[SIDE_A], own[SIDE_B], SIDE_B, found) ||
           blame_pair(terms, own[SIDE_A], others[SIDE_B], SIDE_A, found) ||
           blame_pair(terms, others[SIDE_A], others[SIDE_B], SIDE_A, found);
}

/* Two different terms differ in some bit of their index. */
static bool blame_pairing(const term_list *terms, cause *found) {
    int64_t *chosen[2] = {allocate_zeroed((size_t)terms->length + 1, sizeof(int64_t)),
                          allocate_zeroed((size_t)terms->length + 1, sizeof(int64_t))};
    bool blamed = false;
    for (int64_t bit = 1; bit < terms->length && !blamed; bit *= 2)
        for (int a_has_it = 0; a_has_it <= 1 && !blamed; a_has_it++) {
            for (int64_t k = 0; k < terms->length; k++) {
                bool of_a = (k & bit) ? a_has_it : !a_has_it;
                chosen[SIDE_A][k] = of_a ? terms->addresses[SIDE_A][k] : NO_ADDRESS;
                chosen[SIDE_B][k] = of_a ? NO_ADDRESS : terms->addresses[SIDE_B][k];
            }
            blamed =
                blame_pair(terms, listed(terms, SIDE_A, ONLY_LISTED, chosen[SIDE_A], terms->length),
                           listed(terms, SIDE_B, ONLY_LISTED, chosen[SIDE_B], terms->length), SIDE_A, found);
        }
    free(chosen[SIDE_A]);
    free(chosen[SIDE_B]);
    return blamed;
}

/* Whether each of a few terms is there so many times. False also once the time is up. */
static bool are_there(const term_list *terms, int64_t begin, int64_t end, double times) {
    double count = 0;
    for (int64_t k = begin; k < end; k++)
        count += terms->addresses[SIDE_A][k] != NO_ADDRESS && terms->addresses[SIDE_B][k] != NO_ADDRESS;
    const element_set sets[SIDES] = {
        listed(terms, SIDE_A, ONLY_LISTED, terms->addresses[SIDE_A] + begin, end - begin),
        listed(terms, SIDE_B, ONLY_LISTED, terms->addresses[SIDE_B] + begin, end - begin)};
    return fabs(one_hot_launch(terms->probe, sets) - times * count) < 0.5;
}

/* The first term from `begin` on that is not there so many times; the length if there is none. */
static int64_t end_of_run(const term_list *terms, int64_t begin, double times) {
    int64_t end = begin;
    do {
        begin = end;
        end = smaller(begin + COUNTED_AT_ONCE, terms->length);
    } while (begin < end && are_there(terms, begin, end, times));
    while (end - begin > 1) {
        int64_t middle = (begin + end) / 2;
        *(are_there(terms, begin, middle, times) ? &begin : &end) = middle;
    }
    return begin;
}

static void name_terms(const term_list *terms, int64_t begin, int64_t end, char *text, size_t size) {
    const loop_nest *sum = &terms->probe->computes.axes[AXIS_SUM];
    int64_t counters[LOOPS];
    loop_counters(sum, begin, counters);
    text_set(text, size, "%" PRId64 " %s, from", end - begin, end - begin == 1 ? "term" : "terms");
    for (int i = LOOPS - 1; i >= 0; i--)
        if (sum->names[i])
            text_append(text, size, " %s=%" PRId64, sum->names[i], counters[i]);
}

static bool blame_counts(const term_list *terms, cause *found) {
    int64_t begin = end_of_run(terms, 0, 1);
    if (begin == terms->length || terms->addresses[SIDE_A][begin] == NO_ADDRESS ||
        terms->addresses[SIDE_B][begin] == NO_ADDRESS)
        return false;
    double times = terms_count(terms, terms->addresses[SIDE_A][begin], terms->addresses[SIDE_B][begin]);
    if (!(fabs(times - round(times)) < 0.02) || times < 0 || round(times) == 1)
        return false;
    int64_t end = end_of_run(terms, begin, times = round(times));
    if (end == begin || isnan(terms_count(terms, NO_ADDRESS, NO_ADDRESS)))
        return false;
    /* A narrow element that is decoded wrongly, or a wrong scale, multiplies every term too. */
    if (times > 0 && format_of(terms->probe->placed.b.stored.type).bits < 16)
        return false;
    char run[128];
    name_terms(terms, begin, end, run, sizeof run);
    if (times > 0)
        return blame(
            found, CAUSE_TRACED,
            "terms are repeated, as when slices overlap or a stale tile is used again: %s has %s, %.0f times",
            terms->output, run, times);
    if (end == terms->length && are_there(terms, 0, terms->length, 0))
        return blame(found, CAUSE_PARTIAL, "none of its terms reaches %s", terms->output);
    return blame(found, CAUSE_TRACED, "terms are dropped: %s lacks %s", terms->output, run);
}

static bool blame_addend(const term_list *terms, cause *found) {
    one_hot *probe = terms->probe;
    const element_set others[SIDES] = {[SIDE_C] = listed(terms, SIDE_C, ALL_BUT_LISTED, &terms->addend, 1)};
    if (probe->computes.epilogue.beta == 0 || !(fabs(one_hot_launch(probe, others)) > 0))
        return false;
    int64_t address = one_hot_find(probe, others, SIDE_C);
    char used[ELEMENT_NAME_SIZE], right[ELEMENT_NAME_SIZE];
    memory_map_name(&probe->maps[SIDE_C], address, used);
    memory_map_name(&probe->maps[SIDE_C], terms->addend, right);
    return address != NO_ADDRESS &&
           blame(found, CAUSE_TRACED, "%s is indexed wrongly: %s adds %s, where %s belongs",
                 probe->maps[SIDE_C].tensor->shape.rank == 1 ? "the bias" : "C", terms->output, used, right);
}

static bool trace_output(one_hot *probe, cause *found) {
    term_list terms = terms_of(probe);
    const element_set only_a[SIDES] = {all_elements(probe, SIDE_A)},
                      only_b[SIDES] = {[SIDE_B] = all_elements(probe, SIDE_B)};
    /* Nothing can be read from an output that is not 0 when every product is. */
    bool blamed = one_hot_launch(probe, only_a) == 0 && one_hot_launch(probe, only_b) == 0 &&
                  (blame_strangers(&terms, found) || blame_addend(&terms, found) ||
                   blame_pairing(&terms, found) || blame_counts(&terms, found));
    terms_free(&terms);
    return blamed;
}

bool trace_cause(reference_space *space, const reference *failed, launcher *subject, cause *found) {
    reference cleaned = *failed;
    cleaned.inputs.unpoisoned = ~0u;
    trial done;
    wrong_outputs wrong;
    failure ignored; /* the device's failures come back at its next use */
    one_hot probe;
    if (!one_hot_open(&probe, &space->engine, subject, most_seconds))
        return false;
    bool blamed = false;
    /* Zeros in the guard bands can hide a read that strays there. */
    bool fails = ((trial_run(space, &cleaned, subject, &done, &ignored) && done.score > 1) ||
                  (trial_run(space, failed, subject, &done, &ignored) && done.score > 1)) &&
                 trial_survey(&done, &wrong.judged, &wrong.where, &ignored);
    input_set unit_scales = constant_inputs(&failed->inputs.problem, 0);
    unit_scales.groups = failed->inputs.groups;
    unit_scales.seed = failed->inputs.seed;
    inputs_load(&space->engine, &unit_scales, subject->work);
    evidence groups = {0};
    fails = fails && evidence_start(&done, &groups, &ignored);
    for (int i = 0, traced = 0; fails && !blamed && i < SURVEY_SAMPLES && traced < MOST_OUTPUTS; i++) {
        if (!wrong.where.samples[i])
            continue;
        probe.at = ranked_position(&done, wrong.where.samples[i]);
        probe.b_item = groups.offsets ? group_at(groups.offsets, probe.computes.ragged.groups, probe.at.row)
                                      : probe.at.item;
        blamed = trace_output(&probe, found);
        traced++;
    }
    evidence_free(&groups);
    one_hot_close(&probe);
    return blamed;
}
