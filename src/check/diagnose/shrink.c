#include "check/diagnose/shrink.h"

#include <string.h>

#include "case/case.h"
#include "plugin/label.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/text.h"

typedef struct {
    const launcher *model;
    uint64_t seed;
    wrongness_test *is_wrong;
    void *context;
    verdict *found;
    rl_problem smallest;
    double deadline;
} search;

/* Numbers aside: a smaller case may drop another count of terms. */
static bool same_cause(const char *one, const char *other) {
    for (;; one++, other++) {
        one += strspn(one, "0123456789");
        other += strspn(other, "0123456789");
        if (strchr(":,", *one) && strchr(":,", *other))
            return true;
        if (*one != *other)
            return false;
    }
}

/* A symptom or a traced element changes with the shape, though the fault does not. */
static bool is_alike(const verdict *one, const verdict *original) {
    return original->cause <= CAUSE_PARTIAL || original->cause == CAUSE_TRACED ||
           same_cause(one->diagnosis, original->diagnosis);
}

static bool fails(search *self, const rl_problem *problem, cause *traced) {
    workload work;
    failure ignored;
    if (!workload_create(self->model->work->device, problem, self->seed, &work, &ignored))
        return false;
    launcher *subject = launcher_open_like(self->model, problem, &work, &ignored);
    verdict found;
    bool wrong = subject && self->is_wrong(self->context, subject, traced != NULL, &found) &&
                 is_alike(&found, self->found);
    if (wrong && traced && found.cause == CAUSE_TRACED)
        blame(traced, CAUSE_TRACED, "%s", found.diagnosis);
    if (wrong) {
        case_key(problem, self->found->shrunk_case);
        candidate_label(&subject->candidate, self->found->shrunk_config);
    }
    if (subject)
        launcher_close(subject);
    workload_destroy(&work);
    return wrong;
}

static bool try_value(search *self, const key_row *key, double value) {
    char text[32];
    const char *word = key->words ? key_word_for(key->words, value) : NULL;
    TEXT_SET(text, "%.17g", value);
    rl_problem changed = self->smallest;
    failure ignored;
    if (value == key_get(key, &changed) || seconds_now() > self->deadline ||
        !case_set(&changed, key->name, word ? word : text, &ignored) || !fails(self, &changed, NULL))
        return false;
    self->smallest = changed;
    return true;
}

/* Keeping the remainder keeps a partial tile, which is where many faults are. */
static bool shrink_size(search *self, const key_row *key) {
    int64_t size = (int64_t)key_get(key, &self->smallest), top = 1;
    while (top * 2 <= size)
        top *= 2;
    int64_t tries[] = {1, size % 64 + 64, size / 8, size - top, size / 2, size - top / 2};
    for (size_t i = 0; i < COUNT_OF(tries); i++)
        if (tries[i] >= 1 && tries[i] < size && try_value(self, key, (double)tries[i]))
            return true;
    return false;
}

static bool is_size(const key_row *key) {
    return key->required || strcmp(key->name, "batch") == 0;
}

/* Sizes go first, since they make every later try cheaper. */
static bool shrink_once(search *self) {
    const key_row *keys = operation_of(&self->smallest)->keys;
    bool shrunk = false;
    for (const key_row *key = keys; key->name; key++)
        shrunk |= is_size(key) && shrink_size(self, key);
    for (const key_row *key = keys; key->name && !shrunk; key++)
        shrunk = !is_size(key) && try_value(self, key, key_default(key, &self->smallest));
    return shrunk;
}

void shrink_case(const launcher *subject, uint64_t seed, wrongness_test *is_wrong, void *context,
                 verdict *found, cause *traced) {
    const double most_seconds = 1;
    search self = {subject, seed, is_wrong, context, found, subject->problem, seconds_now() + most_seconds};
    while (shrink_once(&self))
        continue;
    if (found->cause <= CAUSE_PARTIAL && found->shrunk_case[0])
        fails(&self, &self.smallest, traced);
}
