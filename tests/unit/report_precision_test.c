/* What a report says of low precision, groups, and work that is left out of a time. */
#include "report_reading.h"

#include "util/memory.h"
#include "util/text.h"

static const roof_record roofs[] = {{"dram", "", "", 4000},         {"wgmma", "f16", "f32", 800},
                                    {"wgmma", "bf16", "f32", 800},  {"wgmma", "tf32", "f32", 400},
                                    {"wgmma", "e4m3", "f32", 1600}, {"wgmma", "i8", "i32", 1590}};

static invented_run begin(const char *kernels) {
    return (invented_run){
        .kernels = kernels, .effort = "quick", .roofs = roofs, .roof_count = COUNT_OF(roofs)};
}

static void int4_is_held_against_the_plain_gemm_and_its_packing_is_shown(void **state) {
    (void)state;
    invented_run run = begin("sm90 cublaslt dequantise");
    invented_begin(&run, db);
    for (int m = 1; m <= 64; m *= 4) {
        char text[64];
        TEXT_SET(text, "gemm m=%d n=4096 k=4096 b_type=i4", m);
        invented_add(
            &run, (invented_case){.text = text},
            RESULTS({.kernel = "sm90", .time_us = 8 + m / 8.0, .packed_bytes = 8 << 20, .pack_us = 48},
                    {.kernel = "cublaslt", .time_us = 16, .packed_bytes = 32 << 20, .pack_us = 20},
                    TIMED("dequantise", 40)));
    }
    write_report(&run);
    assert_says("from 1.000x to 1.969x over 4 cases");
    assert_says("tuned with the effort 'quick'");
    assert_says("packing B, which is done once for weights (cublaslt on 4, sm90 on 4 of the cases)");
    assert_says("| sm90 | 10.0 | cublaslt | 16.0 | 1.600x |");
    assert_says("| dequantise | 40.0 | cublaslt | 16.0 | 0.400x |");
    assert_says("| sm90 | 8.0 MiB | 48.0 | 16.0 | 3.00 |");
}

static void uneven_groups_are_set_against_the_even_case_of_the_same_sizes(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double ours, theirs;
    } cases[] = {
        {"grouped groups=4 m=4096 n=2048 k=2048", 50, 50},
        {"grouped groups=4 m=4096 n=2048 k=2048 spread=random", 55, 80},
        {"grouped sizes=4000+0+90+6 n=2048 k=2048", 55, 45},
        {"grouped groups=4 m=4096 n=1024 k=2048 spread=random", 500, 500},
    };
    invented_run run = begin("sm90 cublaslt");
    invented_begin(&run, db);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        invented_add(&run, (invented_case){.text = cases[i].text},
                     RESULTS(TIMED("sm90", cases[i].ours),
                             {.kernel = "cublaslt", .time_us = cases[i].theirs, .host_offsets = true}));
    write_report(&run);
    assert_says("| sm90 | 2 | 1.100x | 1.100x | 1.100x |");
    assert_says("| cublaslt | 2 | 1.200x | 0.900x | 1.600x |");
    assert_says("read on the host (cublaslt on 4 of the cases)");
    assert_omits("packing B");
}

static void fast_sums_are_set_against_promoted_ones_and_each_type_has_its_roof(void **state) {
    (void)state;
    static const struct {
        const char *keys;
        double time_us, error;
        int acc_bits;
    } cases[] = {
        {"k=4096 type=e4m3", 110, 1e-4, 24}, {"k=4096 type=e4m3 acc=fast", 100, 1e-3, 14},
        {"k=8192 type=e4m3", 220, 1e-4, 24}, {"k=8192 type=e4m3 acc=fast", 220, 1e-4, 24},
        {"k=4096", 200, 1e-4, 24},           {"k=4096 acc=f16", 180, 1e-3, 11},
        {"k=4096 type=i8", 120, 1e-4, 0},    {"k=4096 type=f32 mul=tf32", 400, 1e-4, 24},
    };
    invented_run run = begin("sm90");
    invented_begin(&run, db);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[64];
        TEXT_SET(text, "gemm m=4096 n=4096 %s", cases[i].keys);
        invented_add(&run, (invented_case){.text = text},
                     RESULTS({.kernel = "sm90",
                              .time_us = cases[i].time_us,
                              .error = cases[i].error,
                              .acc_bits = cases[i].acc_bits}));
    }
    write_report(&run);
    assert_says("## Fast against promoted fp8 accumulation");
    assert_says("| sm90 | 1 | 1.100x | 1.100x | 10.0x | 10.0x |");
    assert_says("| sm90 | 1 | 1.111x | 1.111x | 10.0x | 10.0x |");
    read_page("out/roofline.gp");
    assert_says("wgmma 8-bit 1600");
    assert_says("wgmma 800");
    assert_says("wgmma tf32 400");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(int4_is_held_against_the_plain_gemm_and_its_packing_is_shown),
        cmocka_unit_test(uneven_groups_are_set_against_the_even_case_of_the_same_sizes),
        cmocka_unit_test(fast_sums_are_set_against_promoted_ones_and_each_type_has_its_roof),
    };
    return cmocka_run_group_tests(tests, open_database, close_database);
}
