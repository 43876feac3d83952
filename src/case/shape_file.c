#include "case/shape_file.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "case/shape_header.h"
#include "util/csv.h"
#include "util/memory.h"
#include "util/text.h"

enum { HEADER_SEARCH_LINES = 50, MOST_HELD_LINES = 100000 };

typedef struct {
    char *text;
    size_t number;
} numbered_line;

typedef struct {
    case_pattern *pattern;
    const char *path;
    bool choose_operation;
    numbered_line *top; /* held back until the header is found among them */
    size_t top_count, top_comments;
    char delimiter;
    csv_row header;
    bool is_field[CSV_MOST_COLUMNS];
    size_t header_indent;
    bool header_is_comment, is_markdown, has_index;
    pattern_axis *axis; /* NULL until then */
    size_t commented_rows, first_commented_row, prose_lines;
} shape_reader;

static bool is_among(const char *word, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(word, words[i]) == 0)
            return true;
    return false;
}

/* What another benchmark measured, as in "Time (ms)", or how its kernels pack B. */
static bool names_outcome(const char *heading) {
    static const char *const outcomes[] = {"us",     "ms",     "runtime", "latency",
                                           "gflops", "tflops", "speedup", "bpreshuffle"};
    for (const char *at = heading; *at; at += strspn(at, "_()[]/")) {
        char word[16];
        size_t length = strcspn(at, "_()[]/");
        TEXT_SET(word, "%.*s", (int)length, at);
        if (is_among(word, outcomes, COUNT_OF(outcomes)))
            return true;
        at += length;
    }
    return false;
}

/* Any other unknown heading could be a mistyped key, and is refused. */
static bool names_field(const char *heading) {
    static const char *const for_people[] = {"",        "comment",     "comments", "note",  "notes", "remark",
                                             "remarks", "description", "source",   "index", "#"};
    return !is_among(heading, for_people, COUNT_OF(for_people)) && !text_starts_with(heading, "unnamed:") &&
           !names_outcome(heading);
}

/* Sets the delimiter and the operation, and returns the header's place in `top`, or top_count. */
static size_t find_header(shape_reader *reader, bool among_comments) {
    header_choice best = {.op = reader->pattern->draft.problem.op};
    size_t found = reader->top_count;
    for (size_t i = 0; i < reader->top_count; i++) {
        const char *line = reader->top[i].text;
        bool is_comment = shape_line_is_comment(line);
        if (best.score && !is_comment && shape_count_numbers(line, best.delimiter) > 1)
            break;
        if (is_comment == among_comments && shape_header_improve(&best, line, reader->choose_operation))
            found = i;
    }
    reader->delimiter = best.delimiter;
    reader->pattern->draft.problem.op = best.op;
    return found;
}

static bool claim_columns(shape_reader *reader, const numbered_line *line, failure *why) {
    case_pattern *pattern = reader->pattern;
    const operation *op = operation_of(&pattern->draft.problem);
    shape_header_split(line->text, reader->delimiter, &reader->header);
    if (reader->header.fault)
        return refuse(why, EXIT_USAGE, "%s", reader->header.fault);
    reader->header_indent = strspn(line->text, " ");
    reader->header_is_comment = shape_line_is_comment(line->text);
    reader->is_markdown = reader->delimiter == '|' && line->text[reader->header_indent] == '|';
    pattern_axis *axis = reader->axis = ARRAY_PUSH(pattern->axes, pattern->axis_count);
    axis->path = reader->path;
    axis->header_line = line->number;
    for (size_t i = 0; i < reader->header.count; i++) {
        reader->is_field[i] = names_field(reader->header.cells[i]);
        if (reader->is_field[i] && !pattern_claim(pattern, shape_heading_field(op, reader->header.cells[i]),
                                                  ARRAY_PUSH(axis->fields, axis->field_count), why))
            return false;
    }
    return true;
}

