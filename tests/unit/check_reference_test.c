/* The inputs of both passes, and the reference computed from them on the host. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "case/case.h"
#include "case/random_case.h"
#include "check/reference/exact_inputs.h"
#include "check/reference/flips.h"
#include "check/reference/reference.h"
#include "check/reference/steps.h"
#include "util/memory.h"

typedef struct {
    device host;
    workload work;
    reference_space space;
    reference computed;
    int64_t outputs;
    const cell *cells;
} fixture;

static rl_problem parsed(const char *text) {
    rl_problem problem;
    failure why;
    if (!case_parse(text, &problem, &why))
        fail_msg("%s", why.text);
    return problem;
}

static void compute(fixture *self, input_set inputs) {
    failure why;
    *self = (fixture){.computed.inputs = inputs};
    assert_true(device_open(DEVICE_HOST, &self->host, &why));
    assert_true(workload_create(&self->host, &inputs.problem, 1, &self->work, &why));
    assert_true(reference_space_open(&self->host, &self->space, &why));
    inputs_load(&self->space.engine, &inputs, &self->work);
    assert_true(reference_keep(&self->space, &self->computed, &self->work, &why));
    region all = all_outputs(&inputs);
    self->outputs = region_cells(&all);
    self->cells = self->computed.kept.memory;
    assert_non_null(self->cells);
}

static void release(fixture *self) {
    buffer_release(&self->space.engine, &self->computed.kept);
    reference_space_close(&self->space);
    workload_destroy(&self->work);
}

static void expect_values(const char *text, double fill, const double *values, int64_t count) {
    rl_problem problem = parsed(text);
    fixture test;
    compute(&test, constant_inputs(&problem, fill));
    assert_int_equal(test.outputs, count);
    for (int64_t i = 0; i < count; i++) {
        double value =
            activate(last_product(&test.computed.inputs)->epilogue.act, test.cells[i].expected.value);
        if (fabs(value - values[i]) > 1e-9)
            fail_msg("%s: output %d is %.12g, not %.12g", text, (int)i, value, values[i]);
    }
    release(&test);
}

static void constant_inputs_give_the_values_worked_out_on_paper(void **state) {
    (void)state;
    expect_values("gemm m=1 n=2 k=11528 alpha=0.5 beta=3", 1, (double[]){5767, 5767}, 2);
    expect_values("gemm m=1 n=1 k=0 beta=2", 3, (double[]){6}, 1);
    expect_values("gemm m=1 n=1 k=1 act=gelu", 1, (double[]){0.8411919906}, 1);
    expect_values("conv n=1 c=1 h=2 w=3 k=1 r=3 s=3 pad=1", 1, (double[]){4, 6, 4, 4, 6, 4}, 6);
    expect_values("conv pass=dgrad n=1 c=1 h=1 w=6 k=2 r=1 s=3 stride=2", 1, (double[]){2, 2, 4, 2, 2, 0}, 6);
    expect_values("conv pass=wgrad n=2 c=1 h=1 w=4 k=1 r=1 s=3 pad_w=2 dilation=2", 1, (double[]){4, 8, 4},
                  3);
    expect_values("conv n=1 c=1 d=3 h=1 w=1 k=1 t=3 r=1 s=1 pad_d=2 pad_d_end=0", 1, (double[]){1, 2, 3}, 3);
    expect_values("conv pass=dgrad n=1 c=1 d=4 h=1 w=1 k=1 t=3 r=1 s=1 stride_d=2 pad_d_end=1", 1,
                  (double[]){1, 1, 2, 1}, 4);
    expect_values("gemm m=1 n=1 k=2 gate=silu", 1, (double[]){3.5231883119}, 1);
    expect_values("gemm m=1 n=1 k=5 b_type=i4 zero_points=yes", 2, (double[]){20}, 1);
    expect_values("grouped sizes=2+0+3 ragged=k m=1 n=1 beta=1", 1, (double[]){3, 1, 4}, 3);
    /* The intermediate, 2049, is rounded to 2048. */
    expect_values("b2b m=1 k0=2048 n0=3 n1=1 beta0=1 beta1=1", 1, (double[]){6145}, 1);
}

