#include "report/sections/headline.h"

#include "util/text.h"

extern const char headline_sql[];

enum { MOST_HEADLINES = 6, FEW_ROWS = 12 };

static void add_roof_share(report *self, const sql_table *lines, size_t row) {
    long long timed = sql_integer(lines, row, "timed");
    if (timed == 0)
        return;
    const char *newer = sql_text(lines, row, "newer_roof");
    char text[1024];
    TEXT_SET(text, "%s reaches %s%s of its own roof (%s, or the memory's where that is lower)",
             sql_text(lines, row, "series"), timed > 1 ? "a median of " : "",
             sql_text(lines, row, "median_share"), sql_text(lines, row, "roofs"));
    if (timed > 1)
        TEXT_APPEND(text, ", and at most %s", sql_text(lines, row, "best_share"));
    if (sql_integer(lines, row, "outdated"))
        TEXT_APPEND(
            text,
            ". It is written for older cards: the baselines can use this one's faster instructions%s%s%s",
            newer[0] ? " (" : "", newer, newer[0] ? ")" : "");
    document_add(&self->page, BLOCK_PARAGRAPH, "%s.", text);
}

static void add_speedup(report *self, const sql_table *lines, size_t row) {
    long long scored = sql_integer(lines, row, "scored");
    char text[1024];
    TEXT_SET(text, "Speed-up of %s over the fastest correct baseline: ", sql_text(lines, row, "series"));
    if (scored == 1)
        TEXT_APPEND(text, "%s, on 1 case.", sql_text(lines, row, "mean"));
    else
        TEXT_APPEND(
            text,
            "median %s, geometric mean %s, from %s to %s over %lld cases; faster on %lld, slower on %lld.",
            sql_text(lines, row, "median"), sql_text(lines, row, "mean"), sql_text(lines, row, "worst"),
            sql_text(lines, row, "best"), scored, sql_integer(lines, row, "wins"),
            sql_integer(lines, row, "losses"));
    if (sql_text(lines, row, "odd_tag")[0])
        TEXT_APPEND(text, " Without the tag '%.60s', the mean is %s.", sql_text(lines, row, "odd_tag"),
                    sql_text(lines, row, "mean_without"));
    if (sql_text(lines, row, "left_out")[0])
        TEXT_APPEND(text, " Not counted: %s.", sql_text(lines, row, "left_out"));
    document_add(&self->page, BLOCK_PARAGRAPH, "%s", text);
}

static void add_effort(report *self) {
    const char *effort = snapshot_text(&self->run, "effort");
    if (effort[0] &&
        sql_scalar(self->db,
                   "SELECT count(speedup) FROM points, own_run WHERE NOT is_baseline AND device <> 'host'"))
        document_add(&self->page, BLOCK_PARAGRAPH, "The baselines were tuned with the effort '%s'%s.", effort,
                     strcmp(effort, "full") == 0 ? "" : "; --effort full may find faster settings for them");
}

void add_headline(report *self) {
    if (!self->run.timed)
        return;
    sql_script(self->db, headline_sql);
    sql_table lines = sql_select(self->db, "SELECT * FROM headlines LIMIT %d", MOST_HEADLINES);
    for (size_t row = 0; row < lines.row_count; row++) {
        bool scored = sql_integer(&lines, row, "scored") > 0;
        if (sql_integer(&lines, row, "subject") && (sql_integer(&lines, row, "outdated") || !scored))
            add_roof_share(self, &lines, row);
        if (scored)
            add_speedup(self, &lines, row);
    }
    add_effort(self);
    if (sql_scalar(self->db, "SELECT min(demanded) AND count(speedup) FROM outcomes"))
        document_add(&self->page, BLOCK_PARAGRAPH,
                     "There is no mean speed-up: a demanded split does not bind the vendor.");
    sql_table_free(&lines);
}

void add_key_cases(report *self) {
    bool few = sql_scalar(self->db, "SELECT count(*) FROM case_rows") <= FEW_ROWS;
    document_add_table(
        &self->page,
        few ? sql_select(self->db, "SELECT * FROM case_rows ORDER BY 1, _place")
            : sql_select(self->db,
                         "SELECT * FROM case_rows WHERE _priority ORDER BY _place, _priority, _merit"));
}
