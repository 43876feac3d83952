#include "check/diagnose/describe.h"

#include <inttypes.h>

#include "check/diagnose/evidence.h"
#include "check/reference/steps.h"
#include "util/text.h"

_Static_assert((int)SURVEY_SIDE == (int)ERROR_MAP_SIDE, "the survey's map is the verdict's");

static void append_position(verdict *found, const product *of, position at) {
    const char *separator = "";
    if (of->items > 1) {
        TEXT_APPEND(found->reason, "%s %" PRId64, item_word(of), at.item);
        separator = ", ";
    }
    for (int axis = AXIS_ROW; axis <= AXIS_COLUMN; axis++) {
        int64_t counters[LOOPS];
        loop_counters(&of->axes[axis], axis == AXIS_ROW ? at.row : at.column, counters);
        for (int i = LOOPS - 1; i >= 0; i--)
            if (of->axes[axis].names[i]) {
                TEXT_APPEND(found->reason, "%s%s %" PRId64, separator, of->axes[axis].names[i], counters[i]);
                separator = ", ";
            }
    }
}

static bool append_worst(const trial *done, const tally *judged, verdict *found, failure *why) {
    engine *on = &done->space->engine;
    const input_set *inputs = &done->against->inputs;
    position at = ranked_position(done, judged->peaks[PEAK_WORST]);
    single_output output;
    if (!reference_at(done->space, inputs, done->subject->work, at, &output, why))
        return false;
    float got = output_now(on, &output.last, at);

    TEXT_APPEND(found->reason, "; the worst, at ");
    append_position(found, last_product(inputs), at);
    TEXT_APPEND(found->reason, ", is %.9g and should be %.9g", isnan(got) ? NAN : got,
                round_to(inputs->problem.out, output.expected.value));
    if (isfinite(got) && output.expected.bound > 0)
        TEXT_APPEND(found->reason, " (%.3g times the bound)",
                    double_of_bits(judged->peaks[PEAK_EXCESS]) / fmaxf(1, done->threshold));
    return true;
}

/* Says nothing of a span that covers its whole extent. */
static void append_span(char *text, size_t size, const char *name, span range, int64_t extent) {
    uint64_t first = ~range.first_complement;
    if (!name || (first == 0 && range.last + 1 == (uint64_t)extent))
        return;
    text_append(text, size, "%s%s %" PRIu64, *text ? ", " : "", name, first);
    if (range.last != first)
        text_append(text, size, " to %" PRIu64, range.last);
}

/* The smallest tile whose partial ones hold every error; 0 if there is none. */
static int edge_tile(const product *of, const survey *where) {
    for (int i = 0; i < TILE_SIZES; i++) {
        int tile = SMALLEST_TILE << i;
        bool has_room = product_extent(of, AXIS_ROW) > tile || product_extent(of, AXIS_COLUMN) > tile;
        if (has_room && !(where->inside_tiles >> i & 1))
            return tile;
    }
    return 0;
}

/* Errors that repeat along an axis point to one lane, warp or edge of every tile. */
static void append_period(verdict *found, const product *of, const survey *where, axis_kind axis) {
    uint64_t residues = where->residues[axis];
    const span *range = &where->loops[axis][0];
    if (of->axes[axis].names[1] || range->last - ~range->first_complement < 64 || found->wrong_count < 32 ||
        __builtin_popcountll(residues) > 32)
        return;
    int period = 64;
    while (period > 2 && (residues & (UINT64_MAX >> (64 - period / 2))) == residues >> period / 2) {
        period /= 2;
        residues >>= period;
    }
    int first = __builtin_ctzll(residues), last = 63 - __builtin_clzll(residues);
    if (__builtin_popcountll(residues) != last - first + 1)
        return;
    TEXT_APPEND(found->reason, ", only where %s %% %d is %d", of->axes[axis].names[0], period, first);
    if (last != first)
        TEXT_APPEND(found->reason, " to %d", last);
}

static void append_whereabouts(verdict *found, const product *of, const survey *where) {
    char spans[256] = "";
    append_span(spans, sizeof spans, item_word(of), where->items, of->items);
    for (int axis = AXIS_ROW; axis <= AXIS_COLUMN; axis++)
        for (int i = LOOPS - 1; i >= 0; i--)
            append_span(spans, sizeof spans, of->axes[axis].names[i], where->loops[axis][i],
                        of->axes[axis].sizes[i]);
    int tile = edge_tile(of, where);
    if (*spans)
        TEXT_APPEND(found->reason, "; they lie within %s", spans);
    else
        TEXT_APPEND(found->reason, "; they %s",
                    tile ? "lie along the last rows and columns" : "span the whole result");
    if (tile)
        TEXT_APPEND(found->reason, ", at the tile edge (past the last multiple of %d)", tile);
    append_period(found, of, where, AXIS_ROW);
    append_period(found, of, where, AXIS_COLUMN);
}

/* How many of `extent` indexes fold onto cell `index` of `side`. */
static int64_t folded(int64_t index, int64_t side, int64_t extent) {
    return ((index + 1) * extent + side - 1) / side - (index * extent + side - 1) / side;
}