/* Where cells are not parted by commas, 0,5 is a half. 1,500 could be either, and is left to be refused. */
static void mend_decimal_comma(char *cell) {
    char *comma = strchr(cell, ',');
    if (comma && (strlen(comma + 1) != 3 || strtol(cell, NULL, 10) == 0))
        *comma = '.';
}

static bool check_not_sum(const char *cell, failure *why) {
    static const char *const sums[] = {"total", "totals", "subtotal", "grand total"};
    return !is_among(cell, sums, COUNT_OF(sums)) ||
           refuse(why, EXIT_USAGE, "'%s' looks like a row of sums; delete it, or rename it if it is a case",
                  cell);
}

/* torch.bfloat16 is bfloat16. */
static char *without_module(char *type) {
    char *dot = strrchr(type, '.');
    return dot && isalpha((unsigned char)type[0]) && dot[1] ? dot + 1 : type;
}

/* As frameworks give it: whether the layer has a bias, or the vector's length. */
static bool read_bias(shape_reader *reader, const csv_row *row, const pattern_field *field, const char *cell,
                      pattern_value *value, failure *why) {
    static const char *const absent[] = {"false", "no", "none"}, *const present[] = {"true", "yes"};
    char *end = NULL;
    int64_t length = strtoll(cell, &end, 10);
    bool is_length = isdigit((unsigned char)cell[0]) && (!*end || strcmp(end, ".0") == 0);
    if (is_length ? length == 0 : is_among(cell, absent, COUNT_OF(absent)))
        return true;
    if (!is_length && !is_among(cell, present, COUNT_OF(present)))
        return pattern_parse_value(reader->pattern, field, cell, value, why);
    const char *size_name = reader->pattern->draft.problem.op == RL_OP_CONV ? "k" : "n";
    const char *size = csv_cell(row, csv_column(&reader->header, size_name));
    if (length > 1 && size[0] && strtoll(size, NULL, 10) != length)
        return refuse(why, EXIT_USAGE, "a bias of length %.20s does not fit %s=%.20s", cell, size_name, size);
    *value = (pattern_value){.number = RL_BIAS_VECTOR, .implies_beta = true};
    return true;
}

/* Markdown's **bold** and `code`. */
static char *without_marks(char *cell) {
    size_t marks = strspn(cell, "*`"), length = strlen(cell);
    if (length <= 2 * marks || strspn(cell + length - marks, "*`") != marks)
        return cell;
    cell[length - marks] = '\0';
    return cell + marks;
}

static bool add_cell(shape_reader *reader, const csv_row *row, const pattern_field *field, char *cell,
                     failure *why) {
    const operation *op = operation_of(&reader->pattern->draft.problem);
    const key_row *key = field->keys ? keys_first(op, field->keys) : NULL;
    pattern_value *value = ARRAY_PUSH(reader->axis->values, reader->axis->value_count);
    value->number = NAN;
    if (reader->is_markdown)
        cell = without_marks(cell);
    /* A printed data frame shows an empty cell as NaN. */
    bool is_empty = !cell[0] || (key && (strcasecmp(cell, "nan") == 0 || strcmp(cell, "<NA>") == 0));
    if (is_empty && !(key && key->required))
        return true;
    if (key && strcmp(key->name, "scale") == 0 &&
        (strcasecmp(cell, "true") == 0 || strcasecmp(cell, "false") == 0))
        return pattern_parse_value(reader->pattern, field,
                                   tolower((unsigned char)cell[0]) == 't' ? "tensor" : "none", value, why);
    if (!key && !check_not_sum(cell, why))
        return false;
    if (key && strcmp(key->name, "bias") == 0)
        return read_bias(reader, row, field, cell, value, why);
    if (key && key->kind == KEY_REAL && reader->delimiter != ',')
        mend_decimal_comma(cell);
    return pattern_parse_value(reader->pattern, field, key && key->is_type ? without_module(cell) : cell,
                               value, why);
}

static bool repeats_header(const csv_row *row, const csv_row *header) {
    for (size_t i = 0; i < row->count; i++)
        if (strcasecmp(row->cells[i], i < header->count ? header->cells[i] : "") != 0)
            return false;
    return true;
}

