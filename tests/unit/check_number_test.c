/* Rounding, and the bounds that judge one output. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "check/reference/bound.h"
#include "check/reference/steps.h"

static void every_16_bit_value_survives_a_round_trip(void **state) {
    (void)state;
    for (rl_type type = RL_F16; type <= RL_BF16; type++)
        for (uint32_t bits = 0; bits < 0x10000; bits++) {
            float value = decode(type, bits);
            if (isnan(value))
                continue;
            assert_int_equal(encode(type, value), bits);
            assert_true(round_to(type, value) == value);
        }
    assert_true(decode(RL_F16, 0x3c00) == 1 && decode(RL_F16, 0x0001) == 0x1p-24f &&
                decode(RL_F16, 0xfbff) == -65504);
    assert_true(isnan(decode(RL_F16, 0xffff)) && isnan(decode(RL_BF16, 0xffff)) &&
                isnan(decode(RL_F32, UINT32_MAX)));
}

static void every_tie_goes_to_the_even_neighbour(void **state) {
    (void)state;
    for (rl_type type = RL_F16; type <= RL_BF16; type++)
        for (uint32_t bits = 0; isfinite(decode(type, bits + 1)); bits++) {
            double low = decode(type, bits), high = decode(type, bits + 1), tie = (low + high) / 2;
            assert_true(ulp_of(type, low) == high - low);
            assert_true(round_to(type, tie) == (bits % 2 ? high : low));
            assert_true(round_to(type, nextafter(tie, 0)) == low);
            assert_true(round_to(type, -nextafter(tie, INFINITY)) == -high);
            assert_true(truncate_to(type, nextafter(high, 0)) == low);
        }
    assert_true(round_to(RL_F16, 65519.9) == 65504 && round_to(RL_F16, -65520) == -INFINITY);
}

static void fp32_rounds_as_the_hardware_does(void **state) {
    (void)state;
    for (uint64_t i = 0; i < 100000; i++) {
        double value = ldexp((double)(int64_t)random_at(1, i), (int)(i % 270) - 210);
        assert_true(round_to(RL_F32, value) == (float)value);
    }
}

static void the_random_bound_is_the_documented_one(void **state) {
    (void)state;
    sums of = {.sum = -20, .magnitudes = 1024, .squares = 400};
    double fp32 = 0x1p-24 * (0.5 * (20 + 2 * 20) * (8 + 2 * 64 + 512 + 4096.0 * 20 / 1024) + 2 * (10 + 3));
    double fp16 = 0x1p-11 * (0.5 * (20 + 2 * 20) * (2 + 32) + 2 * (10 + 3)) + 0x1p-24 * (0.5 * 64 + 1);
    assert_true(fabs(random_bound(RL_F32, of, 4096, 0.5f, 3) / fp32 - 1) < 1e-6);
    assert_true(fabs(random_bound(RL_F16, of, 4096, 0.5f, 3) / fp16 - 1) < 1e-6);
    assert_true(random_bound(RL_F32, (sums){0}, 0, 1, 0) == 0);
    assert_true(random_bound(RL_F32, (sums){0}, 0, 1, 4) == 0x1p-21f);
}

static void excess_forgives_only_the_last_rounding(void **state) {
    (void)state;
    assert_true(excess(RL_F16, 8, 8 + 0x1p-8, 1e-6f) == 0);
    assert_true(excess(RL_F16, 8, 8 + 0x1p-8 + 0x1p-10, 0x1p-11f) == 2);
    assert_true(excess(RL_F16, -0.0f, 0, 0) == 0);
    assert_true(excess(RL_F16, 2048, 2049, 0) == 0);
    assert_true(excess(RL_F16, 2050, 2049, 0) > 1);
    assert_true(excess(RL_F32, NAN, 1, 1e30f) == INFINITY);
    assert_true(excess(RL_F16, INFINITY, 60000, 1) == INFINITY);
    assert_true(excess(RL_F16, INFINITY, 65519.5, 1) == 0);
    assert_true(excess(RL_F16, -INFINITY, 1e6, 1) == INFINITY);
}

static void exactness_is_demanded_only_where_the_sums_prove_it(void **state) {
    (void)state;
    rule by = {.acc = RL_F32, .exact = true, .sum_limit = 0x1p24f, .result_limit = 0x1p24f};
    rl_epilogue plain = {.alpha = 1, .beta = -2};
    assert_true(expect(&by, plain, (sums){5, 0x1p23f, 0}, 100, 127, 0).bound == 0);
    assert_true(expect(&by, plain, (sums){5, 0x1p24f - 100, 0}, 100, 127, 0).bound > 0);
    assert_true(expect(&by, plain, (sums){5, 0x1p24f, 0}, 100, 0, 0).bound > 0);
}

static void an_intermediate_is_in_doubt_only_near_a_tie(void **state) {
    (void)state;
    expectation clear = as_intermediate((expectation){2048.5, 0.1f, 0}, RL_F16, RL_F16);
    expectation close = as_intermediate((expectation){2048.95, 0.1f, 0}, RL_F16, RL_F16);
    assert_true(clear.rounded == 2048 && clear.bound == 0);
    assert_true(close.rounded == 2048 && close.bound == 2);
    assert_true(as_intermediate((expectation){2048, 0, 0}, RL_F32, RL_TF32).bound == 0);
    assert_true(as_intermediate((expectation){2049, 0, 0}, RL_F32, RL_TF32).bound == 2);
}

static void a_digest_sees_any_one_byte_and_nothing_outside(void **state) {
    (void)state;
    _Alignas(8) char memory[48];
    for (int start = 8; start < 16; start++)
        for (int marked = 0; marked < 21; marked++) {
            memset(memory, 0, sizeof memory);
            memset(memory + start, 0xff, 21);
            memory[start + marked] = (char)(0xff ^ 1 << marked % 8);
            digest_job job = {memory + start, 21};
            tally found = {0};
            for (int64_t i = 0; i < digest_steps(&job); i++)
                digest_step(&job, i, &found);
            assert_int_equal(found.counts[COUNT_MARKED_BYTES], 1);
            assert_int_equal(~found.peaks[PEAK_FIRST_MARK], marked);
        }
}

/* The largest errors that an H100 made on signed data, in units of 2^-13 (|d| + 2 S2). */
static void the_fp8_bound_holds_what_hopper_was_measured_to_lose(void **state) {
    (void)state;
    static const struct {
        float length, terms_between_promotions, most_error;
    } measured[] = {{128, 128, 2.9f},
                    {4096, 128, 2.1f},
                    {32768, 128, 1.5f},
                    {4096, INFINITY, 33},
                    {32768, INFINITY, 107}};
    for (size_t i = 0; i < sizeof measured / sizeof *measured; i++) {
        rule by = {.acc = RL_F32, .narrow_terms = measured[i].terms_between_promotions};
        float allowed = low_precision_bound(&by, (sums){0, 100, 0.25f}, measured[i].length) * 0x1p13f;
        assert_true(allowed > 2 * measured[i].most_error && allowed < 20 * measured[i].most_error);
    }
}

