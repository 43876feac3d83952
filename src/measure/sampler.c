#include "measure/sampler.h"

#include <math.h>

#include "device/card.h"
#include "measure/statistics.h"
#include "util/clock.h"
#include "util/memory.h"

enum {
    MOST_TRIES = 4,
    PATH_TRIALS = 9,
    PACK_TRIALS = 3,
    MOST_GATED_LAUNCHES = 128, /* the driver blocks when its queue is full, and the gate is still closed */
    MOST_BLOCK_LAUNCHES = 1 << 16,
};

static const double gate_seconds = 10e-3;
/* The host cannot queue shorter launches as fast as the card runs them. */
static const double host_bound_us = 15;

/* Whether a kernel's code is still in the SMs' caches is worth about 0.3 us, and would depend on who ran
 * before it. A short launch is therefore rehearsed, untimed, before the L2 is displaced. */
static const double rehearsed_below_us = 150;
/* Beyond this, how a launch is made is lost in the time that it takes. */
static const double path_matters_us = 500, path_trial_seconds = 1e-3;

static double time_on_host(launcher *subject) {
    double start = seconds_now();
    launcher_queue(subject);
    double elapsed = seconds_now() - start;
    launcher_end(subject);
    return 1e6 * elapsed;
}

/* False if the host fell behind the card, so that the time may include its own. */
static bool time_on_card(launcher *subject, const card_operations *card) {
    bool gated = !launcher_replays_graph(subject);
    /* With work still queued here, such as a large fill, an H200 takes up to 1.7 us longer over the launch.
     */
    launcher_wait(subject);
    card->displace_cache();
    if (gated)
        card->close_gate(gate_seconds);
    card->start_timer();
    launcher_queue(subject);
    bool host_was_ahead = card->stop_timer();
    card->open_gate();
    launcher_end(subject);
    subject->latest_us = card->timer_us();
    return host_was_ahead || gated;
}

static void begin_cold(launcher *subject, const launch_observer *observer) {
    if (observer)
        observer->before(observer->context, 0);
    launcher_begin(subject);
    launcher_restore_addend(subject);
    launcher_poison_scratch(subject);
}

static double time_cold(launcher *subject, const launch_observer *observer) {
    const card_operations *card = subject->work->device->card;
    if (card && subject->latest_us > 0 && subject->latest_us < rehearsed_below_us) {
        begin_cold(subject, NULL);
        launcher_queue(subject);
        /* The timed launch waits for the card anyway; only a result that must be fetched cannot. */
        if (subject->uncollected)
            launcher_end(subject);
    }
    begin_cold(subject, observer);
    if (!card)
        return time_on_host(subject);
    /* A retry depends on the host's pace alone, never on the time read. */
    for (int tries = 1; !time_on_card(subject, card) && tries < MOST_TRIES; tries++)
        begin_cold(subject, observer);
    return subject->latest_us;
}

double sample_cold(launcher *subject, const launch_observer *observer) {
    double time_us = time_cold(subject, observer);
    if (observer)
        observer->after(observer->context, 0);
    return time_us;
}

double sample_pack(launcher *subject) {
    double times[PACK_TRIALS];
    for (size_t i = 0; i < PACK_TRIALS; i++)
        times[i] = launcher_time_pack(subject);
    return estimate_median(times, PACK_TRIALS, 0.95).median;
}

static launcher *next_set(launch_train *train) {
    if (train->next_set >= train->set_count)
        train->next_set = 0;
    return train->sets[train->next_set++];
}

static double time_block(launch_train *train, size_t launches, bool gated) {
    launcher *first = train->sets[0];
    const card_operations *card = first->work->device->card;
    const launch_observer *observer = train->observer;
    size_t observed = (train->next_set + 1) % train->set_count; /* that of the first timed launch */
    if (observer)
        observer->before(observer->context, observed);
    for (size_t i = 0; i < train->set_count; i++) {
        launcher_begin(train->sets[i]);
        launcher_restore_addend(train->sets[i]);
    }
    if (card && gated)
        card->close_gate(gate_seconds);
    /* Untimed: it keeps the card busy while the host gets ahead. */
    launcher_queue(next_set(train));
    double start = seconds_now();
    if (card)
        card->start_timer();
    for (size_t i = 0; i < launches; i++)
        launcher_queue(next_set(train));
    double host_us = 1e6 * (seconds_now() - start);
    if (card) {
        card->stop_timer();
        card->open_gate();
    }
    launcher_end(first);
    for (size_t i = 1; i < train->set_count; i++)
        launcher_collect(train->sets[i]);
    double block_us = card ? card->timer_us() : host_us;
    if (observer)
        observer->after(observer->context, observed);
    return block_us / (double)launches;
}

double sample_sustained(launch_train *train, double block_seconds) {
    if (train->launch_us <= 0)
        train->launch_us = time_block(train, 2, true);
    bool gated = train->sets[0]->work->device->card && train->launch_us < host_bound_us;
    double launches = fmin(ceil(1e6 * block_seconds / fmax(train->launch_us, 1e-3)),
                           gated ? MOST_GATED_LAUNCHES : MOST_BLOCK_LAUNCHES);
    train->launch_us = time_block(train, (size_t)launches, gated);
    return train->launch_us;
}

void set_launch_path(launch_train *train, bool direct) {
    for (size_t i = 0; i < train->set_count; i++)
        train->sets[i]->direct = direct;
}

static double try_path(launch_train *train, bool direct, bool sustained) {
    set_launch_path(train, direct);
    return sustained ? sample_sustained(train, path_trial_seconds)
                     : sample_cold(train->sets[0], train->observer);
}

void choose_launch_path(launch_train *train, bool sustained) {
    const launcher *first = train->sets[0];
    if (!first->graph || first->facts.kernel_count < 2 || try_path(train, false, sustained) > path_matters_us)
        return;
    double gains[PATH_TRIALS];
    for (size_t i = 0; i < PATH_TRIALS; i++)
        gains[i] = try_path(train, false, sustained) - try_path(train, true, sustained);
    set_launch_path(train, estimate_median(gains, PATH_TRIALS, 0.95).median > 0);
}

double sample_launch_floor(const device *on) {
    if (!on->card)
        return NAN;
    plugin empty = {.kernel = {.launch = on->card->queue_empty_kernel}, .index = -1};
    workload nothing = {.device = on};
    failure why;
    launcher *subject =
        launcher_open(&empty, &(rl_problem){0}, &on->limits, &(rl_candidate){0}, &nothing, 0, &why);
    if (!subject)
        return NAN;
    double times[51];
    for (size_t i = 0; i < COUNT_OF(times); i++)
        times[i] = sample_cold(subject, NULL);
    launcher_close(subject);
    return estimate_median(times, COUNT_OF(times), 0.95).median;
}
