#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "case/accepts.h"
#include "case/case.h"
#include "case/draft.h"
#include "case/random_case.h"
#include "ops/groups.h"
#include "util/memory.h"
#include "util/random.h"
#include "util/text.h"

static rl_problem parsed(const char *text) {
    rl_problem problem;
    failure why;
    if (!case_parse(text, &problem, &why))
        fail_msg("%s: %s", text, why.text);
    return problem;
}

static void assert_key(rl_problem problem, const char *expected) {
    char key[CASE_KEY_SIZE];
    case_key(&problem, key);
    assert_string_equal(key, expected);
}

static void assert_says(const failure *why, const char *expected) {
    if (!strstr(why->text, expected))
        fail_msg("expected '%s' in '%s'", expected, why->text);
}

/* Stored databases hold these strings, so the order of keys may never change. */
static void canonical_form_is_fixed(void **state) {
    (void)state;
    static const char *const forms[][2] = {
        {"GEMM K=3 n=2 m=1 type=Half out=fp16 lda=3 beta=-0 split_k=auto", "gemm m=1 n=2 k=3"},
        {"gemm m=1 n=2 k=3 alpha=0.10000000149 beta=1e2", "gemm m=1 n=2 k=3 alpha=0.1 beta=100"},
        {"gemm split_mode=serial split_k=2 act=gelu bias=vector beta=2 alpha=3 offset=1 ldd=9 ldb=8 lda=7 "
         "mul=tf32 "
         "out=f16 acc=f16 type=f32 batching=pointers batch=4 layout=tn k=3 n=2 m=1",
         "gemm m=1 n=2 k=3 layout=tn batch=4 batching=pointers type=f32 acc=f16 out=f16 mul=tf32 lda=7 ldb=8 "
         "ldd=9 "
         "offset=1 alpha=3 beta=2 bias=vector act=gelu split_k=2 split_mode=serial"},
        {"conv filter_type=f16 type=f32 layout=nchw groups=2 dilation=2 stride=3 pad=1 s=2 r=3 k=4 w=8 h=9 "
         "c=6 n=1 pass=wgrad",
         "conv pass=wgrad n=1 c=6 h=9 w=8 k=4 r=3 s=2 pad_h=1 pad_w=1 stride_h=3 stride_w=3 dilation_h=2 "
         "dilation_w=2 "
         "groups=2 layout=nchw type=f32 filter_type=f16"},
        {"gemm gate=silu scale=row out=bf16 acc=fast b_type=e5m2 type=fp8 shared=b k=3 n=2 m=1",
         "gemm m=1 n=2 k=3 shared=b type=e4m3 b_type=e5m2 acc=fast scale=row gate=silu"},
        {"gemm m=1 n=2 k=3 type=int8 acc=int32 out=int32", "gemm m=1 n=2 k=3 type=i8 out=i32"},
        {"gemm zero_points=yes group_size=32 ldb=4 b_type=int4 m=1 n=2 k=3",
         "gemm m=1 n=2 k=3 b_type=i4 group_size=32 zero_points=yes"},
        {"grouped sizes=48+00+72 ragged=k n=m m=2", "grouped groups=3 m=2 n=2 k=120 ragged=k sizes=48+0+72"},
        {"conv pad_w_end=1 pad_h_end=0 pad=1 pad_d=2 t=3 d=4 n=1 c=1 h=4 w=4 k=1 r=1 s=1",
         "conv n=1 c=1 d=4 h=4 w=4 k=1 t=3 r=1 s=1 pad_d=2 pad_h=1 pad_w=1 pad_h_end=0"},
        {"b2b act1=relu beta0=1 batch=2 n1=4 n0=3 k0=2 m=1",
         "b2b m=1 k0=2 n0=3 n1=4 batch=2 beta0=1 act1=relu"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        assert_key(parsed(forms[i][0]), forms[i][1]);
}

static void bad_cases_name_their_cause(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"", "empty"},
        {"gem m=1", "did you mean 'gemm'"},
        {"gemm m=1", "missing a value for n, k"},
        {"gemm m=1 n=1 k=1 m=1", "m is given twice"},
        {"gemm m=0 n=1 k=1", "from 1 to 2147483647"},
        {"gemm m=99999999999999999999 n=1 k=1", "from 1 to 2147483647"},
        {"gemm m=4.096 n=1 k=1", "whole number"},
        {"gemm m=1 n=1 k=1 lyaout=nn", "did you mean 'layout'"},
        {"gemm m=1 n=1 k=1 act=rleu", "did you mean 'relu'"},
        {"gemm m=1 n=1 k=1 alpha=nan", "finite"},
        {"gemm m=1 n=1 k=1 alpha=1e39", "range of fp32"},
        {"gemm m=1 n=1 k=1 alpha=1e-60", "range of fp32"},
        {"gemm m=1 n=1 k=1 mul=tf32", "only f32"},
        {"gemm m=1 n=1 k=1 type=i4", "b_type=i4"},
        {"gemm m=1 n=1 k=1 type=f32 b_type=i4", "under f16 or bf16"},
        {"gemm m=1 n=1 k=1 scale=row", "scale needs"},
        {"gemm m=1 n=1 k=1 zero_points=yes", "need b_type=i4"},
        {"gemm m=1 n=1 k=1 b_type=i4 ldb=3", "must be even"},
        {"gemm m=1 n=1 k=1 acc=fast", "needs type=e4m3"},
        {"gemm m=1 n=1 k=1 type=e4m3 acc=fast scale=block", "scale=block"},
        {"gemm m=1 n=1 k=1 type=i8 out=i32 scale=row", "without scales"},
        {"gemm m=1 n=1 k=1 type=i8 out=i32 alpha=2", "alpha=1"},
        {"gemm m=1 n=1 k=1 gate=silu beta=1", "beta=0"},
        {"gemm m=1 n=2 k=1 gate=silu layout=nn ldb=3", "less than the 4"},
        {"grouped sizes=1+2 n=1", "missing a value for k"},
        {"grouped sizes=1+ n=1 k=1", "joined by +"},
        {"grouped sizes=1+2 m=4 n=1 k=1", "add up to 3"},
        {"grouped sizes=1+2 groups=3 n=1 k=1", "lists 2"},
        {"grouped sizes=2000000000+2000000000 n=1 k=1", "add up to more"},
        {"grouped sizes=1+2 spread=random n=1 k=1", "not both"},
        {"conv n=1 c=1 h=1 w=1 k=1 t=2 r=1 s=1", "spans 2 planes"},
        {"b2b m=1 k0=1 n0=1 n1=1 type=f32 mul=bf16", "to tf32 or f16"},
        {"gemm m=9 n=1 k=1 layout=tn lda=8", "lda=8 is less than the 9"},
        {"gemm m=2000000000 n=2000000000 k=0", "2^48"},
        {"gemm m=8000000 n=8000000 k=8000000", "2^62"},
        {"conv n=1 c=1 h=4 w=4 k=1 r=3 s=3 dilation=2", "output is empty"},
        {"conv n=1 c=4 h=4 w=4 k=3 r=1 s=1 groups=2", "must divide"},
        {"conv n=1 c=1 h=4 w=4 k=1 r=1 s=1 pad=1 pad_w=2", "pad_w is given twice"},
        {"conv n=2000000000 c=1 h=2000000000 w=2000000000 k=1 r=1 s=1 stride=65535", "too large"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        rl_problem problem;
        failure why;
        assert_false(case_parse(faults[i][0], &problem, &why));
        assert_int_equal(why.status, EXIT_USAGE);
        assert_says(&why, faults[i][1]);
    }
}

static void setting_a_key_moves_the_defaults_that_follow_it(void **state) {
    (void)state;
    rl_problem problem = parsed("gemm m=4 n=5 k=6 ldd=8");
    failure why;
    assert_true(case_set(&problem, "k", "16", &why) && case_set(&problem, "type", "bf16", &why));
    assert_int_equal(problem.gemm.lda, 16);
    assert_int_equal(problem.out, RL_BF16);
    assert_false(case_set(&problem, "n", "9", &why));
    assert_key(problem, "gemm m=4 n=5 k=16 type=bf16 ldd=8");
}

static void kernels_decline_what_they_do_not_name(void **state) {
    (void)state;
    static const char accepts[] = "gemm type=f16,bf16 alpha; gemm type=f32 beta; conv pass=dgrad pad";
    static const struct {
        const char *text, *reason;
        case_acceptance verdict;
    } trials[] = {
        {"gemm m=1 n=1 k=1 type=bf16 alpha=2", "", CASE_ACCEPTED},
        {"gemm m=1 n=1 k=1 type=f32 beta=2", "", CASE_ACCEPTED},
        {"gemm m=1 n=1 k=1 type=f32 beta=2 ldb=4", "ldb=4", CASE_KEY_DECLINED},
        {"conv n=1 c=1 h=1 w=1 k=1 r=1 s=1 pass=dgrad pad_w=1", "", CASE_ACCEPTED},
        {"conv n=1 c=1 h=1 w=1 k=1 r=1 s=1", "pass=fprop (only dgrad)", CASE_KEY_DECLINED},
        {"b2b m=1 k0=1 n0=1 n1=1", "b2b", CASE_OPERATION_DECLINED},
    };
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        rl_problem problem = parsed(trials[i].text);
        failure why = {0};
        assert_int_equal(case_accepted_by(&problem, accepts, &why), trials[i].verdict);
        assert_says(&why, trials[i].reason);
    }
    failure why;
    assert_true(case_accepts_is_valid(accepts, &why));
    assert_false(case_accepts_is_valid(NULL, &why));
    assert_false(case_accepts_is_valid("gemm type=f16,f64", &why));
    assert_false(case_accepts_is_valid("gemm; conv alhpa", &why));
    assert_says(&why, "did you mean 'alpha'");
}

