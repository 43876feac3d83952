#include "measure/rounds.h"

#include <math.h>
#include <stdlib.h>

#include "device/sensors.h"
#include "measure/statistics.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/random.h"
#include "util/text.h"

enum {
    LEAST_ROUNDS = 10,
    LEAST_COMPARISON_ROUNDS = 20, /* its intervals are at 99% over the whole report */
    MOST_ROUNDS = 4000,
};

static const double burst_seconds = 30e-3, rest_seconds = 0.2;
/* Long enough that each contender runs at the clock which its own power draw allows. */
static const double block_seconds = 40e-3;
static const double most_settling_seconds = 3, settling_window_seconds = 0.25;

void round_order(uint64_t seed, int32_t round, size_t *order, size_t count) {
    uint64_t state = seed ^ ((uint64_t)(round / 2) << 32);
    random_permutation(&state, order, count);
    for (size_t i = 0; round % 2 && i < count / 2; i++) {
        size_t first = order[i];
        order[i] = order[count - 1 - i];
        order[count - 1 - i] = first;
    }
}

static bool is_within(estimate value, double precision) {
    return (value.high - value.low) / 2 <= precision * value.median;
}

static bool ratio_is_within(const runner *first, const runner *second, double precision) {
    return is_within(
        estimate_ratio(first->samples, first->sample_count, second->samples, second->sample_count, 0.95),
        precision);
}

static const runner *fastest_baseline(const runner *runners, size_t count, int field) {
    const runner *fastest = NULL;
    double least = INFINITY;
    for (const runner *each = runners; each < runners + count; each++) {
        if (!each->is_baseline || each->field != field)
            continue;
        double time = estimate_time(each->samples, each->sample_count, 0.95).median;
        if (time < least) {
            least = time;
            fastest = each;
        }
    }
    return fastest;
}

static bool is_comparison(const runner *runners, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (runners[i].lineage)
            return true;
    return false;
}

static bool speedup_is_precise(const runner *subject, const runner *runners, size_t count, double precision) {
    const runner *baseline = fastest_baseline(runners, count, subject->field);
    return baseline ? ratio_is_within(baseline, subject, precision)
                    : is_within(estimate_time(subject->samples, subject->sample_count, 0.95), precision);
}

static bool change_is_precise(const runner *subject, const runner *runners, double precision) {
    for (const runner *other = runners; subject->lineage && other < subject; other++)
        if (other->lineage == subject->lineage && (other->picks & subject->picks) &&
            !ratio_is_within(subject, other, precision))
            return false;
    return true;
}

/* A comparison waits for old against new alone, since the baselines have no part in its verdict. */
static bool all_precise(const runner *runners, size_t count, double precision) {
    bool comparing = is_comparison(runners, count);
    for (const runner *each = runners; each < runners + count; each++)
        if (each->picks && !(comparing ? change_is_precise(each, runners, precision)
                                       : speedup_is_precise(each, runners, count, precision)))
            return false;
    return true;
}

/* Runs the contenders until their pace has stopped changing. */
static void settle_clock(runner *runners, size_t count) {
    double previous = INFINITY;
    for (double start = seconds_now(); seconds_now() - start < most_settling_seconds;) {
        double sum = 0, rounds = 0, window_start = seconds_now();
        do {
            for (size_t i = 0; i < count; i++)
                sum += sample_sustained(&runners[i].train, block_seconds / 4);
            rounds++;
        } while (seconds_now() - window_start < settling_window_seconds);
        if (fabs(sum / rounds / previous - 1) < 0.01)
            return;
        previous = sum / rounds;
    }
}

void rounds_rest_if_throttled(launcher *waker) {
    if (sensors_throttle_reasons())
        sleep_seconds(rest_seconds);
    /* Unrecorded, so that no sample is the one that wakes the card. */
    sample_cold(waker, NULL);
}

static void run_round(runner *runners, size_t count, const round_rules *rules, int32_t round, size_t *order) {
    round_order(rules->seed, round, order, count);
    for (size_t i = 0; i < count; i++) {
        runner *each = &runners[order[i]];
        double time = rules->sustained ? sample_sustained(&each->train, block_seconds)
                                       : sample_cold(each->train.sets[0], each->train.observer);
        *ARRAY_PUSH(each->samples, each->sample_count) = (sample){.round = round, .time_us = (float)time};
    }
}

static void flag_throttled(runner *runners, size_t count, size_t first_round) {
    for (runner *each = runners; each < runners + count; each++)
        for (size_t i = first_round; i < each->sample_count; i++)
            each->samples[i].throttled = true;
}

void rounds_run(runner *runners, size_t count, const round_rules *rules, timing_conditions *conditions) {
    size_t *order = allocate_zeroed(count, sizeof *order);
    if (rules->sustained)
        settle_clock(runners, count);
    else
        rounds_rest_if_throttled(runners[0].train.sets[0]);
    const int32_t least = is_comparison(runners, count) ? LEAST_COMPARISON_ROUNDS : LEAST_ROUNDS;
    const char *stopped_by = NULL;
    uint64_t all_reasons = 0;
    int32_t rounds = 0, next_look = least;
    for (double start = seconds_now(); !stopped_by;) {
        size_t first_round = (size_t)rounds;
        for (double burst_start = seconds_now();
             !stopped_by && seconds_now() - burst_start < burst_seconds;) {
            run_round(runners, count, rules, rounds++, order);
            if (rounds % 2 || rounds < least)
                continue;
            bool capped = seconds_now() - start >= rules->time_cap_s || rounds >= MOST_ROUNDS;
            /* Looking seldom keeps a lucky interval from ending the rounds. */
            if (rounds < next_look && !capped)
                continue;
            next_look = rounds + rounds / 2;
            stopped_by = all_precise(runners, count, rules->precision) ? "precision"
                         : capped                                      ? "time cap"
                                                                       : NULL;
        }
        uint64_t reasons = sensors_throttle_reasons();
        all_reasons |= reasons;
        if (reasons)
            flag_throttled(runners, count, first_round);
        if (reasons && !stopped_by && !rules->sustained)
            rounds_rest_if_throttled(runners[0].train.sets[0]);
    }
    TEXT_SET(conditions->stopped_by, "%s", stopped_by);
    sensors_read(all_reasons, conditions);
    free(order);
}
