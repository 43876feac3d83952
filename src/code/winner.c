#include "code/winner.h"

#include <string.h>

#include "case/case.h"
#include "plugin/label.h"
#include "util/text.h"

extern const char winner_sql[];

static bool explain_missing_case(store *db, int64_t run_id, const char *key, failure *why) {
    const long long other = sql_scalar(
        db,
        "SELECT max(run_id) FROM entries JOIN cases USING (case_id) WHERE case_key = %Q AND run_id <> %lld",
        key, (long long)run_id);
    if (other)
        return refuse(why, EXIT_USAGE, "run %lld has no result for '%s', but run %lld has the case",
                      (long long)run_id, key, other);
    return refuse(why, EXIT_USAGE, "no run in %s has a result for '%s'; 'ridgeline run' makes one",
                  store_path(db), key);
}

static bool explain_missing_kernel(const sql_table *rows, const char *kernel, failure *why) {
    char others[512] = "";
    for (size_t row = 0; row < rows->row_count; row++) {
        const char *name = sql_text(rows, row, "kernel");
        const bool is_right = strcmp(sql_text(rows, row, "status"), "ok") == 0;
        bool is_new = is_right && sql_integer(rows, row, "is_callable");
        if (kernel && strcmp(name, kernel) == 0 && is_right)
            return refuse(
                why, EXIT_USAGE,
                "a program can call cublas, cublaslt, cudnn or one of Ridgeline's families, but not %s",
                name);
        if (kernel && strcmp(name, kernel) == 0)
            return refuse(why, EXIT_USAGE, "%s has no correct result for that case: %s: %s", name,
                          sql_text(rows, row, "status"), sql_text(rows, row, "reason"));
        for (size_t earlier = 0; earlier < row; earlier++)
            is_new &= strcmp(sql_text(rows, earlier, "kernel"), name) != 0;
        if (is_new)
            TEXT_APPEND(others, "%s%s", others[0] ? ", " : "", name);
    }
    if (others[0])
        return refuse(why, EXIT_USAGE, "no kernel '%.60s' ran that case; these did: %s", kernel, others);
    return refuse(why, EXIT_USAGE,
                  "neither cublas, cublaslt, cudnn nor one of Ridgeline's families got that case right");
}

static void take_row(size_t row, winner *found) {
    const sql_table *rows = &found->rows;
    found->run_id = sql_integer(rows, row, "run_id");
    found->kernel = sql_text(rows, row, "kernel");
    found->config = sql_text(rows, row, "config");
    found->notes = sql_text(rows, row, "notes");
    found->device = sql_text(rows, row, "device");
    found->versions = sql_text(rows, row, "versions");
    stored_label(found->config, (int)sql_integer(rows, row, "split_k"), sql_text(rows, row, "split_mode"),
                 found->label);
    found->is_ours = strcmp(sql_text(rows, row, "role"), "family") == 0;
    found->is_launched_directly =
        sql_integer(rows, row, "gated") || strstr(found->notes, "launched directly");
    found->time_us = sql_number(rows, row, "time_us");
}

bool winner_find(store *db, int64_t run_id, const rl_problem *problem, const char *kernel, winner *found,
                 failure *why) {
    char key[CASE_KEY_SIZE];
    case_key(problem, key);
    *found = (winner){.problem = problem, .rows = sql_select(db, winner_sql, (long long)run_id, key)};
    const sql_table *rows = &found->rows;
    if (!sql_succeeded(db, why))
        return false;
    if (rows->row_count == 0)
        return explain_missing_case(db, run_id, key, why);
    for (size_t row = 0; row < rows->row_count && strcmp(sql_text(rows, row, "status"), "ok") == 0; row++) {
        if (!sql_integer(rows, row, "is_callable") ||
            (kernel && strcmp(kernel, sql_text(rows, row, "kernel")) != 0))
            continue;
        take_row(row, found);
        if (!kernel && sql_number(rows, 0, "time_us") < found->time_us)
            notice("%s was faster, but a program cannot call it; this is %s", sql_text(rows, 0, "kernel"),
                   found->kernel);
        return true;
    }
    return explain_missing_kernel(rows, kernel, why);
}