static void a_bare_key_covers_the_values_that_it_was_released_with(void **state) {
    (void)state;
    static const struct {
        const char *keys, *accepts;
        bool accepted;
    } trials[] = {
        {"type=e4m3", "gemm type acc out mul", false},
        {"type=e4m3", "gemm type=e4m3", true},
        {"type=i8", "gemm type=i8", true},
        {"type=e4m3 acc=fast", "gemm type=e4m3 acc", false},
        {"out=e4m3", "gemm out", false},
        {"type=f32 mul=bf16", "gemm type mul", false},
        {"type=bf16", "gemm type mul", true},
        {"act=silu", "gemm act", false},
        {"b_type=i4", "gemm type acc out mul ldb", false},
        {"b_type=i4 gate=silu shared=b", "gemm b_type gate shared", true},
        {"type=e4m3 scale=block", "gemm type=e4m3 scale", true},
    };
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        char text[96];
        failure why;
        TEXT_SET(text, "gemm m=2 n=2 k=2 %s", trials[i].keys);
        rl_problem problem = parsed(text);
        if ((case_accepted_by(&problem, trials[i].accepts, &why) == CASE_ACCEPTED) != trials[i].accepted)
            fail_msg("'%s' misjudges %s", trials[i].accepts, text);
    }
}

