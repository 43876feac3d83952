/* Rounds, intervals and roofs, on a made-up card whose timer the test controls. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "case/case.h"
#include "device/card.h"
#include "measure/roof.h"
#include "measure/rounds.h"
#include "measure/statistics.h"
#include "util/memory.h"
#include "util/random.h"

static struct {
    double slowdown, drift, noise, last_us;
    uint64_t random;
} made_up;

static double uniform(uint64_t *state) {
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

static int launch(rl_call *call) {
    made_up.slowdown *= 1 + made_up.drift;
    made_up.last_us = (double)call->candidate->data[0] * made_up.slowdown *
                      (1 + made_up.noise * (uniform(&made_up.random) - 0.5));
    return 0;
}

static void *capture(int (*queue)(rl_call *), rl_call *call, launch_facts *facts, bool *empty) {
    (void)queue, (void)facts;
    *empty = false;
    return call;
}

static void replay(void *graph) {
    launch(graph);
}

static void discard(void *graph) {
    (void)graph;
}

static bool wait_for_all(failure *why) {
    (void)why;
    return true;
}

static void nothing(void) {}

static bool host_was_ahead(void) {
    return true;
}

static double timer_us(void) {
    return made_up.last_us;
}

static const card_operations card = {
    .capture = capture,
    .replay = replay,
    .discard = discard,
    .wait_for_all = wait_for_all,
    .displace_cache = nothing,
    .open_gate = nothing,
    .start_timer = nothing,
    .stop_timer = host_was_ahead,
    .timer_us = timer_us,
};

/* The speed-up of a kernel of 100 us over a baseline of 110. */
static estimate race(double drift, double noise, double time_cap_s, timing_conditions *conditions) {
    made_up.slowdown = 1, made_up.drift = drift, made_up.noise = noise, made_up.random = 1;
    failure why;
    device on;
    assert_true(device_open(DEVICE_HOST, &on, &why));
    on.card = &card;
    plugin from = {.kernel = {.launch = launch}};
    workload work = {.device = &on};
    launcher *launchers[2];
    runner runners[2];
    for (size_t i = 0; i < 2; i++) {
        rl_candidate candidate = {.data = {110 - 10 * i}};
        launchers[i] = launcher_open(&from, &(rl_problem){0}, &on.limits, &candidate, &work, 0, &why);
        runners[i] = (runner){
            .train = {.sets = &launchers[i], .set_count = 1}, .is_baseline = i == 0, .picks = PICK_TUNED};
    }
    rounds_run(runners, 2, &(round_rules){.precision = 0.005, .time_cap_s = time_cap_s, .seed = 3},
               conditions);
    estimate ratio = estimate_ratio(runners[0].samples, runners[0].sample_count, runners[1].samples,
                                    runners[1].sample_count, 0.95);
    for (size_t i = 0; i < 2; i++) {
        launcher_close(launchers[i]);
        free(runners[i].samples);
    }
    return ratio;
}

static void drift_cancels(void **state) {
    (void)state;
    timing_conditions conditions;
    assert_float_equal(race(0.004, 0, 1e6, &conditions).median, 1.1, 1e-4);
}

static void rounds_go_on_until_the_interval_is_narrow(void **state) {
    (void)state;
    timing_conditions conditions;
    estimate ratio = race(0, 0.1, 1e6, &conditions);
    assert_string_equal(conditions.stopped_by, "precision");
    assert_true(ratio.high - ratio.low <= 0.01 * ratio.median && ratio.low < 1.1 && 1.1 < ratio.high);
    ratio = race(0, 0.1, 0, &conditions);
    assert_string_equal(conditions.stopped_by, "time cap");
    assert_true(ratio.high - ratio.low > 0.01 * ratio.median);
}

static void each_pair_of_rounds_is_balanced(void **state) {
    (void)state;
    for (size_t count = 1; count <= 9; count++) {
        for (int32_t round = 0; round < 40; round += 2) {
            size_t order[9], places[9] = {0};
            for (int32_t half = 0; half < 2; half++) {
                round_order(count, round + half, order, count);
                for (size_t i = 0; i < count; i++)
                    places[order[i]] += i + 1;
            }
            for (size_t i = 0; i < count; i++)
                assert_int_equal(places[i], count + 1);
        }
    }
}

static void intervals_cover_the_median_of_skewed_data(void **state) {
    (void)state;
    uint64_t random = 5;
    int covered = 0;
    for (int trial = 0; trial < 2000; trial++) {
        double values[100];
        size_t count = 10 + random_below(&random, 90);
        for (size_t i = 0; i < count; i++)
            values[i] = -log(1 - uniform(&random));
        estimate found = estimate_median(values, count, 0.95);
        covered += found.low <= log(2) && log(2) <= found.high;
    }
    assert_in_range(covered, 1900, 1970);
    assert_true(isnan(estimate_median((double[]){1, 2, 3, 4, 5}, 5, 0.95).low));
}

static rl_problem parsed(const char *text) {
    rl_problem problem;
    failure why;
    assert_true(case_parse(text, &problem, &why));
    return problem;
}

