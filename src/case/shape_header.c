#include "case/shape_header.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "case/pattern.h"
#include "util/memory.h"
#include "util/text.h"

static const char delimiters[] = ",;\t| ";

/* What other programs call a column. The first key that the operation has applies. */
static const char *const other_headings[][2] = {
    {"dtype", "type"},        {"in_dtype", "type"},    {"input_dtype", "type"}, {"outdtype", "out"},
    {"out_dtype", "out"},     {"output_dtype", "out"}, {"b", "batch"},          {"b", "n"},
    {"batch_count", "batch"}, {"batch_size", "batch"}, {"batch_size", "n"},     {"layer", "name"},
    {"model", "tag"},         {"scaleab", "scale"}};

bool shape_line_is_comment(const char *line) {
    return line[strspn(line, " \t")] == '#';
}

void shape_header_split(const char *line, char delimiter, csv_row *header) {
    csv_split(shape_line_is_comment(line) ? line + strspn(line, " \t#") : line, delimiter, header);
    for (size_t i = 0; i < header->count; i++) {
        char *out = header->cells[i];
        size_t mark = strspn(out, "# ");
        for (const char *at = out + (out[mark] ? mark : 0); *at; at++)
            if (*at != '*' && *at != '`')
                *out++ = (char)(*at == ' ' || *at == '-' ? '_' : tolower((unsigned char)*at));
        *out = '\0';
    }
}

const char *shape_heading_field(const operation *op, const char *heading) {
    for (size_t i = 0; i < COUNT_OF(other_headings) && !is_field_name(op, heading); i++)
        if (strcmp(heading, other_headings[i][0]) == 0 && is_field_name(op, other_headings[i][1]))
            return other_headings[i][1];
    return heading;
}

size_t shape_count_numbers(const char *line, char delimiter) {
    csv_row row;
    csv_split(line, delimiter, &row);
    size_t count = 0;
    for (size_t i = 0; i < row.count; i++) {
        const char *end = row.cells[i] + strspn(row.cells[i], "0123456789");
        count += end > row.cells[i] && (!*end || strcmp(end, ".0") == 0);
    }
    csv_free(&row);
    return count;
}

/* Keys count for a line, and other cells a little against it, so that the header beats a title. A row may
 * have a key's name, such as k or out, but it has numbers too. */
static int header_score(const char *line, char delimiter, const operation *op) {
    csv_row row;
    shape_header_split(line, delimiter, &row);
    int score = 0;
    for (size_t i = 0; i < row.count; i++)
        if (row.cells[i][0])
            score += is_field_name(op, shape_heading_field(op, row.cells[i])) ? CSV_MOST_COLUMNS : -1;
    csv_free(&row);
    return score > 0 && shape_count_numbers(line, delimiter) > 1 ? 0 : score;
}

bool shape_header_improve(header_choice *best, const char *line, bool choose_operation) {
    int before = best->score;
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        for (rl_op op = 0; op < (rl_op)OPERATION_COUNT; op++) {
            int score =
                choose_operation || op == best->op ? header_score(line, *delimiter, operations[op]) : 0;
            if (score > best->score)
                *best = (header_choice){score, *delimiter, op};
        }
    }
    return best->score > before;
}

static bool is_suite_line(const char *line) {
    line += strspn(line, " \t");
    for (int op = 0; op < OPERATION_COUNT; op++)
        if (strncasecmp(line, operations[op]->name, strlen(operations[op]->name)) == 0)
            return strpbrk(line, "=@");
    return false;
}

bool shape_table_recognised(const char *preview) {
    char *text = text_copy(preview), *rest = text;
    header_choice header = {0};
    bool is_table = false;
    for (const char *line; !is_table && (line = strsep(&rest, "\n")) && !is_suite_line(line);) {
        bool is_all_keys = shape_header_improve(&header, line, true) && header.score % CSV_MOST_COLUMNS == 0;
        is_table = header.score > CSV_MOST_COLUMNS && !shape_line_is_comment(line) &&
                   (is_all_keys || shape_count_numbers(line, header.delimiter) > 1);
    }
    free(text);
    return is_table;
}
