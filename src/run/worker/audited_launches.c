#include "run/worker/audited_launches.h"

#include <math.h>

#include "util/clock.h"
#include "util/text.h"

enum { SOAKED_LAUNCHES = 400, MEMORY_TRIALS = 16, MOST_SLOW_REPEATS = 4 };

static void before(void *context, size_t set) {
    audited_launches *self = context;
    audit_before_launch(&self->checks, &self->inputs[set], self->sets[set], self->keeps_inputs);
}

static void after(void *context, size_t set) {
    audited_launches *self = context;
    if (self->judges)
        audit_after_launch(&self->checks, &self->inputs[set], self->sets[set]);
}

/* Launches that follow one another in place each add the last one's result. */
static bool accumulates(const launcher *subject) {
    formula computes = operation_of(&subject->problem)->reference(&subject->problem);
    return (subject->candidate.flags & RL_IN_PLACE) &&
           computes.products[computes.count - 1].epilogue.beta != 0;
}

void audited_launches_begin(audited_launches *self, audit checks, launch_train *train,
                            changing_inputs *inputs, bool sustained) {
    *self = (audited_launches){.checks = checks,
                               .observer = {before, after, self},
                               .sets = train->sets,
                               .inputs = inputs,
                               .judges = !(sustained && accumulates(train->sets[0]))};
    train->observer = &self->observer;
}

void audited_launches_soak(audited_launches *self, double seconds) {
    const verdict *found = self->checks.found;
    launcher *subject = self->sets[0];
    double deadline = seconds_now() + seconds;
    self->checks.launch_name = "repeated launch";
    self->checks.shares_inputs = false;
    for (int64_t i = found->checked_launches;
         i < SOAKED_LAUNCHES && self->checks.judges_all && !found->wrong && seconds_now() < deadline; i++) {
        before(self, 0);
        /* Slow loads and quick ones bring out different races. */
        if (i % 2)
            sample_cold(subject, NULL);
        else
            launcher_run(subject);
        audit_after_launch(&self->checks, &self->inputs[0], subject);
    }
}

static bool most_repeats_are_quicker(const double *repeats, int count, double fresh, bool on_card) {
    double least_gain_us = on_card ? 2 : 50;
    int slow_repeats = 0;
    for (int i = 0; i < count; i++)
        slow_repeats += repeats[i] > fmin(0.7 * fresh, fresh - least_gain_us);
    return slow_repeats <= MOST_SLOW_REPEATS;
}

/* Noise only slows a launch, so it cannot put most repeats below the quickest launch on new inputs. */
void audited_launches_test_memory(audited_launches *self) {
    verdict *found = self->checks.found;
    launcher *subject = self->sets[0];
    double fresh = INFINITY, repeats[MEMORY_TRIALS], quickest = INFINITY;
    bool judges = self->judges, on_card = subject->work->device->card != NULL, suspect = true;
    self->judges = true;
    for (int trials = 0; trials < MEMORY_TRIALS && suspect && !found->wrong;) {
        fresh = fmin(fresh, sample_cold(subject, &self->observer));
        self->keeps_inputs = true;
        quickest = fmin(quickest, repeats[trials++] = sample_cold(subject, &self->observer));
        self->keeps_inputs = false;
        suspect = most_repeats_are_quicker(repeats, trials, fresh, on_card);
    }
    /* Noise can keep step with that alternation, so new inputs also get an unbroken series. */
    for (int trials = 0; trials < MEMORY_TRIALS && suspect && !found->wrong; trials++) {
        fresh = fmin(fresh, sample_cold(subject, &self->observer));
        suspect = most_repeats_are_quicker(repeats, MEMORY_TRIALS, fresh, on_card);
    }
    self->judges = judges;
    if (!suspect || found->wrong)
        return;
    found->wrong = true;
    found->cause = CAUSE_VARYING;
    TEXT_SET(found->reason,
             "timing: it takes at least %.3g us on new inputs, but %.3g us on those of the last launch",
             fresh, quickest);
    TEXT_SET(found->diagnosis,
             "it memoises: it skips work when it knows the inputs, so its time says nothing about the work");
}
