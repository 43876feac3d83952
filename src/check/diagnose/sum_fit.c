#include "check/diagnose/sum_fit.h"

#include <inttypes.h>
#include <stdlib.h>

#include "check/diagnose/epilogue_model.h"
#include "util/memory.h"
#include "util/text.h"

typedef enum { ALPHA_COMPOUNDS, ACTIVATES_RUNNING_SUM, ACTIVATES_EACH_SLICE, ONE_SLICE } slice_mistake;

typedef struct {
    slice_mistake kind;
    int64_t slice, begin;
} slicing;

static double slice_sum(const evidence *from, const specimen *one, int64_t begin, int64_t slice) {
    return sums_over(one, begin, smaller(begin + slice, from->length)).sum;
}

static bool slicing_explains(const evidence *from, const specimen *one, const void *mistake) {
    const slicing *how = mistake;
    epilogue_model model = right_epilogue(from);
    if (how->kind == ONE_SLICE)
        return model_gives(from, one, &model, slice_sum(from, one, how->begin, how->slice));
    double sum = 0, running = 0;
    for (int64_t begin = 0; begin < from->length; begin += how->slice) {
        double part = slice_sum(from, one, begin, how->slice),
               scaled = model.alpha * part + (begin ? 0 : model.beta * one->c);
        sum = model.alpha * sum + part;
        running =
            how->kind == ACTIVATES_RUNNING_SUM ? model.act(running + scaled) : running + model.act(scaled);
    }
    return how->kind == ALPHA_COMPOUNDS ? model_gives(from, one, &model, sum)
                                        : fabs(one->got - running) <= 3 * one->tolerance;
}

static bool slicing_fits(const evidence *from, slicing how) {
    return evidence_supports(from, slicing_explains, &how, 64);
}

static bool try_slice(const evidence *from, int64_t slice, bool declared, cause *found) {
    if (from->epilogue.alpha != 1 && slicing_fits(from, (slicing){ALPHA_COMPOUNDS, slice, 0}))
        return blame(found, CAUSE_PLAIN, "alpha is applied per split-K slice, to the running sum");
    if (from->epilogue.act != RL_ACT_NONE && bits_convince(from->bits, 0x1p12) &&
        (slicing_fits(from, (slicing){ACTIVATES_RUNNING_SUM, slice, 0}) ||
         slicing_fits(from, (slicing){ACTIVATES_EACH_SLICE, slice, 0})))
        return blame(found, CAUSE_PLAIN,
                     "the activation is applied per split-K slice, before the sum is complete");
    for (int64_t begin = 0; declared && begin < from->length; begin += slice)
        if (slicing_fits(from, (slicing){ONE_SLICE, slice, begin}))
            return blame(found, CAUSE_PLAIN,
                         "only one split-K slice is summed: %s from %" PRId64 " to %" PRId64, from->sum_name,
                         begin, smaller(begin + slice, from->length) - 1);
    return false;
}

/* Kernels round a slice up to their step along k, which they need not declare. */
static bool try_slices(const evidence *from, int slices, bool declared, cause *found) {
    int64_t even = (from->length + slices - 1) / slices, tried = 0;
    for (int64_t step = 1; step <= 256; step *= 2) {
        int64_t slice = (even + step - 1) / step * step;
        if (slice != tried && slice < from->length && try_slice(from, slice, declared, found))
            return true;
        tried = slice;
    }
    return false;
}

bool blame_slices(const evidence *from, cause *found) {
    int declared = from->done->subject->candidate.split_k;
    if (declared > 1)
        return try_slices(from, declared, true, found);
    for (int slices = 2; slices <= 8; slices++)
        if (try_slices(from, slices, false, found))
            return true;
    return false;
}

/* The terms from `begin` to before `end` count so many `times`. */
typedef struct {
    int64_t begin, end;
    int times;
} term_range;

typedef struct {
    const evidence *from;
    double *before[MOST_SPECIMENS]; /* for each wrong output, the sum of the terms before each k */
    term_range best;
    double least_residual;
} range_search;