static void expect_exact(const rl_problem *given) {
    rl_problem problem = with_exact_epilogues(given, false);
    char key[CASE_KEY_SIZE];
    case_key(given, key);
    input_set inputs;
    if (!exact_inputs(&problem, 7, &inputs))
        fail_msg("%s has no exact epilogue", key);
    fixture test;
    compute(&test, inputs);
    for (int64_t i = 0; i < test.outputs; i++) {
        expectation one = test.cells[i].expected;
        if (one.bound != 0 || round_to(inputs.rules[0].acc, one.value) != one.value)
            fail_msg("%s: output %d is %.12g +- %g", key, (int)i, one.value, one.bound);
    }
    release(&test);
}

static void the_exact_pass_is_exact_on_every_output(void **state) {
    (void)state;
    static const char *const extremes[] = {"gemm m=1 n=1 k=9000000 alpha=0.5 beta=1",
                                           "gemm m=2 n=2 k=300000 acc=f16 beta=3",
                                           "gemm m=2 n=2 k=300000 type=e4m3 acc=fast scale=row beta=3",
                                           "gemm m=1 n=1 k=5000000 type=e5m2 scale=block out=e4m3",
                                           "gemm m=1 n=1 k=3000000 b_type=i4 zero_points=yes",
                                           "b2b m=4 k0=3000 n0=700 n1=5 alpha0=0.5 beta0=0.25 beta1=2",
                                           "b2b m=9 k0=300 n0=900 n1=9 acc=f16 beta0=3 beta1=1",
                                           "b2b m=4 k0=3000 n0=300 n1=5 type=f32 mul=tf32 beta0=1"};
    for (size_t i = 0; i < COUNT_OF(extremes); i++) {
        rl_problem problem = parsed(extremes[i]);
        expect_exact(&problem);
    }
    uint64_t seed = 5;
    for (int i = 0; i < 100; i++) {
        rl_problem problem;
        random_case(&seed, (rl_op)(i % OPERATION_COUNT), CASE_SIZE_SMALL, &problem);
        formula computes = operation_of(&problem)->reference(&problem);
        if (!is_gated(&computes.products[0]))
            expect_exact(&problem);
    }
}

static void exact_sums_are_too_large_for_fp16(void **state) {
    (void)state;
    static const char *const cases[] = {"gemm m=24 n=24 k=4", "gemm m=24 n=24 k=4096",
                                        "b2b m=24 k0=64 n0=256 n1=24"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rl_problem problem = parsed(cases[i]);
        input_set inputs;
        assert_true(exact_inputs(&problem, 3, &inputs));
        fixture test;
        compute(&test, inputs);
        double squares = 0;
        for (int64_t j = 0; j < test.outputs; j++)
            squares += pow(test.cells[j].expected.value, 2);
        assert_in_range((uint64_t)sqrt(squares / (double)test.outputs), 7000, 9500);
        release(&test);
    }
}

static void a_large_alpha_that_has_to_stay_does_not_overflow_fp16(void **state) {
    (void)state;
    rl_problem problem = parsed("b2b m=64 k0=100 n0=50 n1=16 alpha0=-8 act0=gelu alpha1=5");
    input_set inputs;
    assert_false(exact_inputs(&problem, 3, &inputs));
    fixture test;
    compute(&test, inputs);
    for (int64_t i = 0; i < test.outputs; i++)
        assert_true(fabs(test.cells[i].expected.value) < 65504);
    release(&test);
}

