/* Subcommands. One table of options drives parsing and --help alike. */
#ifndef RIDGELINE_CLI_COMMAND_H
#define RIDGELINE_CLI_COMMAND_H

#include <stddef.h>
#include <stdint.h>

#include "util/failure.h"

typedef struct {
    const char *name;       /* without the dashes */
    const char *value_name; /* NULL for a flag */
    const char *help;
    bool repeatable;
} option;

typedef struct arguments arguments;

typedef struct {
    const char *name;
    const char *operands;    /* for the usage line: "[RUN]" */
    const char *summary;     /* one line */
    const char *description; /* paragraphs and examples for --help */
    size_t least_operands, most_operands;
    const option *options; /* ends with a zeroed row */
    int (*run)(const arguments *given);
} command;

typedef struct {
    const char *name, *value;
} given_option;

struct arguments {
    const char **operands;
    size_t operand_count;
    given_option *options;
    size_t option_count;
};

#define DB_OPTION                                                                                            \
    { "db", "FILE", "the database (default results/results.db)", false }

#define BUILD_OPTION                                                                                         \
    { "build", "'COMMAND'", "first make the plug-in with this shell command", false }

#define PYTHON_OPTION                                                                                        \
    { "python", "EXE", "the interpreter for Python plug-ins (default python3)", false }

bool option_given(const arguments *given, const char *name);
const char *option_text(const arguments *given, const char *name, const char *fallback);

/* Each value of a repeatable option, and then NULL. NULL if it was not given. The caller frees the array. */
const char **option_values(const arguments *given, const char *name, size_t *count);

/* These leave `value` alone if the option was not given. */
bool option_integer(const arguments *given, const char *name, int64_t least, int64_t most, int64_t *value,
                    failure *why);
bool option_number(const arguments *given, const char *name, double least, double most, double *value,
                   failure *why);

/* Parses what follows the subcommand's name, handles --help, and runs it. */
int command_execute(const command *chosen, int count, char **words);

#endif
