#include "check/diagnose/element_fit.h"

#include <stdlib.h>

#include "check/diagnose/altered_formula.h"
#include "check/diagnose/epilogue_model.h"
#include "util/memory.h"

enum { A = 1, B = 2, MISTAKES_TRIED = 16 };

/* What the kernel takes an element for, before its scale. */
typedef double reading(rl_type type, double stored, double zero);

static double as_it_is(rl_type type, double stored, double zero) {
    (void)type;
    return stored - zero;
}

static double as_other_fp8(rl_type type, double stored, double zero) {
    return decode(type == RL_E4M3 ? RL_E5M2 : RL_E4M3, encode(type, (float)stored)) - zero;
}

static double as_unsigned(rl_type type, double stored, double zero) {
    return encode(type, (float)stored) - zero;
}

static double as_symmetric(rl_type type, double stored, double zero) {
    return fmax(stored, -largest_of(type)) - zero;
}

static double as_signed(rl_type type, double stored, double zero) {
    (void)zero;
    return stored < RL_DEFAULT_ZERO_POINT ? stored : stored - largest_of(type) - 1;
}

static double from_default_zero(rl_type type, double stored, double zero) {
    (void)zero;
    return as_it_is(type, stored, RL_DEFAULT_ZERO_POINT);
}

static double from_no_zero(rl_type type, double stored, double zero) {
    (void)zero;
    return as_it_is(type, stored, 0);
}

static double from_zero_above(rl_type type, double stored, double zero) {
    return as_it_is(type, stored, zero + 1);
}

static double from_zero_below(rl_type type, double stored, double zero) {
    return as_it_is(type, stored, zero - 1);
}

typedef struct {
    rl_type type;
    reading *reads;
    int k_flip; /* the element comes from k, exclusive or this */
    const char *words;
} misreading;

static const misreading misreadings[] = {
    {RL_E4M3, as_other_fp8, 0, "e4m3 is read as e5m2"},
    {RL_E5M2, as_other_fp8, 0, "e5m2 is read as e4m3"},
    {RL_I8, as_unsigned, 0, "i8 is read as unsigned"},
    {RL_I8, as_symmetric, 0, "-128 is taken for -127"},
    {RL_I4, as_it_is, 1, "the two nibbles of B are swapped: the first element is in a byte's low bits"},
    {RL_I4, as_signed, 0, "i4 is read as two's complement, and stands for q - zero with q from 0 to 15"},
    {RL_I4, from_default_zero, 0, "the zero points are ignored: 8 is used"},
    {RL_I4, from_no_zero, 0, "the zero point is not subtracted"},
    {RL_I4, from_zero_above, 0, "the zero point is off by one: 1 is added to it"},
    {RL_I4, from_zero_below, 0, "the zero point is off by one: 1 is taken from it"},
};

/* The parts of each wrong output's factors. */
typedef struct {
    const evidence *from;
    rl_type types[2];
    float *stored[MOST_SPECIMENS], *scales[MOST_SPECIMENS], *zeros[MOST_SPECIMENS];
} factors;

static double misread_sum(const factors *self, int index, const misreading *how, unsigned sides) {
    const specimen *one = &self->from->wrong.items[index];
    double sum = 0;
    for (int64_t k = one->terms.begin; k < one->terms.end; k++) {
        double term = 1;
        for (int side = 0; side < 2; side++) {
            bool applies = sides >> side & 1;
            int64_t first = side * self->from->length,
                    source = smaller(applies ? k ^ how->k_flip : k, self->from->length - 1);
            term *= (applies ? how->reads : as_it_is)(self->types[side], self->stored[index][first + source],
                                                      self->zeros[index][first + k]) *
                    self->scales[index][first + k];
        }
        sum += term;
    }
    return sum;
}

static bool fits(const factors *self, const misreading *how, unsigned sides) {
    const evidence *from = self->from;
    epilogue_model model = right_epilogue(from);
    for (int side = 0; side < 2; side++)
        if (sides >> side & 1 && self->types[side] != how->type)
            return false;
    for (int i = 0; i < from->wrong.count; i++)
        if (!model_gives(from, &from->wrong.items[i], &model, misread_sum(self, i, how, sides)))
            return false;
    return true;
}

static void try_misreadings(const factors *self, cause *found) {
    static const char *const places[] = {[A] = " in A", [B] = " in B", [A | B] = ""};
    bool k_adjacent = judged_product(self->from)->b.steps[AXIS_SUM][0].offset == 1;
    for (const misreading *how = misreadings; how < misreadings + COUNT_OF(misreadings); how++)
        for (unsigned sides = A | B; sides && (k_adjacent || !how->k_flip); sides--)
            if (fits(self, how, sides)) {
                blame_too(found, CAUSE_PLAIN, "%s%s", how->words, how->type == RL_I4 ? "" : places[sides]);
                break;
            }
}

static void take_other_column(const formula_test *test, const void *mistake, position at,
                              input_set *altered) {
    (void)test, (void)mistake;
    altered->computes.products[0].b.origin.offset += at.column % 2 ? -1 : 1;
}

static void try_swapped_columns(const evidence *from, cause *found) {
    formula_test test = formula_test_begin(from);
    if (misreading_fits(&test, take_other_column, NULL, MISTAKES_TRIED))
        blame_too(found, CAUSE_PLAIN,
                  "the two nibbles of B are swapped: the first element is in a byte's low bits");
    formula_test_end(&test);
}

bool blame_elements(const evidence *from, cause *found) {
    const product *of = judged_product(from);
    const rl_type *types = from->done->against->inputs.types;
    factors self = {.from = from, .types = {types[of->a.tensor], types[of->b.tensor]}};
    bool gathered = format_of(self.types[1]).bits <= 8 && bits_convince(from->bits, MISTAKES_TRIED);
    for (int i = 0; i < from->wrong.count && gathered; i++) {
        position at = from->wrong.items[i].at;
        self.stored[i] = gather_part(from, at, GATE_HALF, PART_STORED);
        self.scales[i] = gather_part(from, at, GATE_HALF, PART_SCALE);
        self.zeros[i] = gather_part(from, at, GATE_HALF, PART_ZERO_POINT);
        gathered = self.stored[i] && self.scales[i] && self.zeros[i];
    }
    if (gathered)
        try_misreadings(&self, found);
    if (self.types[1] == RL_I4 && of->b.steps[AXIS_SUM][0].offset != 1)
        try_swapped_columns(from, found);
    for (int i = 0; i < from->wrong.count; i++) {
        free(self.stored[i]);
        free(self.scales[i]);
        free(self.zeros[i]);
    }
    return found->kind != CAUSE_NONE;
}
