/* The database: what goes in comes out, and nothing is lost to kills, full disks or other writers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "invented_run.h"
#include "store/merge.h"
#include "store/remembered.h"
#include "store/runs.h"
#include "store/samples.h"
#include "store/sql.h"
#include "util/clock.h"
#include "util/hash.h"
#include "util/random.h"

static invented_run *begin(invented_run *run, const char *path) {
    run->kernels = "sm80 cublas";
    invented_begin(run, invented_open(path));
    return run;
}

static void add_plain_case(invented_run *run) {
    invented_add(run, (invented_case){0}, RESULTS(TIMED("sm80", 200), TIMED("cublas", 100)));
}

static void make_file(const char *path, const char *then) {
    invented_run run = {0};
    add_plain_case(begin(&run, path));
    sql_script(run.db, then);
    store_close(run.db);
}

static void assert_value(store *db, const char *query, const char *expected) {
    sql_table found = sql_select(db, "SELECT (%s) AS value", query);
    assert_string_equal(sql_text(&found, 0, "value"), expected);
    sql_table_free(&found);
}

static void the_results_view_keeps_its_promised_columns(void **state) {
    (void)state;
    store *db = invented_open("columns.db");
    assert_value(
        db, "SELECT group_concat(name, ' ') FROM pragma_table_info('results') WHERE cid < 52",
        "run_id started_at suite git_commit git_dirty device device_uuid mode entry case_key name tag count "
        "op "
        "m n k batch type acc params kernel variant config pick split_k split_mode is_baseline emulated "
        "status reason time_us time_lo_us time_hi_us tflops gbps roof_fraction baseline speedup speedup_lo "
        "speedup_hi max_abs_err mean_abs_err rel_l2_err err_score deterministic workspace_bytes "
        "baseline_max_diff baseline_mean_diff acc_bits partial_bits diagnosis");
    store_close(db);
}

static void results_come_back_through_the_view(void **state) {
    (void)state;
    invented_run run = {0};
    invented_add(begin(&run, "view.db"),
                 (invented_case){.text = "gemm m=1000 n=1000 k=500 alpha=0.5", .name = "it's"},
                 RESULTS(TIMED("sm80", 200), TIMED("cublas", 100),
                         {"sm80", 50, STATUS_WRONG, .config = "bad", .unpicked = true}));
    assert_value(run.db,
                 "SELECT group_concat(pick) FROM (SELECT pick FROM results WHERE kernel = 'sm80' ORDER BY 1)",
                 "default,other,tuned");
    assert_value(run.db,
                 "SELECT name || tflops || baseline || speedup || json_extract(params, '$.alpha') || "
                 "json_extract(params, '$.layout') FROM results WHERE kernel = 'sm80' AND pick = 'tuned'",
                 "it's5.0cublas0.50.5nt");
    assert_value(
        run.db,
        "SELECT time_us IS NULL AND speedup IS NULL AND reason <> '' FROM results WHERE config = 'bad'", "1");
    assert_value(run.db, "SELECT outcome FROM case_scores WHERE contender = 'best of ours'", "failed");
    store_close(run.db);
}

static void random_samples_survive_packing(void **state) {
    (void)state;
    invented_run run = {0};
    add_plain_case(begin(&run, "samples.db"));
    const measurement_key key = {run.id, 1, 0};
    uint64_t seed = 7;
    sql_script(run.db, "BEGIN");
    for (size_t count = 1; count <= 60; count++) {
        sample given[60];
        for (size_t i = 0; i < count; i++)
            given[i] = (sample){(i ? given[i - 1].round : 0) + 1 + (int32_t)random_below(&seed, 3),
                                (float)(2 + (double)random_below(&seed, 900000) / 1000),
                                random_below(&seed, 9) == 0};
        sql_script(run.db, "DELETE FROM sample_series");
        samples_store(run.db, key, given, count);
        size_t loaded_count = 0;
        sample *loaded = samples_load(run.db, key, &loaded_count);
        sql_table viewed = sql_select(run.db, "SELECT * FROM samples ORDER BY round");
        assert_int_equal(loaded_count, count);
        assert_int_equal(viewed.row_count, count);
        for (size_t i = 0; i < count; i++) {
            assert_true(loaded[i].round == given[i].round &&
                        sql_integer(&viewed, i, "round") == given[i].round);
            assert_true(loaded[i].throttled == given[i].throttled &&
                        sql_integer(&viewed, i, "throttled") == given[i].throttled);
            assert_true(loaded[i].time_us == given[i].time_us);
            assert_true(fabs(sql_number(&viewed, i, "time_us") - given[i].time_us) < 0.001);
        }
        sql_table_free(&viewed);
        free(loaded);
    }
    store_close(run.db);
}

static void assert_refused_untouched(const char *path, const char *message) {
    uint64_t before = HASH_START, after = HASH_START;
    failure why;
    assert_true(hash_file(path, &before, &why));
    assert_null(store_open(path, STORE_WRITE, &why));
    assert_non_null(strstr(why.text, message));
    assert_true(hash_file(path, &after, &why));
    assert_true(before == after);
}

static void overwrite(const char *path, const char *mode, long offset) {
    FILE *file = fopen(path, mode);
    assert_non_null(file);
    fseek(file, offset, SEEK_SET);
    for (int i = 0; i < 500; i++)
        fputs("no database ", file);
    fclose(file);
}

static void unusable_files_are_refused_and_left_alone(void **state) {
    (void)state;
    make_file("newer.db", "PRAGMA user_version = 999");
    assert_refused_untouched("newer.db", "newer Ridgeline");
    make_file("foreign.db", "PRAGMA application_id = 0");
    assert_refused_untouched("foreign.db", "another program's");
    overwrite("notes.txt", "w", 0);
    assert_refused_untouched("notes.txt", "not a Ridgeline database");
    make_file("damaged.db", "");
    overwrite("damaged.db", "r+", 4096);
    assert_refused_untouched("damaged.db", "damaged");
    make_file("cut.db", "");
    assert_int_equal(truncate("cut.db", 10000), 0);
    assert_refused_untouched("cut.db", "damaged");
    make_file("locked.db", "");
    assert_int_equal(chmod("locked.db", 0444), 0);
    assert_refused_untouched("locked.db", "read-only");
}

static void a_reader_upgrades_only_a_copy(void **state) {
    (void)state;
    make_file("stale.db", "DROP VIEW best; UPDATE installed_views SET hash = 0");
    uint64_t before = HASH_START, after = HASH_START;
    failure why;
    assert_true(hash_file("stale.db", &before, &why));
    store *db = store_open("stale.db", STORE_READ, &why);
    assert_value(db, "SELECT kernel FROM best", "cublas");
    store_close(db);
    assert_true(hash_file("stale.db", &after, &why) && before == after);
}

static void a_full_disk_costs_only_the_case_at_hand(void **state) {
    (void)state;
    invented_run run = {.rounds = 300};
    begin(&run, "full.db");
    sql_execute(run.db, "PRAGMA max_page_count = %lld", sql_scalar(run.db, "PRAGMA page_count") + 2);
    failure why = {0};
    while (run.last_entry < 100 &&
           invented_try_add(&run, (invented_case){0}, RESULTS(TIMED("sm80", 9), TIMED("cublas", 8)), &why))
        continue;
    assert_in_range(run.last_entry, 2, 99);
    assert_int_equal(why.status, EXIT_ENVIRONMENT);
    assert_non_null(strstr(why.text, "disk is full"));
    store_close(run.db);
    store *db = invented_open("full.db");
    assert_int_equal(sql_scalar(db, "SELECT count(*) FROM entries"), run.last_entry - 1);
    assert_int_equal(sql_scalar(db, "SELECT count(*) FROM sample_series"), 2 * (run.last_entry - 1));
    store_close(db);
}

/* Writes a byte to `progress` for each case that is stored. */
static pid_t start_writer(const char *path, int cases, int progress) {
    pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0)
        return child;
    invented_run run = {0};
    begin(&run, path);
    for (int i = 0; i < cases; i++) {
        add_plain_case(&run);
        if (progress >= 0 && write(progress, "x", 1) != 1)
            _exit(1);
    }
    _exit(0);
}

