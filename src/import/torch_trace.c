/* The Chrome trace of torch.profiler. Events are cut out of the stream one at a time, for SQLite to parse. */
#include "import/torch_trace.h"

#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "import/json_text.h"
#include "import/torch_ops.h"
#include "import/trace_timeline.h"
#include "util/memory.h"
#include "util/text.h"

enum { LONGEST_EVENT = 1 << 20, OPEN_THREADS = 32 };

static const char event_query[] = "SELECT json_extract(?1, '$.name')";
static const char argument_query[] =
    "SELECT value, json_extract(?1, '$.args.\"Input Strides\"[' || key || ']'),"
    " json_extract(?1, '$.args.\"Input type\"[' || key || ']'),"
    " json_extract(?1, '$.args.\"Concrete Inputs\"[' || key || ']')"
    " FROM json_each(?1, '$.args.\"Input Dims\"') WHERE typeof(key) = 'integer'";

typedef struct {
    torch_call call; /* nameless if the slot is free */
    time_span span;
    uint32_t external_id;
    size_t line;
} trace_event;

typedef struct {
    call_counts *calls;
    sqlite3 *database;
    sqlite3_stmt *event, *arguments;
    trace_event held[OPEN_THREADS]; /* each thread's latest, until it is known what it contains */
    trace_timeline timeline;
    size_t next_evicted, event_count;
    char text[LONGEST_EVENT + 1];
    size_t length, line;
} trace_reader;

static const char *column(sqlite3_stmt *statement, int index) {
    const unsigned char *text = sqlite3_column_text(statement, index);
    return text ? (const char *)text : "";
}

static void release(trace_reader *reader, trace_event *held) {
    call_counts *calls = reader->calls;
    if (!held->call.name[0])
        return;
    int64_t before = calls->total;
    calls->line = held->line;
    add_torch_call(calls, &held->call);
    operator_outcome outcome = calls->total > before ? OPERATOR_IMPORTED : OPERATOR_LEFT_OUT;
    if (outcome == OPERATOR_IMPORTED && calls->cases[calls->last_case].problem.op == RL_OP_GEMM &&
        !held->call.arguments[1].strides[0])
        outcome = OPERATOR_WITHOUT_LAYOUT;
    timeline_add_operator(&reader->timeline, held->span, held->external_id, outcome, calls);
    held->call.name[0] = '\0';
}

static bool contains(const trace_event *outer_event, const trace_event *inner_event) {
    time_span outer = outer_event->span, inner = inner_event->span;
    return inner.start >= outer.start && inner.start < outer.end &&
           inner.end - inner.start < outer.end - outer.start;
}

/* Autocast records an operator twice, the inner one with the types that ran. Any other operator within a
 * counted one is how that one is implemented. */
static void hold(trace_reader *reader, const trace_event *event) {
    trace_event *held = reader->held;
    while (held < reader->held + OPEN_THREADS && held->span.thread != event->span.thread)
        held++;
    if (held == reader->held + OPEN_THREADS) {
        held = &reader->held[reader->next_evicted++ % OPEN_THREADS];
        release(reader, held);
    } else if (!contains(held, event) && !contains(event, held)) {
        release(reader, held);
    } else if (contains(held, event) != (strcmp(held->call.name, event->call.name) == 0)) {
        return;
    }
    *held = *event;
}

static void read_arguments(trace_reader *reader, torch_call *call) {
    sqlite3_stmt *rows = reader->arguments;
    sqlite3_bind_text(rows, 1, reader->text, (int)reader->length, SQLITE_STATIC);
    for (int i = 0; i < TORCH_MOST_ARGUMENTS && sqlite3_step(rows) == SQLITE_ROW; i++) {
        TEXT_SET(call->arguments[i].sizes, "%s", column(rows, 0));
        TEXT_SET(call->arguments[i].strides, "%s", column(rows, 1));
        TEXT_SET(call->arguments[i].type, "%s", column(rows, 2));
        TEXT_SET(call->arguments[i].value, "%s", column(rows, 3));
    }
    sqlite3_reset(rows);
}

/* Spares most events the parser. */
static bool names_counted_operator(const char *text) {
    for (const char *at = text; (at = strstr(at, "\"aten::")); at++) {
        char name[96];
        TEXT_SET(name, "%.*s", (int)strcspn(at + 1, "\""), at + 1);
        if (torch_operator_is_counted(name))
            return true;
    }
    return false;
}