static void draw_map(verdict *found, const product *of, const survey *where) {
    int64_t lines = of->items * product_extent(of, AXIS_ROW), columns = product_extent(of, AXIS_COLUMN);
    found->map_rows = (int)map_side(lines);
    found->map_columns = (int)map_side(columns);
    for (int i = 0; i < found->map_rows * found->map_columns; i++) {
        int64_t wrong = (int64_t)where->map[i];
        int64_t all = folded(i / found->map_columns, found->map_rows, lines) *
                      folded(i % found->map_columns, found->map_columns, columns);
        found->map[i] = (uint8_t)(wrong ? 1 + 254 * wrong / all : 0);
    }
}

bool describe_errors(const trial *done, const wrong_outputs *wrong, const char *pass, verdict *found,
                     failure *why) {
    const product *of = last_product(&done->against->inputs);
    const uint64_t *counts = wrong->judged.counts;
    found->wrong_count = (int64_t)counts[COUNT_WRONG];
    TEXT_SET(found->reason, "%s: %" PRId64 " of %" PRId64 " outputs ", pass, found->wrong_count,
             done->outputs);
    if (done->failed_by_rms)
        TEXT_APPEND(found->reason, "lift the RMS error to %.3g times its bound", done->score);
    else
        TEXT_APPEND(found->reason, "%s wrong", found->wrong_count == 1 ? "is" : "are");
    if (counts[COUNT_NOT_FINITE])
        TEXT_APPEND(found->reason, " (%" PRIu64 " NaN or infinite)", counts[COUNT_NOT_FINITE]);
    if (found->wrong_count == 0)
        return true;
    if (!append_worst(done, &wrong->judged, found, why))
        return false;
    if (found->wrong_count > 1)
        append_whereabouts(found, of, &wrong->where);
    draw_map(found, of, &wrong->where);
    return true;
}

static bool is_first_item_alone_right(const trial *done, const wrong_outputs *wrong) {
    const product *of = last_product(&done->against->inputs);
    const span *items = &wrong->where.items;
    return ~items->first_complement == 1 &&
           __builtin_popcountll(wrong->where.item_residues) == smaller(of->items - 1, 64) &&
           items->last + 1 == (uint64_t)of->items &&
           (int64_t)wrong->judged.counts[COUNT_WRONG] * 4 >= done->outputs / of->items * (of->items - 1);
}

static bool describe_phases(const product *of, const survey *where, char *text, size_t size) {
    int64_t strides[] = {of->a.y.divisor, of->a.x.divisor};
    if (!of->a.windowed || of->a.z.divisor > 1 || strides[0] > 8 || strides[1] > 8 || !where->phases)
        return false;
    int64_t count = __builtin_popcountll(where->phases), first = __builtin_ctzll(where->phases);
    if (count >=
        smaller(strides[0], of->axes[AXIS_ROW].sizes[1]) * smaller(strides[1], of->axes[AXIS_ROW].sizes[0]))
        return false;
    text_set(text, size,
             "%" PRId64 " of the %" PRId64 " stride phases, such as h %% %" PRId64 " = %" PRId64
             " with w %% %" PRId64 " = %" PRId64,
             count, strides[0] * strides[1], strides[0], first / 8, strides[1], first % 8);
    return true;
}

/* Only where it would be a rare chance for the errors to lie so. */
static bool describe_edge(const product *of, const survey *where, char *text, size_t size) {
    int tile = edge_tile(of, where);
    double whole = 1;
    for (int axis = AXIS_ROW; axis <= AXIS_COLUMN && tile; axis++) {
        int64_t extent = product_extent(of, axis);
        whole *= extent > tile ? (double)(extent & -tile) / (double)extent : 1;
    }
    text_set(text, size, "the tail tiles, past the last multiple of %d", tile);
    return tile && whole >= 0.4;
}

static void describe_items(const product *of, const survey *where, char *text, size_t size) {
    enum { MOST_LISTED = 8 };
    int count = __builtin_popcountll(where->item_residues), listed = 0;
    if (~where->items.first_complement == where->items.last && of->items > 1)
        text_set(text, size, "%s %" PRIu64, item_word(of), where->items.last);
    if (count == 1 || count > MOST_LISTED || count >= of->items || of->items > 64)
        return;
    text_set(text, size, "%ss", item_word(of));
    for (int item = 0; item < 64; item++)
        if (where->item_residues >> item & 1)
            text_append(text, size, "%s %d", listed++ ? "," : "", item);
}

void describe_place(const trial *done, const wrong_outputs *wrong, error_place *found) {
    enum { FEWEST_FOR_A_PATTERN = 8 };
    const product *of = last_product(&done->against->inputs);
    *found = (error_place){0};
    if (is_first_item_alone_right(done, wrong)) {
        TEXT_SET(found->before, "only %s 0 is right", item_word(of));
        return;
    }
    if (wrong->judged.counts[COUNT_WRONG] < FEWEST_FOR_A_PATTERN ||
        describe_phases(of, &wrong->where, found->within, sizeof found->within))
        return;
    if (describe_edge(of, &wrong->where, found->within, sizeof found->within))
        return;
    found->within[0] = '\0';
    describe_items(of, &wrong->where, found->within, sizeof found->within);
}