static void an_epilogue_is_kept_only_where_it_is_exact(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"gemm m=8 n=8 k=99 alpha=0.5 beta=3", "gemm m=8 n=8 k=99 alpha=0.5 beta=3"},
        {"gemm m=8 n=8 k=99 alpha=0.3 beta=1", "gemm m=8 n=8 k=99 beta=-2"},
        {"gemm m=8 n=8 k=99 alpha=8", "gemm m=8 n=8 k=99"},
        {"gemm m=8 n=8 k=99 alpha=0 beta=0.1", "gemm m=8 n=8 k=99 alpha=0 beta=-2"},
        {"gemm m=8 n=8 k=99 alpha=0.5 act=gelu", "gemm m=8 n=8 k=99 alpha=0.5 act=relu"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        rl_problem given = parsed(pairs[i][0]), used = with_exact_epilogues(&given, false);
        char key[CASE_KEY_SIZE];
        case_key(&used, key);
        assert_string_equal(key, pairs[i][1]);
    }
}

typedef struct {
    const fixture *whole;
    int64_t seen;
} comparison;

static void compare_box(void *context, const region *box, const cell *cells) {
    comparison *so_far = context;
    assert_in_range(region_cells(box), 1, so_far->whole->space.box_cells);
    assert_memory_equal(cells, so_far->whole->cells + so_far->seen, (size_t)region_cells(box) * sizeof(cell));
    so_far->seen += region_cells(box);
}

static void a_reference_in_boxes_equals_the_whole(void **state) {
    (void)state;
    static const char *const cases[] = {
        "gemm m=70 n=11 k=9 batch=5 batching=pointers beta=1 ldd=13 layout=tn",
        "conv n=2 c=6 h=5 w=7 k=9 r=2 s=3 pad=1 groups=3 layout=nchw",
        "grouped groups=7 m=70 n=11 k=130 type=e4m3 scale=block gate=silu",
        "grouped groups=5 ragged=k m=7 n=11 k=40 beta=1",
        "b2b m=13 k0=5 n0=17 n1=9 batch=3 beta0=1 act0=gelu"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rl_problem problem = parsed(cases[i]);
        fixture test;
        compute(&test, random_inputs(&problem, 11, GROUPS_UNEVEN));
        for (test.space.box_cells = 1; test.space.box_cells < 5000; test.space.box_cells *= 3) {
            comparison so_far = {&test, 0};
            failure why;
            assert_true(reference_visit(&test.space, &(reference){.inputs = test.computed.inputs}, &test.work,
                                        compare_box, &so_far, &why));
            assert_int_equal(so_far.seen, test.outputs);
        }
        release(&test);
    }
}

static void offsets_go_past_32_bits(void **state) {
    (void)state;
    rl_problem problem = parsed("conv n=9 c=514 h=2048 w=2048 k=1 r=3 s=3 pad=1");
    formula computes = operation_of(&problem)->reference(&problem);
    placed_product of = place_product(&computes.products[0], &(workload){0});
    place last = line_start(&of, &of.a, AXIS_ROW, of.rows - 1);
    int64_t offset;
    assert_true(
        resolve(&of.a.access, add_places(last, moved_by(&of, &of.a, AXIS_SUM, 5 * 514 - 1)), &offset));
    assert_int_equal(offset, (int64_t)9 * 514 * 2048 * 2048 - 1);
    assert_false(resolve(&of.a.access, add_places(last, moved_by(&of, &of.a, AXIS_SUM, 5 * 514)), &offset));
}

static void the_reference_applies_block_scales_laid_out_as_kernel_h_says(void **state) {
    (void)state;
    enum { M = 5, PADDED_M = 8, N = 129 };
    rl_problem problem = parsed("gemm m=5 n=129 k=131 type=e4m3 scale=block");
    fixture test;
    compute(&test, constant_inputs(&problem, 1));
    float *of_a = test.work.described[TENSOR_A]->scale->memory.data;
    for (int i = 0; i < M; i++) {
        of_a[i] = (float)(i + 1);
        of_a[PADDED_M + i] = 100;
    }
    memcpy(test.work.described[TENSOR_B]->scale->memory.data, (float[]){1, 2, 5, 7}, 4 * sizeof(float));
    for (int i = 0; i < M; i++)
        for (int last = 0; last <= 1; last++) {
            single_output output;
            failure why;
            assert_true(reference_at(&test.space, &test.computed.inputs, &test.work,
                                     (position){0, i, N - 2 + last}, &output, &why));
            assert_true(output.expected.value == 128 * (i + 1) * (last ? 5 : 1) + 300 * (last ? 7 : 2));
        }
    release(&test);
}

