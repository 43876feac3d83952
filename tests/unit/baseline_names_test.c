/* The name of a vendor's candidate holds every setting, and those of the first release still read. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "baselines/cudnn/choice.h"
#include "baselines/lt/choice.h"
#include "baselines/lt/tiles.c" // NOLINT(bugprone-suspicious-include): it is in no library
#include "case/case.h"
#include "util/random.h"

static lt_choice random_choice(route way, uint64_t *seed) {
    lt_choice made = {.way = way, .streams = (int)random_below(seed, 3) * 8};
    made.way.unfused = random_below(seed, 2);
    for (int i = 0; i < LT_SETTING_COUNT; i++)
        made.settings.of[i] = random_below(seed, 2) ? 0 : (int32_t)random_below(seed, 200) - 1;
    made.settings.of[LT_SPLIT] += made.settings.of[LT_SPLIT] == 0;
    return made;
}

static void cublaslt_names_hold_every_setting(void **state) {
    (void)state;
    uint64_t seed = 1;
    int fitting = 0;
    for (int trial = 0; trial < 5000; trial++) {
        const uint64_t bits = random_next(&seed);
        const route way = {.converts = bits & 1, .widens = bits & 2, .folds = bits & 4, .expands = bits & 8};
        const lt_choices given = {{random_choice(way, &seed), random_choice(way, &seed)}, bits & 16 ? 2 : 1};
        lt_choices read;
        char name[64];
        if (!lt_write_name(&given, name, sizeof name))
            continue;
        fitting++;
        assert_true(lt_read_name(name, &read));
        assert_int_equal(read.count, given.count);
        for (int i = 0; i < given.count; i++) {
            const lt_choice *one = &read.parts[i], *other = &given.parts[i];
            assert_memory_equal(&one->settings, &other->settings, sizeof one->settings);
            assert_int_equal(one->streams, other->streams);
            assert_true(one->way.unfused == other->way.unfused && one->way.converts == way.converts &&
                        one->way.widens == way.widens && one->way.folds == way.folds &&
                        one->way.expands == way.expands);
        }
    }
    assert_in_range(fitting, 2500, 4999);
}

static void other_names_are_refused(void **state) {
    (void)state;
    static const char *const names[] = {"",          "default",      "128x256",      "a",
                                        "a66t",      "a66 ",         "a66s35t20",    "a66k1",
                                        "a066",      "t20",          "a66+",         "a1+a2+a3",
                                        "heuristic", "streams65-a1", "streams-1-a1", "a99999999999"};
    lt_choices read;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_false(lt_read_name(names[i], &read));
    assert_true(lt_read_name("acc32-unfused-a39t20s35c3k-1r2+a66t7s35c7o2", &read));
    assert_true(read.parts[1].way.widens && !read.parts[1].way.unfused);
    assert_int_equal(read.parts[0].settings.of[LT_SPLIT], -1);
}

static rl_problem parsed(const char *text) {
    rl_problem problem;
    failure why;
    assert_true(case_parse(text, &problem, &why));
    return problem;
}

static void each_cudnn_route_has_its_own_name(void **state) {
    (void)state;
    const rl_problem problem =
        parsed("conv n=1 c=8 h=8 w=8 k=8 r=3 s=3 pad_w_end=1 layout=nchw type=f32 mul=f16 act=gelu");
    cudnn_route routes[MOST_CUDNN_ROUTES];
    const int count = cudnn_routes(&problem, routes);
    assert_in_range(count, 8, MOST_CUDNN_ROUTES);
    for (int i = 0; i < count; i++) {
        const cudnn_sequence steps =
            cudnn_sequence_plan(&(rl_call){.problem = &problem}, routes[i], &(arena){0});
        const cudnn_choice given = {routes[i], graph_nodes(&steps.spec), {23, 3, {0}, {8, -1, 103}}, 0};
        cudnn_choice read;
        char name[64];
        assert_true(cudnn_write_name(&problem, &given, name, sizeof name) &&
                    cudnn_read_name(&problem, name, &read));
        assert_memory_equal(&read.way, &given.way, sizeof read.way);
        assert_memory_equal(&read.config, &given.config, sizeof read.config);
    }
}

/* The exact pass asks by name for the same engine under ReLU, where its number may mean another. */
static void a_cudnn_name_holds_for_one_graph_alone(void **state) {
    (void)state;
    const rl_problem timed = parsed("conv n=1 c=8 h=8 w=8 k=8 r=3 s=3 act=gelu");
    const rl_problem exact = parsed("conv n=1 c=8 h=8 w=8 k=8 r=3 s=3 act=relu");
    cudnn_choice read;
    assert_true(cudnn_read_name(&timed, "fused-gelu-e4_28", &read));
    assert_false(cudnn_read_name(&exact, "fused-gelu-e4_28", &read));
    assert_true(cudnn_read_name(&timed, "fused-e4_28", &read));
    assert_false(cudnn_read_name(&timed, "nhwc-e4_28", &read));
}

/* The values are those of cublasLt.h. */
static void tiles_have_their_sizes(void **state) {
    (void)state;
    static const int known[][3] = {{23, 128, 256}, {36, 8, 128},    {232, 256, 192}, {311, 768, 64},
                                   {312, 64, 16},  {513, 256, 256}, {630, 768, 80},  {9999, 0, 0}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        assert_int_equal(lt_tile_of(known[i][0]).m, known[i][1]);
        assert_int_equal(lt_tile_of(known[i][0]).n, known[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cublaslt_names_hold_every_setting),
        cmocka_unit_test(other_names_are_refused),
        cmocka_unit_test(each_cudnn_route_has_its_own_name),
        cmocka_unit_test(a_cudnn_name_holds_for_one_graph_alone),
        cmocka_unit_test(tiles_have_their_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
