#include "store/merge.h"

#include <stdlib.h>
#include <string.h>

#include "store/connection.h"
#include "store/fields.h"
#include "store/sql.h"
#include "util/memory.h"

typedef struct {
    store *target, *source;
    int64_t run_id; /* in the target */
} merger;

typedef int64_t row_writer(store *db, const char *table, const field *fields);

static field field_from(sqlite3_stmt *row, int column) {
    const char *name = sqlite3_column_name(row, column);
    switch (sqlite3_column_type(row, column)) {
    case SQLITE_INTEGER:
        return integer_field(name, sqlite3_column_int64(row, column));
    case SQLITE_FLOAT:
        return real_field(name, sqlite3_column_double(row, column));
    case SQLITE_NULL:
        return text_field(name, NULL);
    default:
        return (field){name, FIELD_TEXT, .text = (const char *)sqlite3_column_text(row, column)};
    }
}

static sqlite3_stmt *select_rows(const merger *self, const char *table, char *owned_condition) {
    char *text = sqlite3_mprintf("SELECT * FROM %s WHERE %z", table, owned_condition);
    sqlite3_stmt *rows = NULL;
    connection_check(self->source, sqlite3_prepare_v2(self->source->handle, text, -1, &rows, NULL));
    sqlite3_free(text);
    return rows;
}

/* The next row as fields, which the caller frees; NULL at the end or after an error. */
static field *next_fields(const merger *self, sqlite3_stmt *rows) {
    int code = rows && !self->target->failed ? sqlite3_step(rows) : SQLITE_DONE;
    if (!connection_check(self->source, code) || code != SQLITE_ROW)
        return NULL;
    int count = sqlite3_column_count(rows);
    field *fields = allocate_zeroed((size_t)count + 1, sizeof *fields);
    for (int i = 0; i < count; i++)
        fields[i] = field_from(rows, i);
    return fields;
}

/* Copies a row whose first column is its id, and returns its id in the target. */
static int64_t adopt_row(const merger *self, const char *table, int64_t id, row_writer *write) {
    sqlite3_stmt *rows = select_rows(self, table, sqlite3_mprintf("rowid = %lld", (long long)id));
    field *fields = next_fields(self, rows);
    int64_t adopted = fields ? write(self->target, table, fields + 1) : 0;
    free(fields);
    sqlite3_finalize(rows);
    return adopted;
}

/* By key alone, since another release may list more keys in `params`. The key is the first field. */
static int64_t intern_case(store *db, const char *table, const field *fields) {
    int64_t id = sql_scalar(db, "SELECT case_id FROM cases WHERE case_key = %Q", fields[0].text);
    return id ? id : insert_row(db, table, fields);
}

static void translate_ids(const merger *self, field *fields) {
    for (field *at = fields; at->kind != FIELD_END; at++) {
        if (strcmp(at->column, "run_id") == 0)
            at->integer = self->run_id;
        else if (strcmp(at->column, "case_id") == 0)
            at->integer = adopt_row(self, "cases", at->integer, intern_case);
        else if (strcmp(at->column, "configuration_id") == 0)
            at->integer = adopt_row(self, "configurations", at->integer, intern_row);
    }
}

static void copy_rows(const merger *self, const char *table, char *owned_condition, row_writer *write) {
    sqlite3_stmt *rows = select_rows(self, table, owned_condition);
    for (field *fields; (fields = next_fields(self, rows)); free(fields)) {
        translate_ids(self, fields);
        write(self->target, table, fields);
    }
    sqlite3_finalize(rows);
}

static int64_t copy_new_entries(const merger *self, long long source_run) {
    static const char *const tables[] = {"entries", "measurements", "findings", "sample_series"};
    sql_table entries = sql_select(self->source, "SELECT entry FROM entries WHERE run_id = %lld", source_run);
    int64_t copied = 0;
    for (size_t i = 0; i < entries.row_count; i++) {
        long long entry = sql_integer(&entries, i, "entry");
        if (sql_scalar(self->target, "SELECT 1 FROM entries WHERE run_id = %lld AND entry = %lld",
                       (long long)self->run_id, entry))
            continue;
        for (size_t j = 0; j < COUNT_OF(tables); j++)
            copy_rows(self, tables[j], sqlite3_mprintf("run_id = %lld AND entry = %lld", source_run, entry),
                      insert_row);
        copied++;
    }
    sql_table_free(&entries);
    return copied;
}

static void merge_run(merger *self, const sql_table *runs, size_t row, merge_counts *counts) {
    long long source_run = sql_integer(runs, row, "run_id");
    self->run_id =
        sql_scalar(self->target, "SELECT run_id FROM runs WHERE uuid = %Q", sql_text(runs, row, "uuid"));
    if (self->run_id) {
        counts->known_runs++;
        sql_execute(
            self->target,
            "UPDATE runs SET finished_at = nullif(%Q, '') WHERE run_id = %lld AND finished_at IS NULL",
            sql_text(runs, row, "finished_at"), (long long)self->run_id);
    } else {
        counts->new_runs++;
        self->run_id = adopt_row(self, "runs", source_run, insert_row);
        copy_rows(self, "roofs", sqlite3_mprintf("run_id = %lld", source_run), insert_row);
        copy_rows(self, "plugins", sqlite3_mprintf("run_id = %lld", source_run), insert_row);
        copy_rows(self, "missing_plugins", sqlite3_mprintf("run_id = %lld", source_run), insert_row);
    }
    counts->new_entries += copy_new_entries(self, source_run);
}

/* The target's own winner stays. */
static int64_t offer_tuning(store *db, const char *table, const field *fields) {
    sql_execute(db, "INSERT OR IGNORE INTO %s VALUES (%Q, %Q, %Q, %Q, %Q)", table, fields[0].text,
                fields[1].text, fields[2].text, fields[3].text, fields[4].text);
    return 0;
}

static int64_t offer_search_winner(store *db, const char *table, const field *fields) {
    sql_execute(db, "INSERT OR IGNORE INTO %s VALUES (%Q, %Q, %Q, %Q, %f, %Q)", table, fields[0].text,
                fields[1].text, fields[2].text, fields[3].text, fields[4].real, fields[5].text);
    return 0;
}

bool store_merge(store *db, store *source, merge_counts *counts, failure *why) {
    *counts = (merge_counts){0};
    if (!store_is_sound(source, why))
        return false;
    merger self = {.target = db, .source = source};
    sql_script(db, "BEGIN IMMEDIATE");
    sql_script(source, "BEGIN"); /* one snapshot, though a run may still be writing */
    sql_table runs = sql_select(source, "SELECT * FROM runs ORDER BY started_at, run_id");
    for (size_t i = 0; i < runs.row_count; i++)
        merge_run(&self, &runs, i, counts);
    sql_table_free(&runs);
    copy_rows(&self, "tunings", sqlite3_mprintf("true"), offer_tuning);
    copy_rows(&self, "search_winners", sqlite3_mprintf("true"), offer_search_winner);
    sql_script(source, "COMMIT");

    bool read = sql_succeeded(source, why);
    if (!read)
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    else
        sql_script(db, "COMMIT");
    failure ignored;
    return sql_succeeded(db, read ? why : &ignored) && read;
}
