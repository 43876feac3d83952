/* Each case starts as one of the operation's own random cases, so that no operation is known here by name. */
#include "edge/pool.h"

#include <math.h>
#include <stdlib.h>

#include "case/draft.h"
#include "case/random_case.h"
#include "util/memory.h"
#include "util/random.h"

enum { POOL_SIZE = 3000, MOST_DRAWS = 30000, SURVEY_DRAWS = 200 };

typedef struct {
    const case_pool *pool;
    uint64_t state;
    rl_problem model;
    /* Of the case being drawn. */
    enum { SIZES_OF_MODEL, SIZES_MIXED, SIZES_LARGE } sizes;
    bool copies_model; /* in its choices and factors, which are known to go together */
    int64_t multiple;  /* of all sizes; 0 if each has its own */
} drawing;

static int64_t between(drawing *self, int64_t least, int64_t most) {
    return least + (int64_t)random_below(&self->state, (uint64_t)(most - least + 1));
}

static bool one_in(drawing *self, int64_t count) {
    return between(self, 1, count) == 1;
}

double case_work(const rl_problem *problem) {
    gemm_extent size = operation_of(problem)->extent(problem);
    double tiled = (double)size.batch * 64 * ceil((double)size.m / 64) * 64 * ceil((double)size.n / 64) * 32 *
                   ceil(fmax((double)size.k, 1) / 32);
    /* An element costs the checks about as much as this many multiply-adds. */
    const double per_byte = 16;
    return fmax(fmax(tiled, operation_of(problem)->flops(problem) / 2),
                per_byte * operation_of(problem)->least_bytes(problem));
}

int64_t case_pool_longest(const case_pool *self, const key_row *row) {
    return self->usual[row - operations[self->clause->op]->keys] * (self->for_card ? 300 : 12);
}

static int64_t draw_length(drawing *self, const key_row *row) {
    int64_t usual = self->pool->usual[row - operation_of(&self->model)->keys], roll = between(self, 1, 20);
    int64_t longest = case_pool_longest(self->pool, row);
    if (self->sizes == SIZES_LARGE)
        return between(self, usual / 2 + 1, usual * (self->pool->for_card ? 8 : 1) + usual / 8);
    return roll <= 3    ? 1
           : roll <= 6  ? between(self, 1, usual / 8 + 2)
           : roll <= 15 ? between(self, usual / 16 + 1, usual / 2 + 1)
           : roll <= 18 ? between(self, usual / 2 + 1, 2 * usual)
                        : between(self, longest * 3 / 4, longest);
}

static int64_t draw_size_for(drawing *self, const key_row *row) {
    /* A filter's taps stay as few as the model has them. */
    if (self->sizes == SIZES_OF_MODEL || row->most < KEY_LARGEST_SIZE)
        return (int64_t)key_get(row, &self->model);
    if (row->least == 0 && one_in(self, 50))
        return 0;
    int64_t size = draw_length(self, row), usual = self->pool->usual[row - operation_of(&self->model)->keys];
    int64_t multiple = self->multiple                 ? self->multiple
                       : size == 1 || one_in(self, 2) ? 1
                                                      : 1 << between(self, 1, 7);
    if (multiple > 4 * usual)
        return size;
    return (size + multiple - 1) / multiple * multiple;
}

/* A lower limit shifts the sizes, since it would otherwise make most of them the same. */
static double fit(const drawing *self, const key_row *row, int64_t size) {
    int64_t least = clause_key(self->pool->clause, row)->size.least;
    return (double)clause_size_near(self->pool->clause, row, size && size < least ? least + size - 1 : size);
}

static double draw_choice(drawing *self, const key_row *row, double fallback) {
    int64_t count = 0;
    while (row->words[count].word)
        count++;
    int value = row->words[between(self, 0, count - 1)].value;
    /* Most values of a key that follows another do not go with it. */
    return (row->released >> value & 1) && (!row->follow || one_in(self, 2)) ? value : fallback;
}

static bool allows(const key_freedom *key, const key_row *row, double value) {
    for (size_t i = 0; i < key->value_count; i++)
        if (key->values[i] == value)
            return true;
    return key->mentioned && !key->value_count && (row->kind == KEY_REAL || row->released >> (int)value & 1);
}