/* Stored times are of these sizes, so they may never change. */
static void a_spread_gives_fixed_sizes(void **state) {
    (void)state;
    static const char *const spreads[][2] = {
        {"even", "17+17+17+17+16+16"}, {"random", "12+20+19+18+19+12"}, {"skewed", "49+3+8+9+7+24"}};
    for (size_t i = 0; i < COUNT_OF(spreads); i++) {
        char text[96], listed[64] = "";
        TEXT_SET(text, "grouped groups=6 m=100 n=1 k=1 spread=%s", spreads[i][0]);
        rl_problem problem = parsed(text);
        int32_t *offsets = group_offsets(&problem.grouped, GROUPS_OF_CASE, i);
        for (int group = 0; group < 6; group++)
            TEXT_APPEND(listed, "%s%d", group ? "+" : "", offsets[group + 1] - offsets[group]);
        free(offsets);
        assert_string_equal(listed, spreads[i][1]);
    }
}

static void every_grouping_shares_out_the_whole(void **state) {
    (void)state;
    uint64_t seed = 4;
    for (int trial = 0; trial < 400; trial++) {
        rl_problem problem;
        random_case(&seed, RL_OP_GROUPED, (case_size)(trial % 3), &problem);
        int64_t groups = problem.grouped.groups;
        grouping how = (grouping)(trial % 4);
        int32_t *offsets = group_offsets(&problem.grouped, how, seed);
        assert_true(offsets[0] == 0 && offsets[groups] == ragged_total(&problem.grouped));
        for (int64_t group = 0; group < groups; group++)
            assert_true(offsets[group] <= offsets[group + 1]);
        assert_true(how != GROUPS_UNEVEN || groups < 3 ||
                    (offsets[1] == 0 && offsets[groups - 1] == offsets[groups]));
        free(offsets);
    }
}

