/* However an epilogue is divided between a vendor's call and our passes, the result is the same. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "baselines/output.h"
#include "util/random.h"

/* Here a matrix is one float, and the passes run on the host. */
static int passes;

static float rounded(float value, rl_type type) {
    int exponent = 0;
    const float significand = frexpf(value, &exponent);
    return type == RL_F32 ? value : ldexpf(rintf(ldexpf(significand, 11)), exponent - 11);
}

static float apply(const rl_epilogue *epilogue, float sum, float c) {
    const float x = epilogue->alpha * sum + (epilogue->beta != 0 ? epilogue->beta * c : 0);
    if (epilogue->act == RL_ACT_GELU)
        return x / 2 * (1 + tanhf(0.79788456F * (x + 0.044715F * x * x * x)));
    return epilogue->act == RL_ACT_RELU ? fmaxf(x, 0) : x;
}

static float *value_of(const matrix *of) {
    return of->data;
}

int pass_finish(rl_call *call, const finishing *job) {
    (void)call;
    passes++;
    *value_of(&job->to) =
        rounded(apply(&job->epilogue, *value_of(&job->from), *value_of(&job->c)), job->to.type);
    return 0;
}

int pass_copy(rl_call *call, const matrix *to, const matrix *from) {
    return pass_finish(call, &(finishing){.to = *to, .from = *from, .c = *from, .epilogue.alpha = 1});
}

static void call_vendor(const output_plan *plan, abilities can, float sum) {
    const rl_epilogue *share = &plan->inner;
    assert_true(can.writes_out_type || plan->last.from.type == RL_F32);
    assert_true(can.scales || (share->alpha == 1 && share->beta == 0));
    assert_true(can.activates || share->act == RL_ACT_NONE);
    if (share->beta != 0 && !plan->c_in_target)
        assert_true(share->bias == RL_BIAS_VECTOR ? can.adds_vector : can.reads_c);
    const float c = *value_of(plan->c_in_target ? &plan->last.from : &plan->last.c);
    *value_of(&plan->last.from) = rounded(apply(share, sum, c), plan->last.from.type);
}

static float run(const rl_epilogue *epilogue, rl_type out, abilities can, bool pads, float sum, float c) {
    float d = NAN, scratch[FULL_ALIGNMENT] = {NAN};
    const matrix d_matrix = dense_matrix(&d, out, 1, 1, 1), c_matrix = dense_matrix(&c, out, 1, 1, 1);
    const output_plan plan = output_divide(&d_matrix, &c_matrix, epilogue, can, pads ? &d_matrix : NULL, 8,
                                           &(arena){.scratch = (char *)scratch});
    if (output_flags(&plan) & RL_IN_PLACE) {
        assert_int_equal(epilogue->bias, RL_BIAS_MATRIX);
        d = c;
    }
    passes = 0;
    assert_int_equal(output_before(NULL, &plan), 0);
    call_vendor(&plan, can, sum);
    assert_int_equal(output_after(NULL, &plan), 0);
    return d;
}

static void keeps_the_result_whatever_the_call_can_do(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        const uint64_t bits = random_next(&seed);
        const abilities can = {bits & 1, bits & 2, bits & 4, bits & 8, bits & 16, false};
        const rl_type out = bits & 32 ? RL_F32 : RL_F16;
        const rl_epilogue epilogue = {bits & 64 ? 1 : 0.3F, (float)random_below(&seed, 3),
                                      (rl_bias)random_below(&seed, 2), (rl_act)random_below(&seed, 3)};
        const float sum = (float)random_below(&seed, 1 << 20) / 0x1p18F - 2;
        const float c = epilogue.beta == 0 ? NAN : rounded((float)random_below(&seed, 999) / 500 - 1, out);
        const float got = run(&epilogue, out, can, bits & 128, sum, c);
        /* The one early rounding is before a GELU in a pass of its own. */
        const rl_epilogue linear = {epilogue.alpha, epilogue.beta, epilogue.bias, RL_ACT_NONE};
        const rl_epilogue activation = {.alpha = 1, .act = epilogue.act};
        const float twice = rounded(apply(&activation, rounded(apply(&linear, sum, c), out), 0), out);
        assert_true(got == rounded(apply(&epilogue, sum, c), out) || (passes > 0 && got == twice));
    }
}

static void adds_no_needless_pass(void **state) {
    (void)state;
    const abilities classic = {.writes_out_type = true, .scales = true};
    const abilities fused = {true, true, true, true, true, false};
    run(&(rl_epilogue){2, 1, RL_BIAS_MATRIX, RL_ACT_NONE}, RL_F16, classic, false, 1, 1);
    assert_int_equal(passes, 0);
    run(&(rl_epilogue){2, 1, RL_BIAS_VECTOR, RL_ACT_GELU}, RL_F16, fused, false, 1, 1);
    assert_int_equal(passes, 0);
    run(&(rl_epilogue){2, 1, RL_BIAS_VECTOR, RL_ACT_GELU}, RL_F16, classic, false, 1, 1);
    assert_int_equal(passes, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_result_whatever_the_call_can_do),
        cmocka_unit_test(adds_no_needless_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
