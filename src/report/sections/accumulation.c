#include "report/sections/accumulation.h"

#include "report/plot/plot.h"
#include "util/memory.h"
#include "util/text.h"

extern const char accumulation_sql[];

/* An accumulator, and what it and `acc=f32` are called when they are compared. */
typedef struct {
    const char *acc, *narrow, *wide;
    const char *figure, *heading;
} rivalry;

static const rivalry rivalries[] = {
    {"f16", "fp16", "fp32", "accumulation", "fp16 against fp32 accumulation"},
    {"fast", "fast", "promoted", "accumulation-fp8", "Fast against promoted fp8 accumulation"},
};

static void draw(report *self, const rivalry *of) {
    bool timed = sql_scalar(self->db, "SELECT count(gain) FROM accumulators") > 0;
    const axis length = {.label = "K, the length of the sum", .scale = SCALE_DOUBLING};
    char title[96], gain[64];
    TEXT_SET(title, "What %s accumulation gains in time and loses in accuracy", of->narrow);
    TEXT_SET(gain, "time with %s over time with %s", of->wide, of->narrow);
    plot *chart = plot_begin(self->figures, of->figure, title,
                             (plot_layout){.panel_height = PANEL_HEIGHT, .columns = 1 + timed});
    if (timed) {
        PLOT_QUERY(chart, LAYER_POINTS, self->db, "SELECT * FROM accumulator_gains");
        plot_panel(chart, length, (axis){.label = gain, .scale = SCALE_LOG, .mark = 1});
    }
    PLOT_QUERY(chart, LAYER_POINTS, self->db, "SELECT * FROM accumulator_errors");
    plot_panel(chart, length, (axis){.label = "relative L2 error", .scale = SCALE_MAGNITUDE});
    plot_end(chart);
}

static void add_rivalry(report *self, const rivalry *of) {
    sql_execute(self->db, "UPDATE rivalry SET acc = %Q, narrow = %Q, wide = %Q", of->acc, of->narrow,
                of->wide);
    if (!sql_scalar(self->db, "SELECT count(*) FROM accumulators"))
        return;
    document_add(&self->page, BLOCK_HEADING, "%s", of->heading);
    document_add_table(
        &self->page, sql_select(self->db,
                                "SELECT series AS Kernel, problems AS Problems, gain AS '%q is faster by', "
                                "most_gain AS 'At most', least_loss AS 'Its error, from', most_loss AS 'To' "
                                "FROM accumulator_totals",
                                of->narrow));
    draw(self, of);
    document_add_folded_table(
        &self->page, "Each problem with both accumulators",
        sql_select(self->db,
                   "SELECT entry AS '#', label AS 'Case', k AS K, series AS Kernel, "
                   "wide_us AS '%q, us', narrow_us AS '%q, us', gain AS '%q is faster by', "
                   "wide_error AS '%q error', narrow_error AS '%q error' FROM accumulator_rows",
                   of->wide, of->narrow, of->narrow, of->wide, of->narrow));
}

void add_accumulation(report *self) {
    if (!sql_scalar(self->db, "SELECT count(*) FROM points WHERE acc IN ('f16', 'fast')"))
        return;
    sql_script(self->db, accumulation_sql);
    for (size_t i = 0; i < COUNT_OF(rivalries); i++)
        add_rivalry(self, &rivalries[i]);
}
