/* Choosing the two sides of a comparison, and deciding whether they may be compared. */
#include "compare/comparison.h"

#include <string.h>

#include "util/text.h"

extern const char drop_bystanders_sql[];

#define OWN_RUNS "SELECT run_id FROM covered"

static void label_changes(store *db) {
    sql_script(db, "UPDATE changes SET label = l.label FROM labels l WHERE l.entry = changes.entry");
}

comparison compare_variants(const snapshot *run) {
    sql_table other = sql_select(
        run->db, "SELECT variant FROM plugins JOIN own_run USING (run_id) WHERE variant <> 'current'");
    comparison result = {.made = other.row_count > 0,
                         .paired = true,
                         .threshold_percent = sql_number(&run->run, 0, "threshold_percent")};
    if (result.made) {
        TEXT_SET(result.old_name, "%s", sql_text(&other, 0, "variant"));
        compared_side old = side_load(run->db, OWN_RUNS, sql_text(&other, 0, "variant"), NULL);
        compared_side new = side_load(run->db, OWN_RUNS, "current", NULL);
        judge_changes(&old, &new, true, &(comparison_rules){.threshold_percent = result.threshold_percent});
        sql_script(run->db, drop_bystanders_sql);
        label_changes(run->db);
        side_free(&old);
        side_free(&new);
    }
    sql_table_free(&other);
    return result;
}

static void note(store *db, const char *text) {
    sql_execute(db, "INSERT INTO comparison_notes VALUES (%Q)", text);
}

static bool note_differences(store *db, const sql_table *old, const sql_table *new, bool force,
                             failure *why) {
    for (size_t i = 0; i < new->row_count; i++) {
        for (size_t j = 0; j < old->row_count; j++) {
            const char *fact = sql_text(new, i, "fact");
            const char *was = sql_text(old, j, "value"), *now = sql_text(new, i, "value");
            if (strcmp(fact, sql_text(old, j, "fact")) != 0 || strcmp(was, now) == 0)
                continue;
            if (sql_integer(new, i, "decisive") && !force)
                return refuse(why, EXIT_USAGE,
                              "the runs differ in %s (%s, then %s), so they do not compare; "
                              "--force compares them anyway",
                              fact, was, now);
            char text[4096];
            TEXT_SET(text, "Changed %s: from %s to %s.", fact, was, now);
            note(db, text);
        }
    }
    return true;
}

/* Comparisons that cannot find a slowdown must not pass for ones that found none. */
static void note_blind_spots(const snapshot *run, const earlier_run *old, const char *old_runs) {
    if (sql_scalar(old->db, "SELECT count(*) FROM runs WHERE run_id IN (%s) AND uuid = %Q", old_runs,
                   snapshot_text(run, "uuid")))
        note(run->db, "OLD and NEW name the same run.");
    bool was_timed =
        sql_scalar(old->db, "SELECT count(time_us) FROM measurements WHERE run_id IN (%s)", old_runs);
    if (was_timed != run->timed)
        note(run->db, "Only one of the runs was timed, so speed was not compared.");
}

static bool has_kernel(const compared_side *side, const char *glob) {
    const comparison_rules one = {.kernels = (const char *[]){glob, NULL}};
    for (size_t row = 0; row < side->rows.row_count; row++)
        if (!sql_integer(&side->rows, row, "is_baseline") &&
            rules_cover(&one, sql_text(&side->rows, row, "kernel")))
            return true;
    return false;
}

static bool check_kernels(const compared_side *old, const compared_side *new, const comparison_rules *rules,
                          failure *why) {
    for (const char *const *glob = rules->kernels; glob && *glob; glob++)
        if (!has_kernel(old, *glob) && !has_kernel(new, *glob))
            return refuse(why, EXIT_USAGE, "--kernel '%s' matches no kernel under test in either run", *glob);
    return true;
}

static void name_earlier_run(const snapshot *run, const earlier_run *old, comparison *result) {
    sql_table row = sql_select(old->db, "SELECT * FROM runs WHERE run_id = %lld", (long long)old->run_id);
    bool elsewhere = strcmp(store_path(old->db), store_path(run->db)) != 0;
    TEXT_SET(result->old_name, "run %lld%s%s (%.10s%s)", (long long)old->run_id, elsewhere ? " of " : "",
             elsewhere ? store_path(old->db) : "", sql_text(&row, 0, "git_commit"),
             sql_integer(&row, 0, "git_dirty") ? "+" : "");
    sql_table_free(&row);
}

bool compare_runs(const snapshot *run, const earlier_run *old, comparison *result, failure *why) {
    char old_runs[96];
    TEXT_SET(old_runs, "SELECT member_id FROM coverage WHERE run_id = %lld", (long long)old->run_id);
    compared_side after = side_load(run->db, OWN_RUNS, "current", NULL);
    compared_side before = side_load(old->db, old_runs, "current", &after.users);
    *result = (comparison){
        .made = check_kernels(&before, &after, &old->rules, why) &&
                note_differences(run->db, &before.circumstances, &after.circumstances, old->force, why),
        .threshold_percent = old->rules.threshold_percent};
    name_earlier_run(run, old, result);
    if (result->made)
        judge_changes(&before, &after, false, &old->rules);
    label_changes(run->db);
    note_blind_spots(run, old, old_runs);
    side_free(&after);
    side_free(&before);
    return result->made && sql_succeeded(old->db, why);
}