static bool add_cells(shape_reader *reader, const csv_row *row, size_t number, failure *why) {
    pattern_axis *axis = reader->axis;
    const csv_row *header = &reader->header;
    if (row->fault)
        return refuse(why, EXIT_USAGE, "%s", row->fault);
    if (repeats_header(row, header))
        return true;
    if (axis->row_count == SUITE_MOST_CASES)
        return refuse(why, EXIT_USAGE, "more rows than the limit of 1,000,000 cases");
    const pattern_field *field = axis->fields;
    for (size_t i = 0; i < row->count || i < header->count; i++) {
        bool has_heading = i < header->count && header->cells[i][0];
        bool is_field = has_heading && reader->is_field[i];
        if (is_field && i >= row->count)
            return refuse(why, EXIT_USAGE,
                          "the row has fewer cells than the header: it ends before column %s",
                          header->cells[i]);
        bool is_index = !has_heading && i == (reader->delimiter == '|' && !csv_cell(row, 0)[0]);
        if (is_index && !check_not_sum(csv_cell(row, i), why))
            return false;
        if (!has_heading && !is_index && i < row->count && row->cells[i][0])
            return refuse(why, EXIT_USAGE, "'%.60s' is in column %zu, which has no heading", row->cells[i],
                          i + 1);
        if (is_field && !add_cell(reader, row, field++, row->cells[i], why))
            return false;
    }
    *ARRAY_PUSH(axis->lines, axis->row_count) = number;
    return true;
}

static bool starts_with_spreadsheet_error(const char *line) {
    size_t length = strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return text_starts_with(line, "#N/A") || (length && (line[1 + length] == '!' || line[1 + length] == '?'));
}

/* Below a first column of names, "#1 qkv,8,8,8" is a row. "#qkv,8,8,8" may as well be a row that someone
 * switched off, so it stays a comment, and is counted. */
static bool skip_comment(shape_reader *reader, const char *line, size_t number) {
    csv_row row;
    csv_split(line, reader->delimiter, &row);
    bool looks_like_row =
        row.count >= reader->axis->field_count && shape_count_numbers(line, reader->delimiter) > 1;
    csv_free(&row);
    if (!looks_like_row)
        return true;
    const char *first = csv_cell(&reader->header, 0), *mark = strchr(line, '#');
    bool starts_with_text =
        strcmp(first, "name") == 0 || strcmp(first, "tag") == 0 || (first[0] && !names_field(first));
    if (starts_with_text ? isdigit((unsigned char)mark[1]) : starts_with_spreadsheet_error(mark))
        return false;
    if (reader->commented_rows++ == 0)
        reader->first_commented_row = number;
    return true;
}

/* Where the header is a comment, a later comment of headings alone starts another table. */
static bool is_other_header(const shape_reader *reader, const char *line) {
    const operation *op = operation_of(&reader->pattern->draft.problem);
    csv_row row;
    shape_header_split(line, reader->delimiter, &row);
    bool is_other = row.count > 2 && !repeats_header(&row, &reader->header);
    for (size_t i = 0; i < row.count; i++)
        is_other &= is_field_name(op, shape_heading_field(op, row.cells[i]));
    csv_free(&row);
    return is_other;
}

/* A printed data frame has its index to the left of the first heading. */
static void split_row(shape_reader *reader, const char *line, csv_row *row) {
    csv_split(line, reader->delimiter, row);
    size_t start = strspn(line, " "), end = start + strspn(line + start, "0123456789");
    if (reader->delimiter != ' ' || line[end] != ' ' || end >= reader->header_indent)
        return;
    reader->has_index |= row->count == reader->header.count + 1;
    if (reader->has_index) {
        csv_free(row);
        csv_split(line + end, ' ', row);
    }
}