static bool range_explains(const evidence *from, const specimen *one, const void *mistake) {
    const term_range *range = mistake;
    epilogue_model model = right_epilogue(from);
    return model_gives(from, one, &model,
                       one->whole.sum + (range->times - 1) * sums_over(one, range->begin, range->end).sum);
}

static void try_range(range_search *self, term_range range) {
    const evidence *from = self->from;
    epilogue_model model = right_epilogue(from);
    double residual = 0;
    for (int i = 0; i < from->wrong.count; i++) {
        const specimen *one = &from->wrong.items[i];
        double sum =
            one->whole.sum + (range.times - 1) * (self->before[i][range.end] - self->before[i][range.begin]);
        if (!model_gives(from, one, &model, sum))
            return;
        residual += fabs(one->got - model.act(model.alpha * sum + model.beta * one->c));
    }
    if (residual < self->least_residual) {
        self->least_residual = residual;
        self->best = range;
    }
}

/* Any range at either end, and inside those of a tile's length. */
static double search_ranges(range_search *self) {
    int64_t length = self->from->length;
    int64_t tried = 1;
    for (int times = 0; times <= 2; times += 2)
        for (int64_t k = 0; k < length; k++) {
            try_range(self, (term_range){k, length, times});
            try_range(self, (term_range){0, k + 1, times});
            tried += 2;
            for (int64_t tile = 1; tile <= 256 && k % tile == 0 && k + tile < length; tile *= 2, tried++)
                try_range(self, (term_range){k, k + tile, times});
        }
    return (double)tried;
}

/* 1 or -1 if those terms have that sign in too many wrong outputs for chance; else 0. */
static int common_sign(const evidence *from, term_range range) {
    int total = 0;
    FOR_EACH_SPECIMEN(one, &from->wrong)
    total += from->epilogue.alpha * sums_over(one, range.begin, range.end).sum < 0 ? -1 : 1;
    return abs(total) == from->wrong.count && from->wrong.count >= 10 ? total / from->wrong.count : 0;
}

static bool name_range(const evidence *from, term_range range, cause *found) {
    int64_t count = range.end - range.begin;
    const char *verb = count == 1 ? "is" : "are";
    const char *fate = !range.times           ? "dropped"
                       : has_few_scales(from) ? "scaled wrongly, or added twice"
                                              : "added twice";
    if (range.times == 0 && count < from->length && from->epilogue.act == RL_ACT_RELU &&
        common_sign(from, range) < 0)
        return blame(found, CAUSE_PLAIN,
                     "the activation is applied to a partial sum: terms %" PRId64 " to %" PRId64
                     " are lost wherever they add up to less than 0",
                     range.begin, range.end - 1);
    if (count == from->length)
        return range.times
                   ? blame(found, CAUSE_PLAIN, "the sum is doubled: it is added twice, or scaled by 2")
                   : blame(found, CAUSE_PARTIAL, "the sum is 0: nothing of it reaches the wrong outputs");
    if (range.begin > 0 && range.end < from->length)
        return blame(found, CAUSE_PLAIN, "%" PRId64 " %s of the sum, from number %" PRId64 " on, %s %s",
                     count, count == 1 ? "term" : "terms", range.begin, verb, fate);
    return blame(found, CAUSE_PLAIN, "the %s %" PRId64 " of %s %s %s", range.begin ? "last" : "first", count,
                 from->sum_name, verb, fate);
}

bool blame_range(const evidence *from, cause *found) {
    range_search self = {.from = from, .least_residual = INFINITY};
    for (int i = 0; i < from->wrong.count; i++) {
        const specimen *one = &from->wrong.items[i];
        self.before[i] = allocate_zeroed((size_t)from->length + 1, sizeof(double));
        for (int64_t k = 0; k < from->length; k++)
            self.before[i][k + 1] = self.before[i][k] + (double)one->a[k] * one->b[k];
    }
    double tried = search_ranges(&self);
    for (int i = 0; i < from->wrong.count; i++)
        free(self.before[i]);
    return isfinite(self.least_residual) && evidence_supports(from, range_explains, &self.best, tried) &&
           name_range(from, self.best, found);
}
