#include "cli/command.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "case/spelling.h"
#include "util/memory.h"
#include "util/text.h"

const char *option_text(const arguments *given, const char *name, const char *fallback) {
    for (size_t i = 0; i < given->option_count; i++)
        if (strcmp(given->options[i].name, name) == 0)
            return given->options[i].value;
    return fallback;
}

bool option_given(const arguments *given, const char *name) {
    return option_text(given, name, NULL) != NULL;
}

const char **option_values(const arguments *given, const char *name, size_t *count) {
    const char **values = NULL;
    *count = 0;
    for (size_t i = 0; i < given->option_count; i++)
        if (strcmp(given->options[i].name, name) == 0)
            *ARRAY_PUSH(values, *count) = given->options[i].value;
    return values ? array_extend(values, *count, sizeof *values) : NULL;
}

bool option_integer(const arguments *given, const char *name, int64_t least, int64_t most, int64_t *value,
                    failure *why) {
    const char *text = option_text(given, name, NULL);
    if (!text)
        return true;
    char *end = NULL;
    errno = 0;
    int64_t parsed = strtoll(text, &end, 10);
    if (end == text || *end || errno || parsed < least || parsed > most)
        return refuse(why, EXIT_USAGE, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                      name, least, most, text);
    *value = parsed;
    return true;
}

bool option_number(const arguments *given, const char *name, double least, double most, double *value,
                   failure *why) {
    const char *text = option_text(given, name, NULL);
    if (!text)
        return true;
    char *end = NULL;
    double parsed = strtod(text, &end);
    if (end == text || *end || !(parsed >= least && parsed <= most))
        return refuse(why, EXIT_USAGE, "--%s takes a number from %g to %g, not '%s'", name, least, most,
                      text);
    *value = parsed;
    return true;
}

static void print_help(const command *chosen) {
    printf("Usage: ridgeline %s%s%s [OPTIONS]\n\n%s.\n\n", chosen->name, chosen->operands[0] ? " " : "",
           chosen->operands, chosen->summary);
    if (chosen->description)
        printf("%s\n\n", chosen->description);
    puts("Options:");
    for (const option *row = chosen->options; row && row->name; row++) {
        char usage[64];
        TEXT_SET(usage, "--%s %s", row->name, row->value_name ? row->value_name : "");
        printf("  %-24s %s%s\n", usage, row->help, row->repeatable ? " (repeatable)" : "");
    }
    printf("  %-24s %s\n", "--help", "show this help");
}

static const option *find_option(const command *chosen, const char *name, size_t length) {
    for (const option *row = chosen->options; row && row->name; row++)
        if (strlen(row->name) == length && strncmp(row->name, name, length) == 0)
            return row;
    return NULL;
}

static bool refuse_option(const command *chosen, const char *word, size_t length, failure *why) {
    char typed[64];
    size_t dashes = strspn(word, "-");
    TEXT_SET(typed, "%.*s", (int)(length - dashes), word + dashes);
    spelling guess = {.typed = typed};
    for (const option *row = chosen->options; row && row->name; row++)
        spelling_offer(&guess, row->name);
    failure_set(why, EXIT_USAGE, "%s has no option %.*s", chosen->name, (int)length, word);
    if (guess.nearest[0])
        TEXT_APPEND(why->text, " (did you mean --%s?)", guess.nearest);
    return false;
}

/* Takes the option at words[*at], and its value if that is the next word. */
static bool take_option(const command *chosen, int count, char **words, int *at, arguments *given,
                        failure *why) {
    const char *word = words[*at];
    size_t length = strcspn(word, "=");
    const option *row = word[1] == '-' ? find_option(chosen, word + 2, length - 2) : NULL;
    if (!row)
        return refuse_option(chosen, word, length, why);
    const char *value = word[length] ? word + length + 1 : NULL;
    if (!row->value_name && value)
        return refuse(why, EXIT_USAGE, "--%s takes no value", row->name);
    if (row->value_name && !value && *at + 1 < count && strncmp(words[*at + 1], "--", 2) != 0)
        value = words[++*at];
    if (row->value_name && (!value || !value[0]))
        return refuse(why, EXIT_USAGE, "--%s needs a value: %s", row->name, row->value_name);
    if (!row->repeatable && option_given(given, row->name))
        return refuse(why, EXIT_USAGE, "--%s is given twice", row->name);
    *ARRAY_PUSH(given->options, given->option_count) = (given_option){row->name, value ? value : ""};
    return true;
}

/* No option starts with "--" and a space, but an SQL comment does. */
static bool is_operand(const char *word) {
    return word[0] != '-' || word[1] == '\0' || (word[1] == '-' && isspace((unsigned char)word[2]));
}

static bool parse(const command *chosen, int count, char **words, arguments *given, failure *why) {
    bool options_ended = false;
    for (int at = 0; at < count; at++) {
        if (options_ended || is_operand(words[at]))
            *ARRAY_PUSH(given->operands, given->operand_count) = words[at];
        else if (strcmp(words[at], "--") == 0)
            options_ended = true;
        else if (!take_option(chosen, count, words, &at, given, why))
            return false;
    }
    if (given->operand_count < chosen->least_operands)
        return refuse(why, EXIT_USAGE, "%s needs %s", chosen->name, chosen->operands);
    if (given->operand_count > chosen->most_operands)
        return refuse(why, EXIT_USAGE, "%s did not expect '%s'", chosen->name,
                      given->operands[chosen->most_operands]);
    return true;
}

int command_execute(const command *chosen, int count, char **words) {
    for (int at = 0; at < count && strcmp(words[at], "--") != 0; at++) {
        if (strcmp(words[at], "--help") == 0 || strcmp(words[at], "-h") == 0) {
            print_help(chosen);
            return EXIT_FINE;
        }
    }
    arguments given = {0};
    failure why;
    int status = EXIT_USAGE;
    if (parse(chosen, count, words, &given, &why))
        status = chosen->run(&given);
    else
        notice("%s; see 'ridgeline %s --help'", why.text, chosen->name);
    free(given.operands);
    free(given.options);
    return status;
}