static void kills_lose_no_finished_case(void **state) {
    (void)state;
    uint64_t seed = 11;
    long long stored = 0;
    for (int trial = 0; trial < 20; trial++) {
        int ends[2];
        char marks[4096];
        assert_int_equal(pipe(ends), 0);
        pid_t writer = start_writer("killed.db", sizeof marks, ends[1]);
        close(ends[1]);
        ssize_t finished = trial % 2 ? read(ends[0], marks, 1) : 0;
        sleep_seconds((double)random_below(&seed, 30000) / 1e6);
        kill(writer, SIGKILL);
        waitpid(writer, NULL, 0);
        finished += read(ends[0], marks, sizeof marks);
        close(ends[0]);

        store *db = invented_open("killed.db");
        long long entries = sql_scalar(db, "SELECT count(*) FROM entries");
        assert_in_range(entries - stored, finished, finished + 1);
        assert_int_equal(sql_scalar(db, "SELECT count(*) FROM sample_series"), 2 * entries);
        stored = entries;
        store_close(db);
    }
}

static void writers_share_a_new_file(void **state) {
    (void)state;
    pid_t writers[3];
    for (int i = 0; i < 3; i++)
        writers[i] = start_writer("shared.db", 10, -1);
    for (int i = 0, status = 1; i < 3; i++)
        assert_true(waitpid(writers[i], &status, 0) == writers[i] && status == 0);
    store *db = invented_open("shared.db");
    assert_value(db, "SELECT count(DISTINCT run_uuid) || ' ' || count(*) FROM results WHERE pick = 'tuned'",
                 "3 60");
    store_close(db);
}

