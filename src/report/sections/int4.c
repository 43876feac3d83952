#include "report/sections/int4.h"

#include "report/plot/plot.h"
#include "snapshot/estimates.h"

extern const char int4_sql[];

static void pair_gains(store *db, const sql_table *gains) {
    for (size_t row = 0; row < gains->row_count; row++) {
        measurement_key own = {sql_integer(gains, row, "run_id"), sql_integer(gains, row, "entry"),
                               sql_integer(gains, row, "position")};
        measurement_key plain = {own.run_id, own.entry, sql_integer(gains, row, "plain_position")};
        estimate gain = samples_ratio(db, plain, own, 0.95);
        if (gain.median > 0)
            sql_execute(db, "UPDATE int4_gains SET gain = %f WHERE rowid = %lld", gain.median,
                        sql_integer(gains, row, "id"));
    }
}

static void draw(report *self) {
    plot *chart = plot_begin(self->figures, "int4", "What int4 weights gain over 16-bit ones",
                             (plot_layout){.panel_height = PANEL_HEIGHT});
    PLOT_QUERY(chart, LAYER_POINTS, self->db, "SELECT * FROM int4_marks");
    plot_panel(chart, (axis){.label = "m, the rows of A", .scale = SCALE_DOUBLING},
               (axis){.label = "speed-up over the 16-bit GEMM", .scale = SCALE_LOG, .mark = 1});
    plot_end(chart);
}

void add_int4(report *self) {
    sql_script(self->db, int4_sql);
    sql_table gains = sql_select(self->db, "SELECT rowid AS id, * FROM int4_gains");
    size_t count = gains.row_count;
    pair_gains(self->db, &gains);
    sql_table_free(&gains);
    if (count == 0)
        return;
    document_add(&self->page, BLOCK_HEADING, "int4 against 16-bit weights");
    document_add(
        &self->page, BLOCK_PARAGRAPH,
        "The 16-bit GEMM has the same shape, on weights that were dequantised beforehand, untimed. It is a "
        "baseline.%s",
        sql_scalar(self->db, "SELECT max(is_yardstick) FROM int4_gains")
            ? " Dequantising at every launch is shown as a yardstick, and no speed-up is against it."
            : "");
    document_add_table(&self->page, sql_select(self->db, "SELECT * FROM int4_rows"));
    draw(self);
}
