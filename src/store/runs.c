#include "store/runs.h"

#include <math.h>
#include <string.h>

#include "store/connection.h"
#include "store/fields.h"
#include "store/sql.h"

#define NOW "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')"

static const char *const role_names[] = {[RL_ROLE_USER] = "user",
                                         [RL_ROLE_FAMILY] = "family",
                                         [RL_ROLE_BASELINE] = "baseline",
                                         [RL_ROLE_YARDSTICK] = "yardstick"};

static int64_t insert_run(store *db, const run_record *run) {
    /* A version 4 UUID. */
    sql_table fresh =
        sql_select(db,
                   "SELECT %s AS now, lower(hex(randomblob(4)) || '-' || hex(randomblob(2)) || '-4' || "
                   "substr(hex(randomblob(2)), 2) || '-a' || substr(hex(randomblob(2)), 2) || '-' || "
                   "hex(randomblob(6))) AS uuid",
                   NOW);
    const card_record *card = &run->card;
    const field fields[] = {
        text_field("uuid", sql_text(&fresh, 0, "uuid")),
        text_field("started_at", sql_text(&fresh, 0, "now")),
        text_field("suite", run->suite),
        text_field("command", run->command),
        text_field("mode", run->mode),
        text_field("effort", run->effort),
        text_field("repository", run->repository),
        text_field("git_commit", run->git_commit),
        integer_field("git_dirty", run->git_dirty),
        text_field("compiler", run->compiler),
        text_field("environment", run->environment),
        text_field("build_hash", run->build_hash),
        text_field("plan_hash", run->plan_hash),
        integer_field("seed", (int64_t)run->seed),
        integer_field("shard", run->shard),
        integer_field("shard_count", run->shard_count),
        count_field("planned_entries", run->planned_entries),
        real_field("threshold_percent", run->threshold_percent),
        real_field("launch_floor_us", run->launch_floor_us),
        text_field("device", card->name),
        text_field("device_uuid", card->uuid),
        text_field("driver", card->driver),
        size_field("compute_capability", card->compute_capability),
        size_field("sm_count", card->sm_count),
        size_field("memory_bytes", card->memory_bytes),
        size_field("l2_bytes", card->l2_bytes),
        size_field("shared_bytes_per_block", card->shared_bytes_per_block),
        real_field("max_clock_mhz", card->max_clock_mhz),
        real_field("power_limit_w", card->power_limit_w),
        {0},
    };
    int64_t run_id = insert_row(db, "runs", fields);
    sql_table_free(&fresh);
    return run_id;
}

bool store_begin_run(store *db, const run_record *run, int64_t *run_id, failure *why) {
    sql_script(db, "BEGIN IMMEDIATE");
    *run_id = insert_run(db, run);
    for (size_t i = 0; i < run->roof_count; i++)
        insert_row(db, "roofs",
                   FIELDS(integer_field("run_id", *run_id), text_field("name", run->roofs[i].name),
                          text_field("mul", run->roofs[i].mul), text_field("acc", run->roofs[i].acc),
                          real_field("rate", run->roofs[i].rate)));
    for (size_t i = 0; i < run->plugin_count; i++) {
        const plugin_record *plugin = &run->plugins[i];
        insert_row(db, "plugins",
                   FIELDS(integer_field("run_id", *run_id), integer_field("plugin", (int64_t)i),
                          text_field("kernel", plugin->name), text_field("variant", plugin->variant),
                          text_field("path", plugin->path), text_field("hash", plugin->hash),
                          text_field("versions", plugin->versions),
                          integer_field("is_baseline", plugin->role == RL_ROLE_BASELINE),
                          text_field("role", role_names[plugin->role]), integer_field("named", plugin->named),
                          integer_field("emulated", plugin->emulated)));
    }
    for (size_t i = 0; i < run->missing_count; i++)
        insert_row(db, "missing_plugins",
                   FIELDS(integer_field("run_id", *run_id), text_field("path", run->missing[i].path),
                          text_field("reason", run->missing[i].reason)));
    sql_script(db, "COMMIT");
    return sql_succeeded(db, why);
}

