#include "check/diagnose/group_fit.h"

#include <stdlib.h>

#include "check/diagnose/altered_formula.h"
#include "check/diagnose/epilogue_model.h"
#include "util/memory.h"

enum { SMALLEST_STEP = 4, LARGEST_STEP = 256, MISTAKES_TRIED = 32 };

/* ---- Ragged rows: whose B a row is multiplied by ---- */

typedef struct {
    enum { OF_ROW_AT, OF_TILE_START, AMONG_OCCUPIED, NEXT_BY, FIRST_GROUP } kind;
    int value; /* a distance in rows or in groups, or a tile's rows */
} group_choice;

static int64_t chosen_group(const evidence *from, group_choice how, int64_t row) {
    int64_t groups = judged_product(from)->ragged.groups, own = group_at(from->offsets, groups, row),
            occupied = 0;
    switch (how.kind) {
    case OF_ROW_AT:
        return group_at(from->offsets, groups,
                        smaller(larger(row + how.value, 0), from->offsets[groups] - 1));
    case OF_TILE_START:
        return group_at(from->offsets, groups, row - row % how.value);
    case AMONG_OCCUPIED:
        for (int64_t group = 0; group < own; group++)
            occupied += from->offsets[group + 1] > from->offsets[group];
        return occupied;
    case NEXT_BY:
        return smaller(larger(own + how.value, 0), groups - 1);
    case FIRST_GROUP:
        break;
    }
    return 0;
}

static void take_other_b(const formula_test *test, const void *mistake, position at, input_set *altered) {
    product *of = &altered->computes.products[0];
    int64_t own = b_item_of(test, at),
            used = chosen_group(test->from, *(const group_choice *)mistake, at.row);
    move_to_item(test, of, &of->b, own, used);
    move_scales_to_item(test, of, &of->b, own, used);
}

static bool choice_fits_wrong(const formula_test *test, group_choice how) {
    return misreading_fits(test, take_other_b, &how, MISTAKES_TRIED);
}

/* Most rules agree on the wrong rows, so the right ones have a say. */
static bool choice_fits(const formula_test *test, group_choice how) {
    return choice_fits_wrong(test, how) && misreading_fits_others(test, take_other_b, &how);
}