static void the_codec_needs_only_a_row_for_narrow_formats(void **state) {
    (void)state;
    const number_format e4m3 = {FORMAT_FINITE, 8, 4, 4}, e5m2 = {FORMAT_IEEE, 8, 5, 3},
                        int4 = {FORMAT_UNSIGNED, 4, 0, 4}, int8 = {FORMAT_INTEGER, 8, 0, 7};
    const number_format formats[] = {e4m3, e5m2, int4, int8};
    for (size_t i = 0; i < 4; i++)
        for (uint32_t bits = 0; bits <= all_ones(formats[i].bits); bits++) {
            float value = format_decode(formats[i], bits);
            assert_true(isnan(value) || (format_encode(formats[i], value) == bits &&
                                         format_round(formats[i], value) == value));
        }
    assert_true(format_decode(e4m3, 0x7e) == 448 && format_decode(e4m3, 1) == 0x1p-9f &&
                isnan(format_decode(e4m3, 0x7f)));
    assert_true(format_round(e4m3, -1000) == -448 && format_round(e4m3, 17) == 16);
    assert_true(format_largest(e5m2) == 57344 && format_round(e5m2, 61440) == INFINITY);
    assert_true(format_decode(int4, 8) == 8 && format_round(int4, -9) == 0 && format_round(int4, 15.6) == 15);
    assert_true(format_decode(int8, 0x80) == -128 && format_round(int8, -129) == -128 &&
                format_round(int8, 128) == 127);
    assert_true(decode_exactly(RL_I32, 0x1000001) == 0x1000001 && decode(RL_I32, UINT32_MAX) == -1);

    char packed[2] = {0};
    store_bits(4, packed, 1, 0xa);
    store_bits(4, packed, 2, 0x3);
    assert_memory_equal(packed, "\xa0\x03", 2);
    assert_int_equal(load_bits(4, packed, 1), 0xa);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fp8_bound_holds_what_hopper_was_measured_to_lose),
        cmocka_unit_test(the_codec_needs_only_a_row_for_narrow_formats),
        cmocka_unit_test(every_16_bit_value_survives_a_round_trip),
        cmocka_unit_test(every_tie_goes_to_the_even_neighbour),
        cmocka_unit_test(fp32_rounds_as_the_hardware_does),
        cmocka_unit_test(the_random_bound_is_the_documented_one),
        cmocka_unit_test(excess_forgives_only_the_last_rounding),
        cmocka_unit_test(exactness_is_demanded_only_where_the_sums_prove_it),
        cmocka_unit_test(an_intermediate_is_in_doubt_only_near_a_tie),
        cmocka_unit_test(a_digest_sees_any_one_byte_and_nothing_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