bool store_finish_run(store *db, int64_t run_id, failure *why) {
    sql_execute(db, "UPDATE runs SET finished_at = %s WHERE run_id = %lld", NOW, (long long)run_id);
    return sql_succeeded(db, why);
}

static bool same_limit(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static bool same_text(const sql_table *stored, const char *column, const char *text) {
    return strcmp(sql_text(stored, 0, column), text ? text : "") == 0;
}

/* What keeps `run` from continuing the stored one, or NULL. */
static const char *difference(const sql_table *stored, const run_record *run) {
    if (!same_text(stored, "device", run->card.name) || !same_text(stored, "device_uuid", run->card.uuid))
        return "on another card";
    if (!same_limit(sql_number(stored, 0, "power_limit_w"), run->card.power_limit_w))
        return "under another power limit";
    if (!same_text(stored, "build_hash", run->build_hash))
        return "with another build, or other plug-ins";
    if (!same_text(stored, "plan_hash", run->plan_hash))
        return "with other cases or options";
    return NULL;
}

bool store_resume_run(store *db, const run_record *run, int64_t *run_id, bool *done, size_t entry_count,
                      failure *why) {
    sql_table stored = sql_select(db,
                                  "SELECT * FROM runs WHERE suite IS %Q AND shard = %d AND shard_count = %d "
                                  "ORDER BY run_id DESC LIMIT 1",
                                  run->suite, run->shard, run->shard_count);
    *run_id = sql_integer(&stored, 0, "run_id");
    sql_table entries = sql_select(db, "SELECT entry FROM entries WHERE run_id = %lld AND entry <= %lld",
                                   (long long)*run_id, (long long)entry_count);
    bool resumable = sql_succeeded(db, why);
    if (resumable && stored.row_count == 0)
        resumable =
            refuse(why, EXIT_USAGE, "there is nothing to resume: %s has no run of %s", db->path, run->suite);
    if (resumable && difference(&stored, run))
        resumable = refuse(why, EXIT_USAGE, "cannot resume run %lld: it was made %s. It was: %s",
                           (long long)*run_id, difference(&stored, run), sql_text(&stored, 0, "command"));
    for (size_t i = 0; resumable && i < entries.row_count; i++)
        done[sql_integer(&entries, i, "entry") - 1] = true;
    sql_table_free(&entries);
    sql_table_free(&stored);
    return resumable;
}

static long long run_named(store *db, const char *name, const char *suite) {
    if (!name || strcmp(name, "latest") == 0)
        return sql_scalar(db, "SELECT max(run_id) FROM runs");
    /* An id comes first, since a commit may be all digits. */
    return sql_scalar(
        db,
        "SELECT run_id FROM runs, (SELECT lower(%Q) AS wanted) "
        "WHERE CAST(run_id AS TEXT) = wanted OR uuid = wanted "
        "OR (length(wanted) >= 4 AND (instr(git_commit, wanted) = 1 OR instr(wanted, git_commit) = 1)) "
        "ORDER BY CAST(run_id AS TEXT) = wanted DESC, suite IS %Q DESC, git_dirty, finished_at IS NULL, "
        "started_at DESC, run_id DESC",
        name, suite);
}

bool store_find_run(store *db, const char *name, const char *suite, int64_t *run_id, failure *why) {
    *run_id = run_named(db, name, suite);
    long long latest = run_named(db, NULL, NULL);
    if (!sql_succeeded(db, why))
        return false;
    if (latest == 0)
        return refuse(why, EXIT_USAGE, "%s holds no runs", db->path);
    return *run_id != 0 || refuse(why, EXIT_USAGE, "%s has no run or commit '%s'; its latest run is %lld",
                                  db->path, name, latest);
}
