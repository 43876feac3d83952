#include "library/winners.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "case/case.h"
#include "case/source.h"
#include "util/csv.h"
#include "util/memory.h"
#include "util/text.h"

enum { DEVICE, CASE, FAMILY, CONFIG, COLUMNS };
static const char *const headings[COLUMNS] = {"device", "case", "family", "config"};

typedef struct {
    winner_list *list;
    const char *card_name;
    char delimiter; /* 0 until the header is read */
    size_t columns[COLUMNS];
} reader;

static bool read_header(reader *self, const csv_row *row, failure *why) {
    for (int i = 0; i < COLUMNS; i++)
        if ((self->columns[i] = csv_column(row, headings[i])) == CSV_NO_COLUMN)
            return refuse(why, EXIT_USAGE,
                          "there is no column '%s'; 'ridgeline export --format winners' writes such files",
                          headings[i]);
    return true;
}

static bool read_winner(reader *self, const csv_row *row, failure *why) {
    const char *cells[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        if (!(cells[i] = csv_cell(row, self->columns[i]))[0])
            return refuse(why, EXIT_USAGE, "the %s is missing", headings[i]);
    rl_problem problem;
    if (strcasecmp(cells[DEVICE], self->card_name) != 0)
        return true;
    if (!case_parse(cells[CASE], &problem, why))
        return false;
    *ARRAY_PUSH(self->list->items, self->list->count) =
        (winner){problem, text_copy(cells[FAMILY]), text_copy(cells[CONFIG])};
    return true;
}

static bool take_line(void *context, char *line, size_t number, failure *why) {
    reader *self = context;
    if (!line[strspn(line, " \t,;")] || line[0] == '#')
        return true;
    bool is_header = !self->delimiter;
    if (is_header)
        self->delimiter = *(strpbrk(line, ",;\t") ?: ",");
    for (char *at = line; is_header && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    csv_row row;
    csv_split(line, self->delimiter, &row);
    bool taken = row.fault ? refuse(why, EXIT_USAGE, "%s", row.fault)
                           : (is_header ? read_header : read_winner)(self, &row, why);
    csv_free(&row);
    if (!taken)
        failure_prefix(why, "line %zu", number);
    return taken;
}

bool winners_read(winner_list *list, const char *path, const char *card_name, int *added, failure *why) {
    text_source *source = source_open(path, why);
    if (!source)
        return false;
    size_t before = list->count;
    reader self = {.list = list, .card_name = card_name};
    bool read = source_each_line(source, path, take_line, &self, why) &&
                (self.delimiter || refuse(why, EXIT_USAGE, "%s is empty", path));
    source_close(source);
    if (!read)
        winners_truncate(list, before);
    *added = (int)(list->count - before);
    return read;
}

const winner *winners_find(const winner_list *list, const rl_problem *problem) {
    for (size_t i = list->count; i-- > 0;)
        if (case_equal(&list->items[i].problem, problem))
            return &list->items[i];
    return NULL;
}

void winners_truncate(winner_list *list, size_t count) {
    for (; list->count > count; list->count--) {
        free(list->items[list->count - 1].family);
        free(list->items[list->count - 1].config);
    }
}
