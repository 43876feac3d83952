/* cutlass_profiler command lines, as in a shell script: their lists and ranges multiply out. */
#include <ctype.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "case/suite.h"
#include "case/tidy.h"
#include "import/cutlass_commands.h"
#include "import/cutlass_problem.h"
#include "import/cutlass_table.h"
#include "util/memory.h"
#include "util/text.h"

static const char program[] = "cutlass_profiler";

/* A list item: text, or the numbers of a range. */
typedef struct {
    const char *text; /* NULL for a range */
    int64_t first, step, count;
} sweep_item;

typedef struct {
    sweep_item *items;
    size_t item_count;
    size_t item; /* with `index`, the current value */
    int64_t index;
    char number[24];
} sweep_axis;

/* first:last or first:last:step, the last included. Anything else stays text, to be judged as a number. */
static sweep_item read_item(const char *text) {
    int64_t parts[3] = {0, 0, 1};
    size_t count = 0;
    char *end = NULL;
    for (const char *at = text; count < COUNT_OF(parts) && (!count || *end == ':'); at = end + 1) {
        parts[count] = strtoll(at, &end, 10);
        if (end == at || parts[count] < 0 || parts[count++] > KEY_LARGEST_SIZE)
            return (sweep_item){.text = text, .count = 1};
    }
    if (*end || count < 2 || parts[1] < parts[0] || parts[2] == 0)
        return (sweep_item){.text = text, .count = 1};
    return (sweep_item){.first = parts[0], .step = parts[2], .count = (parts[1] - parts[0]) / parts[2] + 1};
}

typedef struct {
    sweep_axis axes[CUTLASS_OPTIONS];
    bool is_query, picks_sizes;
    const char *test_list; /* which replaces the other options */
} profiler_command;

static void read_other_option(call_counts *calls, const char *name, const char *value,
                              profiler_command *command) {
    if (strcmp(name, "help") == 0 || strcmp(name, "version") == 0 || strcmp(name, "device-info") == 0 ||
        (strcmp(name, "mode") == 0 && value && strcasecmp(value, "enumerate") == 0))
        command->is_query = true;
    else if (strcmp(name, "enable-kernel-performance-search") == 0)
        command->picks_sizes = !value || (strcmp(value, "false") != 0 && strcmp(value, "0") != 0);
    else if (strcmp(name, "testlist-file") == 0)
        command->test_list = value ? value : "";
    else if (strcmp(name, "kernels-file") == 0)
        calls_assume(calls, "no types or layouts from --kernels-file, which is not read");
    else if (!cutlass_option_is_harmless(name))
        calls_assume(calls, "the problem without --%s, an unknown option that may change it", name);
}

static void read_option(call_counts *calls, char *word, profiler_command *command) {
    const char *name = strsep(&word, "=");
    cutlass_option option = cutlass_option_named(name);
    if (option == CUTLASS_OPTIONS) {
        read_other_option(calls, name, word, command);
        return;
    }
    if (text_starts_with(name, "stride::") || text_starts_with(name, "dilation::"))
        calls_assume(calls,
                     "--%s applies, as in the profiler's examples; the profiler itself ignores that spelling",
                     name);
    sweep_axis *axis = &command->axes[option];
    free(axis->items);
    *axis = (sweep_axis){0};
    if (!word)
        *ARRAY_PUSH(axis->items, axis->item_count) = read_item("");
    for (const char *text; (text = strsep(&word, ","));)
        *ARRAY_PUSH(axis->items, axis->item_count) = read_item(text);
}

static const char *current_value(sweep_axis *axis) {
    const sweep_item *item = axis->items ? &axis->items[axis->item] : NULL;
    if (!item || item->text)
        return item ? item->text : NULL;
    TEXT_SET(axis->number, "%" PRId64, item->first + axis->index * item->step);
    return axis->number;
}

/* Counts up like an odometer. False once it has gone round. */
static bool next_point(sweep_axis axes[CUTLASS_OPTIONS]) {
    for (size_t i = CUTLASS_OPTIONS; i-- > 0;) {
        sweep_axis *axis = &axes[i];
        if (axis->items && ++axis->index < axis->items[axis->item].count)
            return true;
        axis->index = 0;
        if (++axis->item < axis->item_count)
            return true;
        axis->item = 0;
    }
    return false;
}

static bool sweep(call_counts *calls, sweep_axis axes[CUTLASS_OPTIONS], double *points_so_far, failure *why) {
    double points = 1;
    for (size_t i = 0; i < CUTLASS_OPTIONS; i++) {
        double length = !axes[i].items;
        for (size_t j = 0; axes[i].items && j < axes[i].item_count; j++)
            length += (double)axes[i].items[j].count;
        points *= length;
    }
    *points_so_far += points - 1;
    if (*points_so_far >= SUITE_MOST_CASES)
        return refuse(why, EXIT_USAGE,
                      "too many cases: the sweeps make %.0f, and the limit is a million (1,000,000)",
                      *points_so_far + 1);
    do {
        const char *values[CUTLASS_OPTIONS];
        for (size_t i = 0; i < CUTLASS_OPTIONS; i++)
            values[i] = current_value(&axes[i]);
        add_cutlass_problem(calls, values);
    } while (next_point(axes));
    return true;
}

static void remove_quotes(char *text) {
    char *out = text;
    for (; *text; text++)
        if (!strchr("\"'\\", *text))
            *out++ = *text;
    *out = '\0';
}

