/* Properties of ranges, ties and overrides, on seeded random input. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "case/case.h"
#include "case/random_case.h"
#include "case/suite.h"
#include "ops/operation.h"
#include "util/memory.h"
#include "util/random.h"
#include "util/text.h"

static suite expanded(const char *text) {
    suite cases = {0};
    failure why;
    if (!suite_add(&cases, text, &why))
        fail_msg("%s: %s", text, why.text);
    return cases;
}

static void a_range_is_the_list_of_its_values(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 400; trial++) {
        bool multiplies = trial % 2;
        int64_t last = 2 + (int64_t)random_below(&seed, (UINT64_C(2) << random_below(&seed, 31)) - 1);
        last = last > KEY_LARGEST_SIZE ? KEY_LARGEST_SIZE : last;
        int64_t first = 1 + (int64_t)random_below(&seed, (uint64_t)(multiplies ? last / 100 + 1 : last));
        int64_t by = multiplies ? 2 + (int64_t)random_below(&seed, 9)
                                : last / 40 + 1 + (int64_t)random_below(&seed, (uint64_t)last / 2);
        char text[128];
        TEXT_SET(text, "gemm m=%" PRId64 ":%" PRId64 ":%s%" PRId64 " n=1 k=1", first, last,
                 multiplies ? "x" : "", by);
        suite cases = expanded(text);
        size_t count = 0;
        for (int64_t value = first; value <= last; value = multiplies ? value * by : value + by, count++)
            assert_true(count < cases.entry_count && cases.entries[count].problem.gemm.m == value);
        assert_int_equal(cases.entry_count, count);
        suite_free(&cases);
    }
}

/* Each size is a number or a tie. The case must be that of the numbers at the ends of the chains, if all end.
 */
static void ties_read_as_their_numbers_or_are_a_cycle(void **state) {
    (void)state;
    enum { SIZES = 5 };
    static const char *const names[SIZES] = {"m", "k0", "n0", "n1", "batch"};
    uint64_t seed = 2;
    int cycles = 0;
    for (int trial = 0; trial < 500; trial++) {
        size_t target[SIZES], order[SIZES]; /* SIZES and above stand for themselves, as numbers */
        for (size_t i = 0; i < SIZES; i++)
            target[i] = random_below(&seed, 2 * SIZES);
        random_permutation(&seed, order, SIZES);
        char tied[128] = "b2b", plain[128] = "b2b";
        bool ends = true;
        for (const size_t *key = order; key < order + SIZES; key++) {
            size_t end = target[*key];
            for (int step = 0; step < SIZES && end < SIZES; step++)
                end = target[end];
            ends &= end >= SIZES;
            TEXT_APPEND(plain, " %s=%zu", names[*key], end);
            if (target[*key] < SIZES)
                TEXT_APPEND(tied, " %s=%s", names[*key], names[target[*key]]);
            else
                TEXT_APPEND(tied, " %s=%zu", names[*key], end);
        }
        rl_problem single, wanted;
        failure why;
        assert_int_equal(case_parse(tied, &single, &why), ends);
        if (!ends) {
            assert_non_null(strstr(why.text, "cycle"));
            cycles++;
            continue;
        }
        suite cases = expanded(tied);
        assert_true(case_parse(plain, &wanted, &why));
        assert_true(case_equal(&single, &wanted) && case_equal(&cases.entries[0].problem, &wanted));
        suite_free(&cases);
    }
    assert_in_range(cycles, 50, 450);
}

static size_t count_left_out(const suite *cases) {
    size_t count = 0;
    for (size_t i = 0; i < cases->note_count; i++) {
        const char *found = strstr(cases->notes[i], "leaves out "); /* other notes are hints */
        count += found ? strtoul(found + strlen("leaves out "), NULL, 10) : 0;
    }
    return count;
}

static void an_override_sets_the_key_and_accounts_for_every_case(void **state) {
    (void)state;
    enum { CASES = 60 };
    static const char *const overrides[][2] = {{"layout", "nn"}, {"layout", "nchw"}, {"type", "bf16"},
                                               {"k", "96"},      {"m", "1"},         {"pad", "0"},
                                               {"mul", "f16"},   {"batch", "2"}};
    for (size_t trial = 0; trial < 3 * COUNT_OF(overrides); trial++) {
        const char *const *chosen = overrides[trial % COUNT_OF(overrides)];
        char texts[CASES + 1][CASE_KEY_SIZE];
        const char *arguments[CASES + 1];
        rl_problem wanted[CASES];
        size_t wanted_count = 0;
        failure why;
        for (size_t i = 0; i < CASES; i++) {
            uint64_t own_seed = trial * CASES + i % (CASES - 10); /* so that ten repeat */
            rl_problem *problem = &wanted[wanted_count];
            random_case(&own_seed, (rl_op)(own_seed % OPERATION_COUNT), CASE_SIZE_SMALL, problem);
            case_key(problem, texts[i]);
            arguments[i] = texts[i];
            bool is_new = case_set(problem, chosen[0], chosen[1], &why);
            for (size_t j = 0; j < wanted_count; j++)
                is_new &= !case_equal(problem, &wanted[j]);
            wanted_count += is_new;
        }
        TEXT_SET(texts[CASES], "%s=%s", chosen[0], chosen[1]);
        arguments[CASES] = texts[CASES];
        suite cases = {0};
        assert_true(suite_read(&cases, arguments, CASES + 1, &why));
        assert_int_equal(cases.entry_count, wanted_count);
        assert_int_equal(count_left_out(&cases), CASES - wanted_count);
        for (size_t i = 0; i < wanted_count; i++)
            assert_true(case_equal(&cases.entries[i].problem, &wanted[i]));
        suite_free(&cases);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_is_the_list_of_its_values),
        cmocka_unit_test(ties_read_as_their_numbers_or_are_a_cycle),
        cmocka_unit_test(an_override_sets_the_key_and_accounts_for_every_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
