#include "run/worker/run_off.h"

#include <math.h>

#include "measure/rounds.h"
#include "measure/statistics.h"
#include "util/clock.h"

enum {
    MOST_FINALISTS = 2 * FINALISTS + 1, /* after a long search, and with the default */
    LEAST_ROUNDS = 4,
    MOST_QUICK_ROUNDS = 24,
    MOST_ROUNDS = 96,
};

static const double contending = 1.25, still_contending = 1.04; /* times the best */
static const double tie = 0.997;                                /* which the default wins */
static const double block_seconds = 20e-3;

typedef struct {
    launch_train train;
    sample samples[MOST_ROUNDS];
    size_t sample_count;
    bool dropped;
} finalist;

/* Scores the finalists by paired ratios to the first, who therefore stays in. Returns how many contend. */
static size_t score_finalists(finalist *field, standing *places, size_t count) {
    double best = INFINITY;
    for (size_t i = 1; i < count; i++)
        places[i].score = places[0].score * estimate_ratio(field[i].samples, field[i].sample_count,
                                                           field[0].samples, field[0].sample_count, 0.95)
                                                .median;
    for (size_t i = 0; i < count; i++)
        best = fmin(best, places[i].score);
    size_t contenders = 0;
    for (size_t i = 0; i < count; i++) {
        field[i].dropped = i > 0 && places[i].score > still_contending * best;
        contenders += places[i].score <= still_contending * best;
    }
    return contenders;
}

/* The leading candidates that are open, or can be opened again, and then the default. */
static size_t gather_finalists(const standings *ranking, standing *places, size_t count, size_t most) {
    size_t finalists = 0;
    while (finalists < count && finalists < most && places[finalists].score <= contending * places[0].score &&
           contender_open(ranking->of, ranking->within, places[finalists].index, false))
        finalists++;
    for (size_t i = finalists; finalists && i < count; i++) {
        if (places[i].index != 0 || !attempt_is_correct(&ranking->of->attempts[0]))
            continue;
        standing moved = places[i];
        memmove(places + finalists + 1, places + finalists, (i - finalists) * sizeof *places);
        places[finalists] = moved;
        return finalists + 1;
    }
    return finalists;
}

static void run_round(finalist *field, size_t count, const run_settings *settings, int32_t round) {
    size_t order[MOST_FINALISTS];
    round_order(settings->check.seed, round, order, count);
    for (size_t i = 0; i < count; i++) {
        finalist *each = &field[order[i]];
        if (each->dropped)
            continue;
        double time = settings->sustained ? sample_sustained(&each->train, block_seconds)
                                          : sample_cold(each->train.sets[0], NULL);
        each->samples[each->sample_count++] = (sample){.round = round, .time_us = (float)time};
    }
}

void run_off(standings *ranking, size_t first) {
    const run_settings *settings = &ranking->within->worker->settings;
    bool careful = settings->effort.restarts && ranking->of->list.count > ranking->of->listed_count;
    standing *places = ranking->items + first;
    size_t count =
        gather_finalists(ranking, places, ranking->count - first, careful ? 2 * FINALISTS : FINALISTS);
    if (count < 2)
        return;
    finalist field[MOST_FINALISTS] = {0};
    for (size_t i = 0; i < count; i++) {
        field[i].train =
            (launch_train){.sets = &ranking->of->attempts[places[i].index].launch, .set_count = 1};
        choose_launch_path(&field[i].train, settings->sustained);
    }
    double deadline = seconds_now() + fmax(settings->time_cap_s, careful ? settings->effort.seconds : 0) / 8;
    for (int32_t round = 0; round < (careful ? MOST_ROUNDS : MOST_QUICK_ROUNDS); round++) {
        /* A throttled card favours the frugal candidate, and cold rounds rest it. */
        if (careful && !settings->sustained && round % LEAST_ROUNDS == 0)
            rounds_rest_if_throttled(field[0].train.sets[0]);
        run_round(field, count, settings, round);
        if ((round + 1) % LEAST_ROUNDS == 0 &&
            (score_finalists(field, places, count) == 1 || seconds_now() > deadline))
            break;
    }
    for (size_t i = 0; i < count; i++)
        places[i].score *= places[i].index == 0 ? tie : 1;
    standings_sort(places, count);
}