/* `so_far` has the keys before this one. */
static double draw_value(drawing *self, const key_row *row, const rl_problem *so_far) {
    static const double factors[] = {1, -1, 0.5, -2, 0.1f, 1.25};
    const key_freedom *key = clause_key(self->pool->clause, row);
    double of_model = key_get(row, &self->model);
    if (self->copies_model && (row->kind == KEY_CHOICE || row->kind == KEY_REAL)) {
        bool follows = row->follow && of_model == key_default(row, &self->model);
        double value = follows ? key_default(row, so_far) : of_model;
        if (allows(key, row, value))
            return value;
    }
    if (key->value_count)
        return key->values[between(self, 0, (int64_t)key->value_count - 1)];
    if (row->required)
        return fit(self, row, draw_size_for(self, row));
    double fallback = key_default(row, so_far);
    if (!key->mentioned || row->kind == KEY_LIST)
        return fallback;
    if (row->kind == KEY_CHOICE)
        return draw_choice(self, row, fallback);
    if (row->kind == KEY_REAL)
        return one_in(self, 3) ? fallback : factors[between(self, 0, COUNT_OF(factors) - 1)];
    double excess = of_model - key_default(row, &self->model);
    return fit(self, row, (int64_t)(fallback + excess));
}

static bool draw_case(drawing *self, rl_problem *problem) {
    const accepts_clause *clause = self->pool->clause;
    random_case(&self->state, clause->op, CASE_SIZE_SMALL, &self->model);
    self->sizes = one_in(self, 4) ? SIZES_OF_MODEL : one_in(self, 4) ? SIZES_LARGE : SIZES_MIXED;
    self->copies_model = one_in(self, 3);
    self->multiple = one_in(self, 3) ? 1 << between(self, 3, 8) : 0;
    case_draft draft;
    draft_start_op(&draft, clause->op);
    for (const key_row *row = operations[clause->op]->keys; row->name; row++) {
        double value = draw_value(self, row, &draft.problem);
        if (row->required || value != key_default(row, &draft.problem))
            draft_put_named(&draft, row->name, value);
        else
            key_put(row, &draft.problem, value);
    }
    failure ignored;
    return draft_finish(&draft, problem, &ignored);
}

static void survey_sizes(case_pool *self, drawing *draw) {
    const key_row *keys = operations[self->clause->op]->keys;
    for (int i = 0; i < SURVEY_DRAWS; i++) {
        random_case(&draw->state, self->clause->op, CASE_SIZE_SMALL, &draw->model);
        for (const key_row *row = keys; row->name; row++)
            if (row->required)
                self->usual[row - keys] =
                    (int64_t)fmax(fmax(1, (double)self->usual[row - keys]), key_get(row, &draw->model));
    }
}

/* Returns the least work of the cases that it had to leave out. */
static double fill(case_pool *self, drawing *draw) {
    double least_left_out = INFINITY;
    for (int i = 0; i < MOST_DRAWS && self->count < POOL_SIZE; i++) {
        rl_problem *next = &self->cases[self->count];
        if (!draw_case(draw, next))
            continue;
        double work = case_work(next);
        if ((work > self->most_work && work >= least_left_out) || !clause_admits(self->clause, next))
            continue;
        if (work <= self->most_work)
            self->count++;
        else if (operation_of(next)->flops(next) > 0)
            least_left_out = work;
    }
    return least_left_out;
}

case_pool case_pool_draw(const accepts_clause *clause, bool for_card, uint64_t seed) {
    case_pool self = {.clause = clause,
                      .for_card = for_card,
                      .most_work = for_card ? 0x1p33 : 0x1p25,
                      .cases = allocate_zeroed(POOL_SIZE, sizeof *self.cases)};
    drawing draw = {.pool = &self, .state = seed};
    survey_sizes(&self, &draw);
    double least_left_out = fill(&self, &draw);
    /* The kernel accepts large cases alone. */
    if (self.count < POOL_SIZE / 30 && isfinite(least_left_out)) {
        self.most_work = 3 * least_left_out;
        fill(&self, &draw);
    }
    return self;
}

void case_pool_free(case_pool *self) {
    free(self->cases);
}
