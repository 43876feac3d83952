/* What plug-ins of the first release rely on. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <ridgeline/kernel.h>

#include "../abi1/layout.h"
#include "case/accepts.h"
#include "case/case.h"
#include "ops/operation.h"

static void expect_named_only(const char *text, const key_row *row) {
    rl_problem problem;
    failure why;
    char accepts[CASE_KEY_SIZE];
    assert_true(case_parse(text, &problem, &why));
    snprintf(accepts, sizeof accepts, "%s type out mul %s", operation_of(&problem)->name, row->name);
    assert_int_equal(case_accepted_by(&problem, accepts, &why), CASE_ACCEPTED);
    /* No choice of the first release had more than four values. b_type came later, with those up to i4. */
    key_put(row, &problem, strcmp(row->name, "b_type") == 0 ? RL_I4 + 1 : 4);
    assert_int_equal(case_accepted_by(&problem, accepts, &why), CASE_KEY_DECLINED);
    assert_non_null(strstr(why.text, row->name));
}

static void a_bare_key_declines_values_from_later_releases(void **state) {
    (void)state;
    const char *cases[] = {[RL_OP_GEMM] = "gemm m=8 n=8 k=8",
                           [RL_OP_CONV] = "conv n=1 c=1 h=1 w=1 k=1 r=1 s=1",
                           [RL_OP_B2B] = "b2b m=1 k0=1 n0=1 n1=1"};
    for (rl_op op = RL_OP_GEMM; op <= RL_OP_B2B; op++)
        for (const key_row *row = operations[op]->keys; row->name; row++)
            if (row->kind == KEY_CHOICE)
                expect_named_only(cases[op], row);
}

static void a_bare_key_covers_every_value_of_the_first_release(void **state) {
    (void)state;
    const char *accepts =
        "gemm type acc out mul layout batching bias act split_mode; conv pass layout type filter_type";
    const char *cases[] = {
        "gemm m=8 n=8 k=8 type=bf16 out=f32 layout=tt batching=pointers bias=vector act=gelu",
        "gemm m=8 n=8 k=8 acc=f16 out=bf16 layout=nn act=relu split_mode=stream",
        "gemm m=8 n=8 k=8 type=f32 mul=tf32 out=f16 layout=tn split_mode=serial",
        "conv pass=wgrad n=1 c=1 h=1 w=1 k=1 r=1 s=1 layout=nchw type=f32 filter_type=f16"};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rl_problem problem;
        failure why;
        assert_true(case_parse(cases[i], &problem, &why));
        assert_int_equal(case_accepted_by(&problem, accepts, &why), CASE_ACCEPTED);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_key_declines_values_from_later_releases),
        cmocka_unit_test(a_bare_key_covers_every_value_of_the_first_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