static bool add_row(shape_reader *reader, const char *line, size_t number, failure *why) {
    bool is_comment = shape_line_is_comment(line);
    if (is_comment && reader->header_is_comment && is_other_header(reader, line))
        return refuse(why, EXIT_USAGE,
                      "%s:%zu: a second header has other columns; give its table a file of its own",
                      reader->path, number);
    if (is_comment && skip_comment(reader, line, number))
        return true;
    if (reader->is_markdown && !strchr(line, '|')) {
        reader->prose_lines++;
        return true;
    }
    csv_row row;
    split_row(reader, line, &row);
    bool added = add_cells(reader, &row, number, why);
    csv_free(&row);
    if (!added)
        failure_prefix(why, "%s:%zu", reader->path, number);
    return added;
}

static bool read_top(shape_reader *reader, failure *why) {
    if (!reader->top_count)
        return refuse(why, EXIT_USAGE, "%s is empty", reader->path);
    size_t header = find_header(reader, false);
    if (header == reader->top_count)
        header = find_header(reader, true);
    size_t first = 0;
    while (first + 1 < reader->top_count && shape_line_is_comment(reader->top[first].text))
        first++;
    if (header == reader->top_count)
        return refuse(why, EXIT_USAGE, "%s:%zu: expected a header that names the columns, such as m,n,k",
                      reader->path, reader->top[first].number);
    if (!claim_columns(reader, &reader->top[header], why)) {
        failure_prefix(why, "%s:%zu", reader->path, reader->top[header].number);
        return false;
    }
    for (size_t i = 0; i < reader->top_count; i++) {
        const numbered_line *line = &reader->top[i];
        if (i < header && !shape_line_is_comment(line->text) &&
            shape_count_numbers(line->text, reader->delimiter) > 2)
            return refuse(why, EXIT_USAGE,
                          "%s:%zu: this looks like a row, but the header is below it, on line %zu",
                          reader->path, line->number, reader->top[header].number);
        if (i > header && !add_row(reader, line->text, line->number, why))
            return false;
    }
    return true;
}

static bool take_line(void *context, char *line, size_t number, failure *why) {
    shape_reader *reader = context;
    bool is_rule = !line[strspn(line, " \t|:+-=")] || text_starts_with(line, "```");
    if (is_rule || !line[strspn(line, " \t,;|\"")])
        return true;
    if (reader->axis)
        return add_row(reader, line, number, why);
    *ARRAY_PUSH(reader->top, reader->top_count) = (numbered_line){text_copy(line), number};
    reader->top_comments += shape_line_is_comment(line);
    return (reader->top_count - reader->top_comments < HEADER_SEARCH_LINES &&
            reader->top_count < MOST_HELD_LINES) ||
           read_top(reader, why);
}

static bool check_rows(const shape_reader *reader, failure *why) {
    char comments[200] = "";
    if (reader->commented_rows)
        TEXT_SET(comments,
                 "left out %zu row%s behind a #, first on line %zu; quote a name that starts with #",
                 reader->commented_rows, reader->commented_rows == 1 ? "" : "s", reader->first_commented_row);
    if (!reader->axis || !reader->axis->row_count)
        return refuse(why, EXIT_USAGE, "%s has a header but no rows%s%s", reader->path,
                      comments[0] ? ": " : "", comments);
    if (comments[0])
        suite_note(reader->pattern->owner, text_format("%s: %s", reader->path, comments));
    if (reader->prose_lines)
        suite_note(reader->pattern->owner,
                   text_format("%s: left out %zu line%s of text outside the table", reader->path,
                               reader->prose_lines, reader->prose_lines == 1 ? "" : "s"));
    return true;
}

bool shape_file_read(case_pattern *pattern, text_source *source, const char *path, bool choose_operation,
                     failure *why) {
    shape_reader reader = {.pattern = pattern, .path = path, .choose_operation = choose_operation};
    bool read =
        source_each_line(source, path, take_line, &reader, why) && (reader.axis || read_top(&reader, why));
    for (size_t i = 0; i < reader.top_count; i++)
        free(reader.top[i].text);
    free(reader.top);
    csv_free(&reader.header);
    return read && check_rows(&reader, why);
}