static bool take_event(trace_reader *reader, failure *why) {
    reader->text[reader->length] = '\0';
    reader->event_count += strstr(reader->text, "\"ph\"") || strstr(reader->text, "\"name\"");
    timeline_add_event(&reader->timeline, reader->text);
    if (!names_counted_operator(reader->text))
        return true;
    json_blank_non_finite(reader->text);
    sqlite3_stmt *row = reader->event;
    sqlite3_bind_text(row, 1, reader->text, (int)reader->length, SQLITE_STATIC);
    bool is_valid = sqlite3_step(row) == SQLITE_ROW;
    if (is_valid && torch_operator_is_counted(column(row, 0))) {
        trace_event event = {.span = event_span(reader->text),
                             .external_id = event_external_id(reader->text),
                             .line = reader->line};
        TEXT_SET(event.call.name, "%s", column(row, 0));
        read_arguments(reader, &event.call);
        hold(reader, &event);
    }
    sqlite3_reset(row);
    reader->calls->line = reader->line;
    return is_valid || refuse(why, EXIT_USAGE, "the event that starts here is not valid JSON");
}

typedef struct {
    int64_t depth;
    int64_t list_depth; /* inside the outermost array, whose objects are the events; 0 outside it */
    bool in_string, escaped, in_event;
} json_position;

/* True at the brace that ends an event. */
static bool advance(json_position *at, int byte) {
    if (at->in_string) {
        at->in_string = at->escaped || byte != '"';
        at->escaped = !at->escaped && byte == '\\';
    } else if (byte == '"') {
        at->in_string = true;
    } else if (byte == '{' || byte == '[') {
        at->in_event |= byte == '{' && at->list_depth && at->depth == at->list_depth;
        at->depth++;
        if (byte == '[' && !at->list_depth)
            at->list_depth = at->depth;
    } else if (byte == '}' || byte == ']') {
        if (--at->depth < at->list_depth)
            at->list_depth = 0;
        return at->in_event && at->depth == at->list_depth;
    }
    return false;
}

static bool read_events(trace_reader *reader, text_source *source, failure *why) {
    json_position at = {0};
    for (int byte; at.depth >= 0 && (byte = source_byte(source)) != SOURCE_END;) {
        bool ends_event = advance(&at, byte);
        if (at.in_event && !reader->length)
            reader->line = source_line_number(source);
        if (at.in_event && reader->length < LONGEST_EVENT)
            reader->text[reader->length++] = (char)byte;
        if (!ends_event)
            continue;
        if (!take_event(reader, why))
            return false;
        at.in_event = false;
        reader->length = 0;
    }
    for (size_t i = 0; i < OPEN_THREADS; i++)
        release(reader, &reader->held[i]);
    reader->calls->line = source_line_number(source);
    if (at.depth || at.in_string)
        return refuse(why, EXIT_USAGE, "the JSON is cut short, or its brackets or quotes do not match");
    reader->calls->line = 0;
    if (!reader->event_count)
        return refuse(
            why, EXIT_USAGE,
            "this JSON is neither a PyTorch profiler trace nor a model's config.json: it has no traceEvents and no model_type");
    timeline_finish(&reader->timeline, reader->calls);
    return true;
}

bool torch_trace_recognised(const char *preview) {
    static const char blanks[] = " \t\n";
    const char *first = preview + strspn(preview, blanks);
    if (*first != '{' && *first != '[')
        return false;
    return first[1 + strspn(first + 1, blanks)] == (*first == '{' ? '"' : '{');
}

bool torch_trace_read(text_source *source, call_counts *calls, failure *why) {
    trace_reader *reader = allocate_zeroed(1, sizeof *reader);
    reader->calls = calls;
    bool ready =
        sqlite3_open_v2(":memory:", &reader->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) ==
            SQLITE_OK &&
        sqlite3_prepare_v2(reader->database, event_query, -1, &reader->event, NULL) == SQLITE_OK &&
        sqlite3_prepare_v2(reader->database, argument_query, -1, &reader->arguments, NULL) == SQLITE_OK;
    bool read = ready ? read_events(reader, source, why)
                      : refuse(why, EXIT_ENVIRONMENT, "SQLite cannot read JSON: %s",
                               sqlite3_errmsg(reader->database));
    sqlite3_finalize(reader->event);
    sqlite3_finalize(reader->arguments);
    sqlite3_close(reader->database);
    timeline_free(&reader->timeline);
    free(reader);
    return read;
}
