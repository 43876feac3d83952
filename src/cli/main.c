/* Finds the subcommand. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "case/spelling.h"
#include "cli/command.h"
#include "cli/describe.h"
#include "util/build_info.h"
#include "util/memory.h"

extern const command run_command;
extern const command check_command;
extern const command new_command;
extern const command list_command;
extern const command report_command;
extern const command compare_command;
extern const command query_command;
extern const command export_command;
extern const command code_command;
extern const command merge_command;
extern const command import_command;
extern const command profile_command;
extern const command selftest_command;
extern const command doctor_command;
extern const command worker_command;

/* In the order of --help, which leaves out those without a summary. */
static const command *const commands[] = {
    &run_command,     &check_command,   &new_command,      &list_command,   &report_command,
    &compare_command, &query_command,   &export_command,   &code_command,   &merge_command,
    &import_command,  &profile_command, &selftest_command, &doctor_command, &worker_command,
};

#define PURPOSE "Validates GPU matrix kernels and times them beside cuBLAS and cuDNN.\n\n"
#define GENERAL_HELP                                                                                         \
    "'ridgeline COMMAND --help' explains a command; 'ridgeline --version' names this build.\n\n"             \
    "Exit status: 0 fine; 1 a wrong, crashed or regressed kernel; 2 bad usage or input;\n"                   \
    "3 this machine cannot do it, or no kernel could run any case.\n"

static void print_usage(FILE *out) {
    fputs("Usage: ridgeline COMMAND [OPTIONS]\n\n" PURPOSE "Commands:\n", out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i]->summary)
            fprintf(out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n" GENERAL_HELP, out);
}

static int run_named(const char *name, int count, char **words) {
    spelling guess = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!strcmp(name, commands[i]->name))
            return command_execute(commands[i], count, words);
        if (commands[i]->summary)
            spelling_offer(&guess, commands[i]->name);
    }
    failure why;
    failure_set(&why, EXIT_USAGE, "there is no command '%s'", name);
    spelling_advise(&guess, "Commands", &why);
    return failure_report(&why);
}

static int dispatch(int count, char **words) {
    if (count == 0) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (count > 1 && !strcmp(words[0], "help"))
        return run_named(words[1], 1, (char *[]){"--help"});
    if (!strcmp(words[0], "--help") || !strcmp(words[0], "-h") || !strcmp(words[0], "help")) {
        print_usage(stdout);
        return EXIT_FINE;
    }
    if (!strcmp(words[0], "--version")) {
        printf("ridgeline %s (%.12s%s)\n", build_info.version, build_info.git_commit,
               build_info.git_dirty ? ", modified" : "");
        return EXIT_FINE;
    }
    if (count == 1 && !strcmp(words[0], "describe")) {
        describe_program(PURPOSE GENERAL_HELP, commands, COUNT_OF(commands));
        return EXIT_FINE;
    }
    return run_named(words[0], count - 1, words + 1);
}

int main(int argc, char **argv) {
    /* A limit on file sizes then reads as a full disk does, instead of ending the process without a word. */
    signal(SIGXFSZ, SIG_IGN);
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) || ferror(stdout)) {
        notice("cannot write to standard output: %s", strerror(errno));
        return status ? status : EXIT_ENVIRONMENT;
    }
    return status;
}
