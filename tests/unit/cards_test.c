/* Roofs, limits and reports on the known cards. */
#include "report_reading.h"

#include "case/case.h"
#include "device/known_cards.h"
#include "measure/roof.h"
#include "ops/operation.h"
#include "util/memory.h"

/* The most that each can do with fp16 operands, from its data sheet. GeForce cards run 18% above its clock.
 */
static const struct {
    const char *name;
    roof_record top;
    double gbps;
} cards[] = {
    {"p40", {"ffma", "f32", "f32", 11.8}, 346},
    {"v100", {"mma.m8n8k4", "f16", "f32", 125}, 897},
    {"t4", {"mma.m16n8k8", "f16", "f32", 65}, 320},
    {"a100", {"mma.m16n8k16", "f16", "f32", 312}, 1555},
    {"a100-1g.5gb", {"mma.m16n8k16", "f16", "f32", 40.4}, 194},
    {"orin", {"mma.m16n8k16", "f16", "f32", 42.5}, 204.8},
    {"rtx4090", {"mma.m16n8k16", "f16", "f16", 1.18 * 330}, 1008},
    {"b200", {"vendor GEMM", "f16", "f32", 2250}, 7672},
    {"rtx5090", {"mma.m16n8k16", "f16", "f16", 1.18 * 419}, 1792},
};

static const char large[] = "gemm m=8192 n=8192 k=8192 acc=f16", thin[] = "gemm m=1 n=32768 k=32768 acc=f16";

typedef struct {
    rl_device attributes;
    roof_record roofs[3];
    rl_problem large, thin;
    double large_us, thin_us; /* at the data sheet's rates */
} trial;

/* The roofs read a tenth below the data sheet. */
static trial trial_on(size_t index) {
    trial made = {
        .roofs = {{"dram", "", "", 0.9 * cards[index].gbps}, {"ffma", "f32", "f32", 1}, cards[index].top}};
    made.roofs[2].rate *= 0.9;
    failure why;
    assert_true(known_card_named(cards[index].name, &made.attributes, &why));
    assert_true(case_parse(large, &made.large, &why) && case_parse(thin, &made.thin, &why));
    made.large_us = operation_of(&made.large)->flops(&made.large) / cards[index].top.rate / 1e6;
    made.thin_us = operation_of(&made.thin)->least_bytes(&made.thin) / cards[index].gbps / 1e3;
    return made;
}

static void a_perfect_kernel_is_possible_and_a_far_faster_one_is_not(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        trial on = trial_on(i);
        measured_peaks peaks = peaks_of_roofs(on.roofs, COUNT_OF(on.roofs));
        failure why;
        if (!time_is_possible(&on.attributes, peaks, &on.large, false, on.large_us, &why) ||
            !time_is_possible(&on.attributes, peaks, &on.thin, false, on.thin_us, &why))
            fail_msg("%s: %s", cards[i].name, why.text);
        assert_false(time_is_possible(&on.attributes, peaks, &on.large, false, on.large_us / 2.5, &why));
        assert_false(time_is_possible(&on.attributes, peaks, &on.thin, false, on.thin_us / 1.3, &why));
    }
}

static void the_data_sheets_int8_rates_are_possible_and_far_higher_ones_are_not(void **state) {
    (void)state;
    static const struct {
        const char *name;
        double tops;
    } rates[] = {{"p40", 47},      {"t4", 130},    {"a100", 623},   {"orin", 85},
                 {"rtx4090", 660}, {"b200", 4500}, {"rtx5090", 838}};
    rl_problem problem;
    failure why;
    assert_true(case_parse("gemm m=16384 n=16384 k=16384 type=i8", &problem, &why));
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        rl_device card;
        assert_true(known_card_named(rates[i].name, &card, &why));
        double time_us = operation_of(&problem)->flops(&problem) / rates[i].tops / 1e6;
        if (!time_is_possible(&card, (measured_peaks){0}, &problem, false, time_us, &why))
            fail_msg("%s: %s", rates[i].name, why.text);
        assert_false(time_is_possible(&card, (measured_peaks){0}, &problem, false, time_us / 1.3, &why));
    }
}

static void a_report_holds_kernels_against_the_cards_top_roof(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        trial on = trial_on(i);
        invented_run run = {.kernels = "mine",
                            .compute_capability = on.attributes.compute_capability,
                            .roofs = on.roofs,
                            .roof_count = COUNT_OF(on.roofs)};
        invented_begin(&run, db);
        invented_add(&run, (invented_case){.text = large}, RESULTS(TIMED("mine", on.large_us / 0.9 * 2)));
        invented_add(&run, (invented_case){.text = thin}, RESULTS(TIMED("mine", on.thin_us / 0.9 * 2)));
        assert_int_equal(summarise(&run), EXIT_FINE);
        assert_says("a median of 50% of its own roof");
        assert_says(cards[i].top.name);
        assert_omits("above its roof");
        assert_int_equal(strstr(page, "top roof is the fastest thing measured") != NULL,
                         strcmp(cards[i].name, "b200") == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_perfect_kernel_is_possible_and_a_far_faster_one_is_not),
        cmocka_unit_test(the_data_sheets_int8_rates_are_possible_and_far_higher_ones_are_not),
        cmocka_unit_test(a_report_holds_kernels_against_the_cards_top_roof),
    };
    return cmocka_run_group_tests(tests, open_database, close_database);
}
