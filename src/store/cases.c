#include "store/cases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "case/case.h"
#include "ops/operation.h"
#include "store/connection.h"
#include "store/fields.h"
#include "store/samples.h"
#include "store/sql.h"
#include "util/text.h"

static const char *const status_names[] = {"ok", "wrong", "crashed", "timeout", "skipped"};
static const char *const split_mode_names[] = {NULL, "serial", "parallel", "stream"};

static bool is_number(const char *text) {
    char *end = NULL;
    return isfinite(strtod(text, &end)) && end != text && !*end;
}

/* A call of json_object on every key of the case. The caller frees it with sqlite3_free. */
static char *params_expression(const rl_problem *problem) {
    char params[CASE_PARAMS_SIZE], *rest = params;
    case_params(problem, params);
    sqlite3_str *call = sqlite3_str_new(NULL);
    const char *lead = "json_object(";
    for (char *pair = strsep(&rest, " "); pair; pair = strsep(&rest, " "), lead = ", ") {
        const char *key = strsep(&pair, "=");
        bool numeric = pair && is_number(pair);
        sqlite3_str_appendf(call, numeric ? "%s%Q, json(%Q)" : "%s%Q, %Q", lead, key, pair);
    }
    sqlite3_str_appendall(call, ")");
    return sqlite3_str_finish(call);
}

static int64_t intern_case(store *db, const rl_problem *problem) {
    char key[CASE_KEY_SIZE];
    case_key(problem, key);
    int64_t id = sql_scalar(db, "SELECT case_id FROM cases WHERE case_key = %Q", key);
    if (id)
        return id;
    char *expression = params_expression(problem);
    sql_table json = sql_select(db,
                                "SELECT params, json_extract(params, '$.type') AS type, "
                                "json_extract(params, '$.acc') AS acc FROM (SELECT %z AS params)",
                                expression);
    const operation *op = operation_of(problem);
    gemm_extent extent = op->extent(problem);
    id = insert_row(
        db, "cases",
        FIELDS(text_field("case_key", key), text_field("op", op->name), integer_field("m", extent.m),
               integer_field("n", extent.n), integer_field("k", extent.k),
               integer_field("batch", extent.batch), text_field("type", sql_text(&json, 0, "type")),
               text_field("acc", sql_text(&json, 0, "acc")),
               text_field("params", sql_text(&json, 0, "params")), real_field("flops", op->flops(problem)),
               real_field("least_bytes", op->least_bytes(problem))));
    sql_table_free(&json);
    return id;
}

static int64_t intern_configuration(store *db, const result_record *result) {
    const launch_facts *launch = &result->launch;
    const field fields[] = {
        text_field("config", result->config),
        text_field("notes", result->notes),
        size_field("tile_m", result->tile_m),
        size_field("tile_n", result->tile_n),
        size_field("tile_k", result->tile_k),
        integer_field("transform", result->transform),
        text_field("function", launch->function),
        size_field("kernel_count", launch->kernel_count),
        size_field("threads", launch->threads),
        size_field("registers", launch->registers),
        count_field("shared_bytes", launch->threads > 0 ? launch->shared_bytes : -1),
        count_field("local_bytes", launch->threads > 0 ? launch->local_bytes : -1),
        size_field("blocks_per_sm", launch->blocks_per_sm),
        {0},
    };
    return intern_row(db, "configurations", fields);
}

static void insert_measurement(store *db, measurement_key key, const result_record *result) {
    const verdict *checked = &result->checked;
    bool ok = result->status == STATUS_OK, timed = ok && result->time_us > 0;
    bool compared = timed && result->speedup > 0;
    const char *reason = result->reason[0] || ok ? result->reason : checked->reason;
    const field fields[] = {
        integer_field("run_id", key.run_id),
        integer_field("entry", key.entry),
        integer_field("position", key.position),
        integer_field("plugin", (int64_t)result->plugin),
        integer_field("configuration_id", intern_configuration(db, result)),
        integer_field("picks", result->picks),
        size_field("split_k", result->config[0] && result->split_k < 1 ? 1 : result->split_k),
        text_field("split_mode", split_mode_names[(unsigned)result->split_mode % 4]),
        size_field("blocks", result->launch.blocks),
        count_field("workspace_bytes", result->workspace_bytes),
        size_field("packed_bytes", result->packed_bytes),
        real_field("pack_us", timed && result->packed_bytes > 0 ? result->pack_us : NAN),
        integer_field("host_offsets", result->host_offsets),
        size_field("candidates_timed", result->candidates_timed),
        count_field("bank_conflicts", result->bank_conflicts),
        text_field("status", status_names[result->status]),
        text_field("reason", reason[0] || ok ? reason : "the kernel gave no reason"),
        real_field("max_abs_err", checked->max_abs_err),
        real_field("mean_abs_err", checked->mean_abs_err),
        real_field("rel_l2_err", checked->rel_l2_err),
        real_field("err_score", checked->err_score),
        real_field("baseline_max_diff", checked->baseline_max_diff),
        real_field("baseline_mean_diff", checked->baseline_mean_diff),
        count_field("deterministic", checked->deterministic),
        size_field("checked_launches", checked->checked_launches),
        size_field("acc_bits", checked->acc_bits),
        size_field("partial_bits", checked->partial_bits),
        size_field("operand_bits", checked->operand_bits),
        real_field("time_us", timed ? result->time_us : NAN),
        real_field("time_lo_us", timed ? result->time_lo_us : NAN),
        real_field("time_hi_us", timed ? result->time_hi_us : NAN),
        text_field("roof", timed ? result->roof : NULL),
        real_field("roof_tflops", timed ? result->roof_tflops : NAN),
        real_field("roof_fraction", timed ? result->roof_fraction : NAN),
        text_field("baseline", result->baseline),
        real_field("speedup", compared ? result->speedup : NAN),
        real_field("speedup_lo", compared ? result->speedup_lo : NAN),
        real_field("speedup_hi", compared ? result->speedup_hi : NAN),
        {0},
    };
    insert_row(db, "measurements", fields);
}

