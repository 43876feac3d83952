#include "check/reference/host_backend.h"

#include "check/reference/engine.h"
#include "check/reference/steps.h"

static const char *open_host(int device_index) {
    (void)device_index;
    return NULL;
}

__attribute__((flatten)) static const char *run_each(job_kind kind, const void *job, int64_t steps,
                                                     tally *into, void *stream) {
    tally found = into ? *into : (tally){0};
    switch (kind) {
#define RUN(name)                                                                                            \
    case JOB_##name: {                                                                                       \
        const name##_job own = *(const name##_job *)job; /* which no store can alias */                      \
        for (int64_t i = 0; i < steps; i++)                                                                  \
            name##_step(&own, i, &found);                                                                    \
        break;                                                                                               \
    }
        FOR_EACH_JOB(RUN)
#undef RUN
    }
    if (into)
        *into = found;
    (void)stream;
    return NULL;
}

enum { PANEL_DEPTH = 128, PANEL_WIDTH = 64, LANES = 8 };

/* A block of B, unpacked once for all the rows. */
typedef struct {
    int64_t item, b_item, first_row, rows, first_column, columns, first_k, depth;
    float values[PANEL_DEPTH][PANEL_WIDTH];
    place a_moves[PANEL_DEPTH];
} panel;

static void unpack(const placed_product *of, panel *block) {
    place starts[PANEL_WIDTH];
    for (int64_t j = 0; j < block->columns; j++)
        starts[j] = line_start(of, &of->b, AXIS_COLUMN, block->first_column + j);
    for (int64_t k = 0; k < block->depth; k++) {
        place moved = moved_by(of, &of->b, AXIS_SUM, block->first_k + k);
        for (int64_t j = 0; j < block->columns; j++)
            block->values[k][j] = value_at(&of->b, block->b_item, add_places(starts[j], moved));
        for (int64_t j = block->columns; j % LANES; j++)
            block->values[k][j] = 0;
        block->a_moves[k] = moved_by(of, &of->a, AXIS_SUM, block->first_k + k);
    }
}

/* LANES columns at a time, so that the compiler can use vector instructions. */
static void add_lanes(const panel *block, const float *a, int64_t first, cell *cells) {
    double sum[LANES] = {0};
    float magnitudes[LANES] = {0}, squares[LANES] = {0};
    for (int64_t k = 0; k < block->depth; k++)
        for (int j = 0; j < LANES; j++) {
            float b = block->values[k][first + j], term = a[k] * b;
            sum[j] += (double)a[k] * b;
            magnitudes[j] += fabsf(term);
            squares[j] += term * term;
        }
    for (int j = 0; j < LANES && first + j < block->columns; j++) {
        sums *into = &cells[first + j].summed;
        into->sum += sum[j];
        into->magnitudes += magnitudes[j];
        into->squares += squares[j];
    }
}

static void add_panel(const sum_job *job, const panel *block) {
    const placed_product *of = &job->product;
    const region *box = &job->box;
    for (int64_t row = block->first_row; row < block->first_row + block->rows; row++) {
        float a[PANEL_DEPTH];
        place start = line_start(of, &of->a, AXIS_ROW, row);
        for (int64_t k = 0; k < block->depth; k++)
            a[k] = value_at(&of->a, block->item, add_places(start, block->a_moves[k]));
        int64_t line = (block->item - box->first.item) * box->rows + row - box->first.row;
        cell *cells = job->cells + line * box->columns + (block->first_column - box->first.column);
        for (int64_t first = 0; first < block->columns; first += LANES)
            add_lanes(block, a, first, cells);
    }
}

static void add_rows(const sum_job *job, panel *block, row_terms terms) {
    const region *box = &job->box;
    block->b_item = terms.b_item;
    for (int64_t column = 0; column < box->columns; column += PANEL_WIDTH)
        for (int64_t k = terms.begin; k < terms.end; k += PANEL_DEPTH) {
            block->first_column = box->first.column + column;
            block->columns = smaller(PANEL_WIDTH, box->columns - column);
            block->first_k = k;
            block->depth = smaller(PANEL_DEPTH, terms.end - k);
            unpack(&job->product, block);
            add_panel(job, block);
        }
}

static const char *run_sum(const sum_job *job, void *stream) {
    const placed_product *of = &job->product;
    const region *box = &job->box;
    int64_t end = box->first.row + box->rows;
    panel block;
    for (block.item = box->first.item; block.item < box->first.item + box->items; block.item++)
        for (block.first_row = box->first.row; block.first_row < end; block.first_row += block.rows) {
            row_terms terms = terms_of_row(of, block.item, block.first_row);
            block.rows = (is_ragged_along(of, AXIS_ROW) ? smaller(end, of->offsets[terms.b_item + 1]) : end) -
                         block.first_row;
            add_rows(job, &block, terms);
        }
    (void)stream;
    return NULL;
}

const backend host_backend = {BACKEND_LAYOUT, open_host, run_each, run_sum};