static void taps_in_the_padding_can_be_skipped(void **state) {
    (void)state;
    rl_problem causal = parsed("conv n=1 c=1 d=1 h=2 w=1 k=1 t=3 r=3 s=1 pad_d=2 pad_d_end=0 pad_h=1");
    assert_int_equal(lround(operation_of(&causal)->flops(&causal)), 36);
    assert_int_equal(lround(operation_of(&causal)->least_flops(&causal)), 8);
}

static void work_is_counted(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int64_t flops, bytes, m, n, k;
    } cases[] = {
        {"gemm m=2 n=3 k=5 lda=9", 60, 62, 2, 3, 5},
        {"gemm m=2 n=3 k=5 batch=2 out=f32 beta=1 bias=vector", 120, 160, 2, 3, 5},
        {"conv n=1 c=4 h=4 w=4 k=2 r=1 s=1 stride=2", 64, 64, 4, 2, 4},
        {"conv n=1 c=4 h=4 w=4 k=2 r=1 s=1 stride=2 pass=dgrad", 64, 160, 16, 4, 2},
        {"conv n=1 c=4 h=4 w=4 k=2 r=3 s=3 groups=2 pass=wgrad", 288, 216, 1, 18, 4},
        {"gemm m=2 n=3 k=5 batch=2 shared=b gate=silu", 240, 124, 2, 6, 5},
        {"gemm m=2 n=3 k=130 type=e4m3 scale=block", 1560, 686, 2, 3, 130},
        {"gemm m=1 n=2 k=64 b_type=i4 group_size=32 zero_points=yes", 256, 208, 1, 2, 64},
        {"grouped sizes=2+0+1+0 n=3 k=5", 90, 128, 3, 3, 5},
        {"grouped sizes=2+0+3 ragged=k m=2 n=3", 60, 102, 2, 3, 5},
        {"conv n=1 c=1 d=4 h=1 w=1 k=1 t=2 r=1 s=1 stride_d=3", 4, 10, 1, 1, 2},
        {"b2b m=2 k0=3 n0=5 n1=7 beta0=1", 200, 160, 2, 7, 5},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rl_problem problem = parsed(cases[i].text);
        const operation *op = operation_of(&problem);
        gemm_extent extent = op->extent(&problem);
        assert_int_equal((int64_t)op->flops(&problem), cases[i].flops);
        assert_int_equal((int64_t)op->least_bytes(&problem), cases[i].bytes);
        assert_true(extent.m == cases[i].m && extent.n == cases[i].n && extent.k == cases[i].k);
    }
}

static int64_t positions_read(int64_t size, int64_t outputs, int64_t taps, int64_t stride, int64_t dilation,
                              int64_t pad) {
    int64_t count = 0;
    for (int64_t position = 0; position < size; position++) {
        bool is_read = false;
        for (int64_t i = 0; i < outputs * taps; i++)
            is_read |= i / taps * stride + i % taps * dilation - pad == position;
        count += is_read;
    }
    return count;
}

static void convolutions_count_only_the_input_that_is_read(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 1000; trial++) {
        rl_problem problem;
        random_case(&seed, RL_OP_CONV, CASE_SIZE_SMALL, &problem);
        rl_conv *conv = &problem.conv;
        conv->pass = RL_FPROP;
        conv->epilogue.beta = 0;
        problem.type = problem.out = conv->filter_type = RL_F16;
        int64_t x = conv->n * conv->c *
                    positions_read(conv->d, conv->z, conv->t, conv->stride_d, conv->dilation_d, conv->pad_d) *
                    positions_read(conv->h, conv->p, conv->r, conv->stride_h, conv->dilation_h, conv->pad_h) *
                    positions_read(conv->w, conv->q, conv->s, conv->stride_w, conv->dilation_w, conv->pad_w);
        int64_t rest = conv->k * (conv->c / conv->groups * conv->t * conv->r * conv->s +
                                  conv->n * conv->z * conv->p * conv->q);
        assert_in_range((int64_t)(operations[RL_OP_CONV]->least_bytes(&problem) * 2), 4 * (x + rest) - 1,
                        4 * (x + rest));
    }
}

static void assert_round_trip(const rl_problem *problem) {
    char key[CASE_KEY_SIZE], params[CASE_PARAMS_SIZE], spelled_out[CASE_PARAMS_SIZE + 8];
    case_key(problem, key);
    case_params(problem, params);
    TEXT_SET(spelled_out, "%s %s", operation_of(problem)->name, params);
    rl_problem from_key = parsed(key), from_params = parsed(spelled_out);
    assert_true(case_equal(&from_key, problem) && case_equal(&from_params, problem));
    assert_key(from_params, key);
}