/* `text` is what follows the program's name, up to the end of the command. */
static bool read_command(call_counts *calls, char *text, double *points_so_far, failure *why) {
    profiler_command command = {0};
    sweep_axis *axes = command.axes;
    bool has_options = false, has_variable = false, is_redirected = false;
    char *rest = NULL;
    for (char *word = strtok_r(text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest)) {
        has_variable |= word[0] == '$' && !is_redirected;
        is_redirected = word[strlen(word) - 1] == '>';
        if (strncmp(word, "--", 2) == 0)
            read_option(calls, word + 2, &command);
    }
    for (size_t i = 0; i < CUTLASS_OPTIONS; i++)
        has_options |= axes[i].items != NULL;
    if (has_variable)
        calls_leave_out(calls, "a command whose options are in a shell variable");
    else if (command.picks_sizes)
        calls_leave_out(calls,
                        "a command with --enable-kernel-performance-search, which picks its own sizes");
    else if (command.test_list && !command.is_query)
        add_cutlass_test_list(calls, command.test_list);
    bool read = command.is_query || command.test_list || !has_options || has_variable ||
                command.picks_sizes || sweep(calls, axes, points_so_far, why);
    for (size_t i = 0; i < CUTLASS_OPTIONS; i++)
        free(axes[i].items);
    return read;
}

typedef struct {
    double points;
    char variable[64]; /* the last that was set to the program's path */
} script_state;

static size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* What follows the program's name, or a variable that holds it; NULL if the command has neither. */
static char *after_program(char *command, script_state *script) {
    char *found = strstr(command, program),
         *equals = found ? memchr(command, '=', (size_t)(found - command)) : NULL;
    if (equals && !strstr(found, "--")) {
        const char *name = equals;
        while (name > command && name_length(name - 1) && equals - name < (ptrdiff_t)sizeof script->variable)
            name--;
        TEXT_SET(script->variable, "%.*s", (int)(equals - name), name);
    }
    if (found)
        return found + strlen(program);
    size_t length = strlen(script->variable);
    for (char *at = command; length && (at = strchr(at, '$'));) {
        at += 1 + (at[1] == '{' || at[1] == '(');
        if (name_length(at) == length && strncmp(at, script->variable, length) == 0)
            return at + length;
    }
    return NULL;
}

static bool has_problem_option(const char *command) {
    for (const char *at = command; (at = strstr(at, "--"));) {
        char name[32];
        at += 2;
        size_t length = strnlen(at, sizeof name - 1);
        const char *equals = memchr(at, '=', length);
        TEXT_SET(name, "%.*s", equals ? (int)(equals - at) : 0, at);
        if (cutlass_option_named(name) != CUTLASS_OPTIONS)
            return true;
    }
    return false;
}

static bool read_commands(call_counts *calls, const char *line, script_state *script, failure *why) {
    char *text = tidied_text(line), *rest = text;
    remove_quotes(text);
    char *comment = strchr(text, '#');
    while (comment && comment != text && comment[-1] != ' ' && comment[-1] != '\t')
        comment = strchr(comment + 1, '#');
    if (comment)
        *comment = '\0';
    /* A backtick ends a command that is quoted in prose, but not `which cutlass_profiler` --m=8. */
    for (char *at = text; (at = strstr(at, program));) {
        at += strlen(program);
        if (*at == '`')
            *at = ' ';
    }
    bool read = true;
    for (char *command; read && (command = strsep(&rest, ";|&`"));) {
        char *options = after_program(command, script);
        if (options)
            read = read_command(calls, options, &script->points, why);
        else if (has_problem_option(command))
            calls_leave_out(calls, "options outside a cutlass_profiler command");
    }
    free(text);
    return read;
}

/* Not a mere mention, as in "make cutlass_profiler" above the profiler's results. */
static bool recognises(const char *line) {
    const char *found = strstr(line, program);
    return found &&
           (strstr(found, "--") || strpbrk(found, "\\`^$") || memchr(line, '=', (size_t)(found - line)));
}

/* The mark is a backslash, or a lone backtick or caret on Windows. People paste it with spaces after it. */
static char *continuation_mark(char *line) {
    size_t length = strlen(line);
    while (length && strchr(" \t", line[length - 1]))
        length--;
    char *last = length ? line + length - 1 : NULL;
    bool is_lone = length > 1 && last[-1] == ' ' && strchr("`^", *last) && strchr(line, *last) == last;
    return last && (*last == '\\' || is_lone) ? last : NULL;
}

static bool join_lines(text_source *source, const char *line, char *command, failure *why) {
    for (size_t length = 0; line;) {
        if (length + strlen(line) >= SOURCE_LONGEST_LINE)
            return refuse(why, EXIT_USAGE, "the command is longer than the limit of 1 MiB");
        char *added = command + length;
        length = (size_t)(stpcpy(added, line) - command);
        char *mark = line[strspn(line, " \t")] == '#' ? NULL : continuation_mark(added);
        if (mark)
            *mark = '\\'; /* which goes with the quotes */
        line = mark ? source_line(source) : NULL;
    }
    return true;
}

static bool read_script(text_source *source, char *line, call_counts *calls, failure *why) {
    char *command = reallocate(NULL, SOURCE_LONGEST_LINE, 1);
    script_state script = {0};
    while (line && join_lines(source, line, command, why) && read_commands(calls, command, &script, why))
        line = import_line(source, &cutlass_commands_format, calls);
    free(command);
    return !line;
}

const line_format cutlass_commands_format = {"cutlass_profiler command lines", recognises, read_script};
