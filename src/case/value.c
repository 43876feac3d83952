#include "case/value.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "case/spelling.h"
#include "number/format.h"
#include "util/text.h"

static bool refuse_word(const key_row *row, const char *key, const char *text, failure *why) {
    const format_row *format = row->is_type ? format_named(text) : NULL;
    if (format && format->type == RL_I4 && strcmp(row->name, "type") == 0)
        return refuse(why, EXIT_USAGE, "type cannot be '%.60s': only the B of a GEMM can, with b_type=i4",
                      text);
    spelling guess = {.typed = text}, canonical = {.typed = text};
    for (const key_word *word = row->words; word->word; word++) {
        spelling_offer(&canonical, word->word);
        for (int i = 1; row->is_type && format_row_of(word->value)->names[i]; i++)
            spelling_offer(&guess, format_row_of(word->value)->names[i]);
    }
    if (!canonical.nearest[0])
        TEXT_SET(canonical.nearest, "%s", guess.nearest);
    failure_set(why, EXIT_USAGE, "%s cannot be '%.60s'", key, text);
    spelling_advise(&canonical, "It takes", why);
    return false;
}

/* Data frames write 4096.0. More zeros could be a thousands separator, so they are refused. */
static bool parse_integer(const key_row *row, const char *key, const char *text, double *value,
                          failure *why) {
    char *end = NULL;
    int64_t number = strtoll(text, &end, 10);
    bool is_whole = end != text && !isspace((unsigned char)text[0]) && (!*end || strcmp(end, ".0") == 0);
    if (is_whole && number >= row->least && number <= row->most) {
        *value = (double)number;
        return true;
    }
    return refuse(why, EXIT_USAGE, "%s takes %s%sa whole number from %" PRId64 " to %" PRId64 ", not '%.60s'",
                  key, row->words ? row->words->word : "", row->words ? " or " : "", row->least, row->most,
                  text);
}

static bool parse_real(const char *key, const char *text, double *value, failure *why) {
    char *end = NULL;
    errno = 0;
    float number = strtof(text, &end);
    if (end == text || text[strspn(text, "0123456789+-.eE")] || *end)
        return refuse(why, EXIT_USAGE, "%s takes a finite number such as 0.5, not '%.60s'", key, text);
    if (!isfinite(number) || (number == 0 && errno == ERANGE))
        return refuse(why, EXIT_USAGE, "%s=%.60s is outside the range of fp32", key, text);
    *value = number == 0 ? 0 : number; /* one zero, so that equal cases have equal bytes */
    return true;
}

static bool parse_list(const char *text, double *value, failure *why) {
    int64_t id = 0;
    bool read = size_list_read(text, &id, why);
    *value = (double)id;
    return read;
}

bool value_parse(const key_row *row, const char *key, const char *text, double *value, failure *why) {
    if (!text[0])
        return refuse(why, EXIT_USAGE, "%s has an empty value", key);
    const format_row *format = row->is_type ? format_named(text) : NULL;
    for (const key_word *word = row->words; word && word->word; word++) {
        if (strcasecmp(word->word, format ? format->names[0] : text) == 0) {
            *value = word->value;
            return true;
        }
    }
    if (row->kind == KEY_INTEGER)
        return parse_integer(row, key, text, value, why);
    if (row->kind == KEY_LIST)
        return parse_list(text, value, why);
    if (row->kind == KEY_REAL)
        return parse_real(key, text, value, why);
    return row->words && refuse_word(row, key, text, why);
}

/* The fewest digits that read back as the same float, without an exponent where that is no longer. */
static void format_real(float value, char text[VALUE_TEXT_SIZE]) {
    for (int digits = 1; digits <= 9; digits++) {
        text_set(text, VALUE_TEXT_SIZE, "%.*g", digits, value);
        if (strtof(text, NULL) == value)
            break;
    }
    char plain[VALUE_TEXT_SIZE];
    TEXT_SET(plain, "%.0f", strtod(text, NULL));
    if (strchr(text, '+') && strlen(plain) <= strlen(text))
        text_set(text, VALUE_TEXT_SIZE, "%s", plain);
}

void value_format(const key_row *row, double value, char text[VALUE_TEXT_SIZE]) {
    const char *word = key_word_for(row->words, value);
    if (word)
        text_set(text, VALUE_TEXT_SIZE, "%s", word);
    else if (row->kind == KEY_LIST)
        text_set(text, VALUE_TEXT_SIZE, "%s", size_list_of((int64_t)value)->text);
    else if (row->kind == KEY_REAL)
        format_real((float)value, text);
    else
        text_set(text, VALUE_TEXT_SIZE, "%" PRId64, (int64_t)value);
}