static void random_cases_round_trip_and_set_every_key(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int op = 0; op < OPERATION_COUNT; op++) {
        bool was_set[KEY_MOST_ROWS] = {false};
        const key_row *keys = operations[op]->keys;
        for (int trial = 0; trial < 900; trial++) {
            rl_problem problem;
            random_case(&seed, (rl_op)op, (case_size)(trial % 3), &problem);
            assert_round_trip(&problem);
            assert_true(trial % 3 || operations[op]->flops(&problem) <= 0x1p24);
            for (size_t i = 0; keys[i].name; i++)
                was_set[i] |= key_get(&keys[i], &problem) != key_default(&keys[i], &problem);
        }
        for (size_t i = 0; keys[i].name; i++)
            if (!was_set[i])
                fail_msg("no random %s sets %s", operations[op]->name, keys[i].name);
    }
}

static void any_finite_scale_round_trips(void **state) {
    (void)state;
    uint64_t seed = 2;
    rl_problem problem = parsed("gemm m=1 n=1 k=1");
    for (int trial = 0; trial < 3000; trial++) {
        uint32_t sign = (uint32_t)(trial % 2) << 31,
                 bits = sign | (1 + (uint32_t)random_below(&seed, 0x7f7fffff));
        memcpy(&problem.gemm.epilogue.alpha, &bits, sizeof bits);
        assert_round_trip(&problem);
    }
}

static void a_decline_is_true_of_every_clause(void **state) {
    (void)state;
    rl_problem problem;
    failure why;
    assert_true(case_parse("gemm m=32 n=24 k=64 type=f32", &problem, &why));
    assert_int_equal(case_accepted_by(&problem, "gemm type=e4m3,f16; gemm type=f16,bf16", &why),
                     CASE_KEY_DECLINED);
    assert_string_equal(why.text, "does not support type=f32 (only e4m3,f16,bf16)");
    assert_int_equal(case_accepted_by(&problem, "gemm type=e4m3; gemm type=f32 mul=tf32", &why),
                     CASE_KEY_DECLINED);
    assert_string_equal(why.text, "does not support type=f32 together with the case's other keys");
}

static void accepts_can_limit_sizes(void **state) {
    (void)state;
    rl_problem problem;
    failure why;
    assert_true(case_parse("gemm m=32 n=24 k=64", &problem, &why));
    assert_int_equal(case_accepted_by(&problem, "gemm m%16 n%8==0 k>=64 k<65 lda%8", &why), CASE_ACCEPTED);
    assert_int_equal(case_accepted_by(&problem, "gemm k>64", &why), CASE_KEY_DECLINED);
    assert_int_equal(case_accepted_by(&problem, "gemm m%16 n%16", &why), CASE_KEY_DECLINED);
    assert_string_equal(why.text, "does not support n=24 (only n%16)");
    const char *invalid[] = {"gemm m%0",   "gemm m%",       "gemm m%16==1",
                             "gemm k>=-1", "gemm type>=16", "gemm m%=4"};
    for (size_t i = 0; i < sizeof invalid / sizeof *invalid; i++)
        assert_false(case_accepts_is_valid(invalid[i], &why));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_can_limit_sizes),
        cmocka_unit_test(a_decline_is_true_of_every_clause),
        cmocka_unit_test(canonical_form_is_fixed),
        cmocka_unit_test(bad_cases_name_their_cause),
        cmocka_unit_test(setting_a_key_moves_the_defaults_that_follow_it),
        cmocka_unit_test(kernels_decline_what_they_do_not_name),
        cmocka_unit_test(a_bare_key_covers_the_values_that_it_was_released_with),
        cmocka_unit_test(a_spread_gives_fixed_sizes),
        cmocka_unit_test(every_grouping_shares_out_the_whole),
        cmocka_unit_test(taps_in_the_padding_can_be_skipped),
        cmocka_unit_test(work_is_counted),
        cmocka_unit_test(convolutions_count_only_the_input_that_is_read),
        cmocka_unit_test(random_cases_round_trip_and_set_every_key),
        cmocka_unit_test(any_finite_scale_round_trips),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