static void flipped_inputs_have_the_reference_with_flipped_signs(void **state) {
    (void)state;
    static const char *const cases[] = {
        "gemm m=9 n=7 k=5 batch=3 batching=pointers layout=tn lda=11 alpha=0.3 beta=2",
        "gemm m=9 n=7 k=5 batch=2 beta=1 bias=vector act=relu",
        "gemm m=261 n=3 k=267 layout=tn beta=1",
        "gemm m=3 n=259 k=257 beta=1 bias=vector",
        "gemm m=9 n=17 k=5 batch=3 shared=a type=i8 out=i32 beta=1",
        "gemm m=9 n=17 k=5 batch=3 shared=b type=e5m2 scale=row",
        "gemm m=3 n=259 k=70 b_type=i4 group_size=16 zero_points=yes gate=gelu",
        "gemm m=9 n=21 k=33 b_type=i4 layout=nn beta=1",
        "grouped sizes=3+0+6 n=17 k=5 gate=silu",
        "grouped sizes=3+0+6 ragged=k m=9 n=17 beta=1",
        "conv n=1 c=2 d=3 h=3 w=4 k=16 t=2 r=2 s=2 pad_d=1 pad_d_end=0",
        "conv pass=wgrad n=2 c=2 h=14 w=13 k=9 r=2 s=2 layout=nchw",
        "conv n=2 c=4 h=5 w=4 k=6 r=3 s=2 groups=2 pad=1 beta=1 bias=vector",
        "conv pass=dgrad n=2 c=4 h=5 w=4 k=6 r=2 s=2 stride=2 layout=nchw beta=1",
        "conv pass=wgrad n=2 c=4 h=5 w=4 k=6 r=2 s=2 beta=1 bias=vector",
        "b2b m=9 k0=5 n0=6 n1=7 batch=2 beta0=1 act0=relu beta1=1 bias1=vector"};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        rl_problem problem = parsed(cases[i]);
        input_set inputs = random_inputs(&problem, i, GROUPS_OF_CASE);
        fixture plain, flipped;
        compute(&plain, inputs);
        inputs.signs = random_at(1, i);
        compute(&flipped, inputs);
        sign_flips flips = flips_of_result(&inputs.computes, &plain.work, inputs.signs);
        region all = all_outputs(&inputs);
        int64_t negated = 0;
        for (int64_t j = 0; j < plain.outputs; j++) {
            position at = position_in(&all, j);
            bool flip = is_negated(&flips, AXIS_ROW, at.item, at.row) !=
                        is_negated(&flips, AXIS_COLUMN, at.item, at.column);
            assert_true(flipped.cells[j].expected.value == (flip ? -1 : 1) * plain.cells[j].expected.value);
            negated += flip;
        }
        assert_in_range(negated, 1, plain.outputs - 1);
        release(&plain);
        release(&flipped);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_applies_block_scales_laid_out_as_kernel_h_says),
        cmocka_unit_test(flipped_inputs_have_the_reference_with_flipped_signs),
        cmocka_unit_test(constant_inputs_give_the_values_worked_out_on_paper),
        cmocka_unit_test(the_exact_pass_is_exact_on_every_output),
        cmocka_unit_test(exact_sums_are_too_large_for_fp16),
        cmocka_unit_test(a_large_alpha_that_has_to_stay_does_not_overflow_fp16),
        cmocka_unit_test(an_epilogue_is_kept_only_where_it_is_exact),
        cmocka_unit_test(a_reference_in_boxes_equals_the_whole),
        cmocka_unit_test(offsets_go_past_32_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
