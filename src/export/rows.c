#include "export/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/formats/escape.h"
#include "report/formats/terminal.h"
#include "util/memory.h"
#include "util/text.h"

typedef struct {
    FILE *out;
    row_format format;
    bool header;
    size_t rows_written;
    sql_table gathered; /* a table needs all rows before it knows its widths */
} row_writer;

bool row_format_named(const char *name, row_format *format) {
    static const char *const names[] = {"table", "tsv", "csv", "json"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcasecmp(name, names[i]) == 0) {
            *format = (row_format)i;
            return true;
        }
    }
    return false;
}

static void write_separated(const row_writer *self, const sql_table *row) {
    bool csv = self->format == FORMAT_CSV;
    for (size_t i = 0; i < row->column_count; i++) {
        sql_cell cell = row->row_count > 0 ? row->cells[i] : (sql_cell){row->names[i], NAN};
        if (i > 0)
            fputc(csv ? ',' : '\t', self->out);
        if (cell.text)
            (!isnan(cell.number) ? write_plain : csv ? write_csv_text : write_tsv_text)(self->out, cell.text);
    }
    fputc('\n', self->out);
}

static void write_json_value(FILE *out, sql_cell cell) {
    if (!cell.text)
        fputs("null", out);
    else if (isnan(cell.number))
        write_json_string(out, cell.text);
    else if (isinf(cell.number)) /* JSON has no word for it; this is how SQLite writes it too */
        fputs(cell.number > 0 ? "9e999" : "-9e999", out);
    else
        fputs(cell.text, out);
}

static void write_json_row(row_writer *self, const sql_table *row) {
    fputs(self->rows_written++ ? ",\n{" : "[\n{", self->out);
    for (size_t i = 0; i < row->column_count; i++) {
        fputs(i ? ", " : "", self->out);
        write_json_string(self->out, row->names[i]);
        fputs(": ", self->out);
        write_json_value(self->out, row->cells[i]);
    }
    fputc('}', self->out);
}

static void gather(sql_table *all, const sql_table *row, bool header) {
    if (row->row_count == 0) {
        all->column_count = row->column_count;
        all->names = allocate_zeroed(row->column_count, sizeof *all->names);
        for (size_t i = 0; i < row->column_count; i++)
            all->names[i] = text_copy(header ? row->names[i] : "");
        return;
    }
    all->cells = array_extend(all->cells, all->row_count, row->column_count * sizeof *all->cells);
    sql_cell *cells = all->cells + all->row_count++ * row->column_count;
    for (size_t i = 0; i < row->column_count; i++)
        cells[i].text = text_copy(table_cell(row, 0, i));
}

static void write_row(const sql_table *row, void *context) {
    row_writer *self = context;
    if (self->format == FORMAT_TABLE)
        gather(&self->gathered, row, self->header);
    else if (self->format == FORMAT_JSON && row->row_count > 0)
        write_json_row(self, row);
    else if (self->format != FORMAT_JSON && (row->row_count > 0 || self->header))
        write_separated(self, row);
}

bool export_query(store *db, const char *statement, row_format format, bool header, FILE *out, failure *why) {
    row_writer self = {.out = out, .format = format, .header = header};
    bool done = sql_visit(db, statement, write_row, &self, why);
    if (done && format == FORMAT_JSON)
        fputs(self.rows_written ? "\n]\n" : "[]\n", out);
    if (done && format == FORMAT_TABLE)
        write_text_table(out, &self.gathered, NULL, SIZE_MAX);
    sql_table_free(&self.gathered);
    return done;
}

bool export_results(store *db, int64_t run_id, row_format format, FILE *out, failure *why) {
    char runs[96], statement[256];
    TEXT_SET(runs, "SELECT member_id FROM coverage WHERE run_id = %lld", (long long)run_id);
    TEXT_SET(statement, "SELECT * FROM results WHERE run_id IN (%s) ORDER BY entry, position, pick", runs);
    return export_query(db, statement, format, true, out, why);
}

bool export_winners(store *db, int64_t run_id, FILE *out, failure *why) {
    extern const char winners_sql[];
    char *statement = text_format(
        "WITH chosen_runs AS (SELECT member_id AS run_id FROM coverage WHERE %lld IN (0, coverage.run_id)),\n%s",
        (long long)run_id, winners_sql);
    bool written = export_query(db, statement, FORMAT_CSV, true, out, why);
    free(statement);
    return written;
}