static void try_choices(const formula_test *test, cause *found) {
    static const struct {
        group_choice how;
        const char *words;
    } rules[] = {
        {{OF_ROW_AT, -1}, "the first row of a group is given to the group before"},
        {{OF_ROW_AT, 1}, "the last row of a group is given to the next group"},
        {{AMONG_OCCUPIED, 0},
         "empty groups are not counted: the groups after one use the B of an earlier group"},
        {{FIRST_GROUP, 0}, "every group uses the first group's B"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (choice_fits(test, rules[i].how))
            blame_too(found, CAUSE_PLAIN, "%s", rules[i].words);
    for (int rows = SMALLEST_STEP; rows <= LARGEST_STEP; rows *= 2)
        if (choice_fits(test, (group_choice){OF_TILE_START, rows}))
            blame_too(found, CAUSE_PLAIN,
                      "a tile of %d rows uses one group's B, though it reaches into the next group", rows);
}

static bool follow_empty_groups(const evidence *from) {
    FOR_EACH_SPECIMEN(one, &from->wrong)
    if (one->terms.b_item == 0 || from->offsets[one->terms.b_item - 1] != from->offsets[one->terms.b_item])
        return false;
    return true;
}

/* No rule is known that picks the wrong rows, but they share a fate. */
static bool try_neighbours(const formula_test *test, cause *found) {
    if (choice_fits_wrong(test, (group_choice){NEXT_BY, -1}))
        return blame(found, CAUSE_PLAIN, "%s",
                     follow_empty_groups(test->from) ? "rows that follow an empty group use that group's B"
                                                     : "the wrong rows use the B of the group before");
    if (choice_fits_wrong(test, (group_choice){NEXT_BY, 1}))
        return blame(found, CAUSE_PLAIN, "the wrong rows use the B of the next group");
    return choice_fits_wrong(test, (group_choice){FIRST_GROUP, 0}) &&
           blame(found, CAUSE_PLAIN, "the wrong rows use the B of the first group");
}

static bool blame_rows(const evidence *from, cause *found) {
    formula_test test = formula_test_begin(from);
    try_choices(&test, found);
    bool blamed = found->kind != CAUSE_NONE || try_neighbours(&test, found);
    formula_test_end(&test);
    return blamed;
}

/* ---- A ragged sum: which terms a group takes ---- */

typedef struct {
    const evidence *from;
    float *factors[MOST_SPECIMENS]; /* of each wrong output, over all of k */
} whole_sums;

typedef enum {
    SHIFTS_BEGIN,
    SHIFTS_END,
    SHIFTS_BOTH,
    ALIGNS_BEGIN,
    ALIGNS_END,
    PADS_LENGTH,
    CUTS_LENGTH
} bounds_mistake;

static row_terms mistaken_terms(row_terms terms, bounds_mistake kind, int value) {
    int64_t length = terms.end - terms.begin;
    terms.begin += kind == SHIFTS_BEGIN || kind == SHIFTS_BOTH ? value
                   : kind == ALIGNS_BEGIN                      ? -(terms.begin % value)
                                                               : 0;
    terms.end += kind == SHIFTS_END || kind == SHIFTS_BOTH ? value
                 : kind == ALIGNS_END                      ? -terms.end & (value - 1)
                 : kind == PADS_LENGTH                     ? -length & (value - 1)
                 : kind == CUTS_LENGTH                     ? -(length % value)
                                                           : 0;
    return terms;
}

static bool bounds_fit(const whole_sums *self, bounds_mistake kind, int value) {
    const evidence *from = self->from;
    epilogue_model model = right_epilogue(from);
    for (int i = 0; i < from->wrong.count; i++) {
        specimen one = from->wrong.items[i];
        row_terms terms = mistaken_terms(one.terms, kind, value);
        one.a = self->factors[i];
        sums taken = sums_over(&one, larger(terms.begin, 0), smaller(terms.end, from->length));
        one.linear =
            expect_linear(&from->by, from->epilogue, taken, (float)(terms.end - terms.begin), one.c, 0);
        if (!model_gives(from, &one, &model, taken.sum))
            return false;
    }
    return true;
}

static void try_bounds(const whole_sums *self, cause *found) {
    static const char *const shifted[] = {
        [SHIFTS_BEGIN] = "starts", [SHIFTS_END] = "ends", [SHIFTS_BOTH] = "starts and ends"};
    static const char *const rounded[] = {
        [ALIGNS_BEGIN] = "starts in the group before: its start is rounded down",
        [ALIGNS_END] = "runs on into the next group: its end is rounded up",
        [PADS_LENGTH] = "runs on into the next group: its length is rounded up",
        [CUTS_LENGTH] = "loses its last terms: its length is rounded down"};
    for (bounds_mistake kind = SHIFTS_BEGIN; kind <= SHIFTS_BOTH; kind++)
        for (int shift = -1; shift <= 1; shift += 2)
            if (bounds_fit(self, kind, shift))
                blame_too(found, CAUSE_PLAIN, "a group's sum %s one term too %s", shifted[kind],
                          shift < 0 ? "early" : "late");
    for (bounds_mistake kind = ALIGNS_BEGIN; kind <= CUTS_LENGTH; kind++)
        for (int step = 2; step <= LARGEST_STEP; step *= 2)
            if (bounds_fit(self, kind, step))
                blame_too(found, CAUSE_PLAIN, "a group's sum %s to a multiple of %d", rounded[kind], step);
}

bool lie_in_empty_groups(const evidence *from, const specimen_list *outputs) {
    FOR_EACH_SPECIMEN(one, outputs)
    if (one->terms.begin != one->terms.end)
        return false;
    return from->offsets && judged_product(from)->ragged.axis == AXIS_SUM && outputs->count > 0;
}

static bool blame_terms(const evidence *from, cause *found) {
    whole_sums self = {.from = from};
    bool gathered = bits_convince(from->bits, MISTAKES_TRIED);
    for (int i = 0; i < from->wrong.count && gathered; i++) {
        self.factors[i] = gather_part(from, from->wrong.items[i].at, GATE_HALF, PART_VALUE);
        gathered = self.factors[i] != NULL;
    }
    if (gathered)
        try_bounds(&self, found);
    for (int i = 0; i < from->wrong.count; i++)
        free(self.factors[i]);
    return found->kind != CAUSE_NONE;
}

bool blame_groups(const evidence *from, cause *found) {
    return from->offsets &&
           (judged_product(from)->ragged.axis == AXIS_ROW ? blame_rows : blame_terms)(from, found);
}