static void insert_finding(store *db, measurement_key key, const result_record *result) {
    const verdict *checked = &result->checked;
    char map[2 * sizeof checked->map + 1] = "";
    bool mapped = checked->map_rows > 0 && checked->map_rows <= ERROR_MAP_SIDE && checked->map_columns > 0 &&
                  checked->map_columns <= ERROR_MAP_SIDE;
    for (size_t i = 0; mapped && i < (size_t)checked->map_rows * (size_t)checked->map_columns; i++)
        text_set(map + 2 * i, 3, "%02x", checked->map[i]);
    insert_row(
        db, "findings",
        FIELDS(integer_field("run_id", key.run_id), integer_field("entry", key.entry),
               integer_field("position", key.position), text_field("diagnosis", checked->diagnosis),
               text_field("reproduce", result->reproduce),
               size_field("reproduce_tries", result->reproduce_tries),
               count_field("reproduce_failures", result->reproduce_tries ? result->reproduce_failures : -1),
               size_field("wrong_count", checked->wrong_count),
               text_field("shrunk_case", checked->shrunk_case),
               text_field("shrunk_config", checked->shrunk_config), size_field("map_rows", checked->map_rows),
               size_field("map_columns", checked->map_columns), text_field("map", map)));
}

static void insert_entry(store *db, int64_t run_id, const case_record *finished) {
    const timing_conditions *conditions = &finished->conditions;
    const field fields[] = {
        integer_field("run_id", run_id),
        integer_field("entry", finished->entry),
        integer_field("case_id", intern_case(db, finished->problem)),
        text_field("name", finished->name),
        text_field("tag", finished->tag),
        integer_field("count", finished->count),
        count_field("round_set", conditions->round_set),
        text_field("stopped_by", conditions->stopped_by),
        integer_field("gated", conditions->gated),
        integer_field("contended", conditions->contended),
        integer_field("interrupted", conditions->interrupted),
        integer_field("other_processes", conditions->other_processes),
        real_field("clock_mhz", conditions->clock_mhz),
        real_field("power_w", conditions->power_w),
        real_field("temperature_c", conditions->temperature_c),
        text_field("throttle_reasons", conditions->throttle_reasons),
        {0},
    };
    insert_row(db, "entries", fields);
    for (size_t i = 0; i < finished->result_count; i++) {
        const result_record *result = &finished->results[i];
        measurement_key key = {run_id, finished->entry, (int64_t)i};
        insert_measurement(db, key, result);
        if (result->checked.diagnosis[0] || (result->status != STATUS_OK && result->status != STATUS_SKIPPED))
            insert_finding(db, key, result);
        if (result->status == STATUS_OK)
            samples_store(db, key, result->samples, result->sample_count);
    }
}

bool store_add_cases(store *db, int64_t run_id, const case_record *cases, size_t count, failure *why) {
    sql_script(db, "BEGIN IMMEDIATE");
    bool taken = count && sql_scalar(db, "SELECT count(*) FROM entries WHERE run_id = %lld AND entry = %lld",
                                     (long long)run_id, (long long)cases[0].entry);
    for (size_t i = 0; i < count && !taken; i++)
        insert_entry(db, run_id, &cases[i]);
    sql_script(db, "COMMIT");
    return sql_succeeded(db, why) &&
           (!taken ||
            refuse(
                why, EXIT_USAGE,
                "another process is working on run %lld and has stored this case already; leave the run to it",
                (long long)run_id));
}
