/* The cases that `ridgeline check` chooses. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "case/accepts.h"
#include "case/draft.h"
#include "edge/coverage.h"
#include "edge/tally.h"
#include "util/memory.h"
#include "util/text.h"

/* As if every case passed. */
static check_tally *choose_all(const char *accepts, bool for_card, bool with_pairs, uint64_t seed) {
    static check_tally tally;
    clause_list clauses;
    failure why;
    tally = (check_tally){0};
    assert_true(clause_list_read(accepts, "", &clauses, &why));
    case_pool pool = case_pool_draw(clauses.items, for_card, seed);
    coverage *covered = coverage_start(&pool);
    for (const rl_problem *next; (next = coverage_next(covered, with_pairs));
         coverage_record(covered, true)) {
        assert_int_equal(case_accepted_by(next, accepts, &why), CASE_ACCEPTED);
        tally_pass(&tally, next);
    }
    coverage_free(covered);
    case_pool_free(&pool);
    clause_list_free(&clauses);
    return &tally;
}

static const key_tally *tally_of(const check_tally *tally, rl_op op, const char *key) {
    return &tally->keys[op][__builtin_ctzll(keys_named(operations[op], key))];
}

static void every_key_of_every_operation_is_varied_even_in_haste(void **state) {
    (void)state;
    for (int op = 0; op < OPERATION_COUNT; op++) {
        const key_row *keys = operations[op]->keys;
        char accepts[1024];
        TEXT_SET(accepts, "%s", operations[op]->name);
        uint64_t choices[KEY_MOST_ROWS] = {0};
        for (const key_row *row = keys; row->name; row++) {
            TEXT_APPEND(accepts, " %s", row->name);
            for (const key_word *word = row->words; row->kind == KEY_CHOICE && word->word; word++) {
                TEXT_APPEND(accepts, "%c%s", word == row->words ? '=' : ',', word->word);
                choices[row - keys] |= UINT64_C(1) << word->value;
            }
        }
        const check_tally *tally = choose_all(accepts, op % 2, false, (uint64_t)op);
        assert_in_range(tally->passed, 10, 100);
        for (const key_row *row = keys; row->name; row++) {
            const key_tally *key = &tally->keys[op][row - keys];
            if (row->kind == KEY_CHOICE
                    ? key->choices != choices[row - keys]
                    : row->kind != KEY_LIST && (!key->varied || (row->required && key->least > 1)))
                fail_msg("%s %s is not covered", operations[op]->name, row->name);
        }
    }
}

static void sizes_reach_both_ends_of_their_limits(void **state) {
    (void)state;
    const check_tally *tally = choose_all("gemm m%16 m>=100 n<=8 k%24 k>0 lda%8", true, true, 1);
    assert_int_equal(tally_of(tally, RL_OP_GEMM, "m")->least, 112);
    assert_true(tally_of(tally, RL_OP_GEMM, "m")->most > 65536);
    assert_int_equal(tally_of(tally, RL_OP_GEMM, "n")->least, 1);
    assert_int_equal(tally_of(tally, RL_OP_GEMM, "n")->most, 8);
    assert_int_equal(tally_of(tally, RL_OP_GEMM, "k")->least, 24);
    assert_true(tally_of(tally, RL_OP_GEMM, "k")->most > 65536);
}

static void narrow_kernels_get_cases_and_impossible_ones_none(void **state) {
    (void)state;
    static const char *const narrow[] = {"gemm m=4096 n=4096 k=4096",
                                         "gemm m>=2048 n%1024 k%512",
                                         "gemm batch>=16",
                                         "conv r=3 s=3 pad=1 c%64 k%64 stride=1,2",
                                         "conv pass=wgrad groups>=2 c%8",
                                         "b2b n0=64,128 n1%64 k0<=256 act0=relu"};
    for (size_t i = 0; i < COUNT_OF(narrow); i++)
        if (!choose_all(narrow[i], false, true, i)->multiplied)
            fail_msg("no case for %s", narrow[i]);
    assert_int_equal(choose_all("gemm m>8 m<8", false, true, 1)->passed, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_of_every_operation_is_varied_even_in_haste),
        cmocka_unit_test(sizes_reach_both_ends_of_their_limits),
        cmocka_unit_test(narrow_kernels_get_cases_and_impossible_ones_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