static void a_roof_follows_the_instructions_and_the_precision(void **state) {
    (void)state;
    static const roof_record roofs[] = {
        {"dram", "", "", 4000},
        {"ffma", "f32", "f32", 60},
        {"mma.m16n8k16", "f16", "f32", 300},
        {"mma.m16n8k16", "f16", "f16", 600},
        {"wgmma", "f16", "f32", 900},
    };
    const size_t count = COUNT_OF(roofs);
    rl_problem large = parsed("gemm m=4096 n=4096 k=4096"), half = parsed("gemm m=8 n=8 k=8 acc=f16");
    rl_problem single = parsed("gemm m=8 n=8 k=8 type=f32"), thin = parsed("gemm m=1 n=1000 k=1000");
    assert_ptr_equal(roof_for(roofs, count, &large, RL_INSTRUCTION_UNDECLARED), &roofs[4]);
    assert_ptr_equal(roof_for(roofs, count, &large, RL_INSTRUCTION_MMA_M16N8K16), &roofs[2]);
    assert_ptr_equal(roof_for(roofs, count, &half, RL_INSTRUCTION_MMA_M16N8K16), &roofs[3]);
    assert_ptr_equal(roof_for(roofs, count, &large, RL_INSTRUCTION_FFMA), &roofs[1]);
    assert_ptr_equal(roof_for(roofs, count, &single, RL_INSTRUCTION_UNDECLARED), &roofs[1]);
    assert_null(roof_for(roofs, count, &large, RL_INSTRUCTION_MMA_M16N8K8));
    assert_float_equal(roof_fraction(roofs, count, &roofs[2], &large, 2 * 0x1p37 / 300e6), 0.5, 1e-6);
    assert_float_equal(roof_fraction(roofs, count, &roofs[2], &thin, 2.004), 0.25, 1e-6);
}

static void eight_bit_cases_have_their_own_roofs_and_int4_those_of_16_bits(void **state) {
    (void)state;
    static const roof_record roofs[] = {
        {"mma.m16n8k16", "f16", "f32", 600}, {"wgmma", "f16", "f32", 900},
        {"mma.m16n8k32", "i8", "i32", 1200}, {"wgmma", "e4m3", "f32", 1790},
        {"wgmma", "i8", "i32", 1780},        {"wgmma", "tf32", "f32", 450},
    };
    static const struct {
        const char *keys;
        rl_instruction instruction;
        int roof;
    } expected[] = {
        {"type=e5m2 acc=fast", RL_INSTRUCTION_UNDECLARED, 3},
        {"type=e4m3", RL_INSTRUCTION_WGMMA, 3},
        {"type=e4m3", RL_INSTRUCTION_MMA_M16N8K32, 0},
        {"type=i8", RL_INSTRUCTION_MMA_M16N8K32, 2},
        {"type=i8", RL_INSTRUCTION_UNDECLARED, 4},
        {"b_type=i4", RL_INSTRUCTION_UNDECLARED, 1},
        {"type=f32 mul=tf32", RL_INSTRUCTION_WGMMA, 5},
    };
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        char text[64];
        snprintf(text, sizeof text, "gemm m=8 n=8 k=8 %s", expected[i].keys);
        rl_problem problem = parsed(text);
        assert_ptr_equal(roof_for(roofs, COUNT_OF(roofs), &problem, expected[i].instruction),
                         &roofs[expected[i].roof]);
    }
    /* Or the 8-bit roofs would double the limit of every 16-bit case. */
    assert_float_equal(peaks_of_roofs(roofs, COUNT_OF(roofs)).flops_per_second, 900e12, 1e9);
}

static void times_beyond_the_peaks_are_errors(void **state) {
    (void)state;
    const rl_device hopper = {.compute_capability = 90,
                              .sm_count = 132,
                              .clock_hz = 1.98e9,
                              .l2_bytes = 50 << 20,
                              .memory_bytes_per_second = 4.8e12};
    rl_problem large = parsed("gemm m=4096 n=4096 k=8192"), thin = parsed("gemm m=1 n=16384 k=16384");
    failure why;
    const measured_peaks none = {0}, low = {400e12, 2e12}, high = {1100e12, 4.8e12};
    for (int i = 0; i < 2; i++) {
        assert_true(time_is_possible(&hopper, i ? low : none, &large, false, 260, &why));
        assert_false(time_is_possible(&hopper, i ? low : none, &large, false, 250, &why));
        assert_true(time_is_possible(&hopper, i ? low : none, &large, true, 250, &why));
        assert_true(time_is_possible(&hopper, i ? low : none, &thin, false, 102, &why));
        assert_false(time_is_possible(&hopper, i ? low : none, &thin, true, 100, &why));
    }
    assert_true(time_is_possible(&hopper, high, &large, false, 201, &why));
    assert_false(time_is_possible(&hopper, high, &large, false, 199, &why));
    assert_true(time_is_possible(&hopper, high, &thin, false, 82, &why));
    assert_false(time_is_possible(&hopper, high, &thin, false, 80, &why));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drift_cancels),
        cmocka_unit_test(rounds_go_on_until_the_interval_is_narrow),
        cmocka_unit_test(each_pair_of_rounds_is_balanced),
        cmocka_unit_test(intervals_cover_the_median_of_skewed_data),
        cmocka_unit_test(a_roof_follows_the_instructions_and_the_precision),
        cmocka_unit_test(eight_bit_cases_have_their_own_roofs_and_int4_those_of_16_bits),
        cmocka_unit_test(times_beyond_the_peaks_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