static void resuming_needs_the_same_build_card_and_plan(void **state) {
    (void)state;
    invented_run run = {0};
    invented_add(begin(&run, "resume.db"), (invented_case){.entry = 2}, RESULTS(TIMED("sm80", 9)));
    bool done[3] = {0};
    int64_t found = 0;
    failure why;
    assert_true(store_resume_run(run.db, &run.record, &found, done, 3, &why));
    assert_true(found == run.id && !done[0] && done[1] && !done[2]);

    run_record others[] = {run.record, run.record, run.record, run.record};
    static const char *const messages[] = {"another build", "another card", "other cases",
                                           "nothing to resume"};
    others[0].build_hash = "rebuilt";
    others[1].card.uuid[0] = 'X';
    others[2].plan_hash = "edited";
    others[3].suite = "unseen";
    for (int i = 0; i < 4; i++) {
        assert_false(store_resume_run(run.db, &others[i], &found, done, 3, &why));
        assert_non_null(strstr(why.text, messages[i]));
    }
    store_close(run.db);
}

static void tunings_and_roofs_belong_to_a_power_limit(void **state) {
    (void)state;
    invented_run run = {0};
    card_record card = begin(&run, "tuning.db")->record.card;
    const tuning_key key = {&card, "hash", "cold", "gemm m=1 n=1 k=1"};
    char label[32];
    roof_record roofs[8];
    failure why;
    assert_true(store_keep_tuning(run.db, &key, "winner", &why) &&
                store_find_tuning(run.db, &key, label, sizeof label));
    assert_string_equal(label, "winner");
    assert_int_equal(store_find_roofs(run.db, &card, "build", roofs, 8), run.record.roof_count);
    card.power_limit_w -= 100;
    assert_false(store_find_tuning(run.db, &key, label, sizeof label));
    assert_int_equal(store_find_roofs(run.db, &card, "build", roofs, 8), 0);
    store_close(run.db);
}

static void merging_again_adds_only_what_is_new(void **state) {
    (void)state;
    invented_run own = {0}, other = {.device = "Other card"};
    invented_add(begin(&own, "target.db"), (invented_case){.text = "gemm m=7 n=7 k=7"},
                 RESULTS({"sm80", 5, .config = "own"}));
    add_plain_case(begin(&other, "source.db"));
    merge_counts counts;
    failure why;
    assert_true(store_merge(own.db, other.db, &counts, &why) && counts.new_runs == 1 &&
                counts.new_entries == 1);
    add_plain_case(&other);
    assert_true(store_finish_run(other.db, other.id, &why));
    assert_true(store_merge(own.db, other.db, &counts, &why) && counts.new_runs == 0 &&
                counts.new_entries == 1);
    assert_true(store_merge(own.db, other.db, &counts, &why) && counts.known_runs == 1 &&
                counts.new_entries == 0);
    assert_value(own.db, "SELECT group_concat(DISTINCT device || ' ' || m || ' ' || config) FROM latest",
                 "Other card 1024 128x128x32,Other card 2048 128x128x32");
    assert_value(
        own.db, "SELECT count(*) FROM samples JOIN runs USING (run_id) WHERE finished_at IS NOT NULL", "160");
    store_close(other.db);
    store_close(own.db);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_results_view_keeps_its_promised_columns),
        cmocka_unit_test(results_come_back_through_the_view),
        cmocka_unit_test(random_samples_survive_packing),
        cmocka_unit_test(unusable_files_are_refused_and_left_alone),
        cmocka_unit_test(a_reader_upgrades_only_a_copy),
        cmocka_unit_test(a_full_disk_costs_only_the_case_at_hand),
        cmocka_unit_test(kills_lose_no_finished_case),
        cmocka_unit_test(writers_share_a_new_file),
        cmocka_unit_test(resuming_needs_the_same_build_card_and_plan),
        cmocka_unit_test(tunings_and_roofs_belong_to_a_power_limit),
        cmocka_unit_test(merging_again_adds_only_what_is_new),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
