/* ridgeline list: what suites expand to, random cases, the shipped suites and the keys. */
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "case/case.h"
#include "case/draft.h"
#include "case/random_case.h"
#include "case/shipped.h"
#include "case/source.h"
#include "case/value.h"
#include "case/words.h"
#include "cli/command.h"
#include "cli/run_options.h"
#include "run/supervisor/inspect.h"
#include "util/build_info.h"
#include "util/memory.h"
#include "util/random.h"
#include "util/text.h"

/* A shipped suite's first line says what it is for. */
static void print_suite_summary(void *context, const char *name, const char *path) {
    (void)context;
    failure why;
    suite cases = {0};
    text_source *source = suite_add(&cases, path, &why) ? source_open(path, &why) : NULL;
    if (source) {
        const char *line = source_line(source);
        printf("%-15s %4zu cases  %s\n", name, cases.entry_count, line ? line + strspn(line, "# ") : "");
        source_close(source);
    } else {
        failure_report(&why);
    }
    suite_free(&cases);
}

static void print_key(const key_row *row) {
    char values[64] = "", fallback[VALUE_TEXT_SIZE] = "";
    for (const key_word *word = row->words; word && word->word; word++)
        if (key_word_for(row->words, word->value) == word->word)
            TEXT_APPEND(values, "%s%s", values[0] ? "|" : "", word->word);
    if (row->kind != KEY_CHOICE)
        TEXT_APPEND(values, "%s%s", values[0] ? "|" : "",
                    row->kind == KEY_INTEGER ? "N"
                    : row->kind == KEY_LIST  ? "N+N+..."
                                             : "X");
    if (!row->required && !row->follow)
        value_format(row, row->fallback, fallback);
    printf("  %-12s %-28s %s", row->name, values, row->help);
    if (fallback[0])
        printf(" (default %s)", fallback);
    putchar('\n');
}

static int print_keys(void) {
    for (int op = 0; op < OPERATION_COUNT; op++) {
        printf("%s%s\n", op ? "\n" : "", operations[op]->name);
        for (const key_row *row = operations[op]->keys; row->name; row++)
            print_key(row);
    }
    return EXIT_FINE;
}

static bool read_size(const arguments *given, case_size *size, failure *why) {
    static const char *const names[] = {"small", "medium", "large"};
    const char *name = option_text(given, "size", names[CASE_SIZE_SMALL]);
    for (*size = CASE_SIZE_SMALL; *size <= CASE_SIZE_LARGE; ++*size)
        if (strcmp(name, names[*size]) == 0)
            return true;
    return refuse(why, EXIT_USAGE, "--size takes small, medium or large, not '%s'", name);
}

static bool add_random_cases(const arguments *given, suite *cases, failure *why) {
    int64_t count = 0, seed = 1;
    case_size size = CASE_SIZE_SMALL;
    case_draft chosen = {0};
    const char *op_name = option_text(given, "op", NULL);
    if (!option_integer(given, "random", 1, SUITE_MOST_CASES, &count, why) ||
        !option_integer(given, "seed", 0, INT64_MAX, &seed, why) || !read_size(given, &size, why) ||
        (op_name && !draft_start(&chosen, op_name, why)))
        return false;
    uint64_t state = (uint64_t)seed;
    for (int64_t i = 0; i < count; i++) {
        suite_entry *entry = ARRAY_PUSH(cases->entries, cases->entry_count);
        *entry = (suite_entry){.name = "", .tag = "random", .count = 1, .kernels = ""};
        rl_op op = op_name ? chosen.problem.op : (rl_op)random_below(&state, OPERATION_COUNT);
        random_case(&state, op, size, &entry->problem);
    }
    return true;
}

static bool keep_tagged(const arguments *given, suite *cases, failure *why) {
    const char *glob = option_text(given, "tag", "*");
    size_t kept = 0;
    for (size_t i = 0; i < cases->entry_count; i++)
        if (fnmatch(glob, cases->entries[i].tag, 0) == 0)
            cases->entries[kept++] = cases->entries[i];
    cases->entry_count = kept;
    return kept || refuse(why, EXIT_USAGE, "no case has the tag '%s'", glob);
}

static bool gather(const arguments *given, suite *cases, failure *why) {
    if (!suite_read(cases, given->operands, given->operand_count, why))
        return false;
    if (cases->is_overridden && option_given(given, "random"))
        return refuse(why, EXIT_USAGE,
                      "random cases take no override; pipe them to 'ridgeline list - KEY=VALUE'");
    if (!option_given(given, "families"))
        suite_print_notes(cases);
    return add_random_cases(given, cases, why) &&
           (!option_given(given, "tag") || keep_tagged(given, cases, why));
}

static void print_label(const char *label, const char *text) {
    if (!text[0])
        return;
    printf(" %s=", label);
    print_item(stdout, text);
}

static void print_directives(const suite_entry *entry, const suite_entry *previous) {
    if (strcmp(entry->kernels, previous ? previous->kernels : "") != 0)
        printf("kernels %s\n", entry->kernels[0] ? entry->kernels : "all");
    if (entry->fit.compute_capability == (previous ? previous->fit.compute_capability : 0))
        return;
    if (entry->fit.compute_capability)
        printf("fit sm%d\n", entry->fit.compute_capability);
    else
        puts("fit none");
}

static int print_cases(const suite *cases, bool as_suite) {
    for (size_t i = 0; i < cases->entry_count; i++) {
        const suite_entry *entry = &cases->entries[i];
        char key[CASE_KEY_SIZE];
        case_key(&entry->problem, key);
        if (!as_suite) {
            puts(key);
            continue;
        }
        print_directives(entry, i ? entry - 1 : NULL);
        fputs(key, stdout);
        print_label("name", entry->name);
        print_label("tag", entry->tag);
        if (entry->count != 1)
            printf(" count=%" PRId64, entry->count);
        putchar('\n');
    }
    return EXIT_FINE;
}

/* As `run` chooses: --kernel overrides the suites' `kernels` lines. */
static bool could_run(const arguments *given, const suite *cases, const char *family) {
    for (size_t i = 0; i < given->option_count; i++)
        if (strcmp(given->options[i].name, "kernel") == 0 && fnmatch(given->options[i].value, family, 0) == 0)
            return true;
    if (option_given(given, "kernel"))
        return false;
    for (size_t i = 0; i < cases->entry_count; i++)
        if (suite_entry_admits(&cases->entries[i], family))
            return true;
    return !cases->entry_count;
}

static int print_families(const arguments *given, const suite *cases) {
    char *families = text_copy(build_info.kernel_families), *rest = families;
    for (const char *family; (family = strsep(&rest, " "));)
        if (could_run(given, cases, family))
            puts(family);
    free(families);
    return EXIT_FINE;
}

static int print_candidates(const arguments *given, const suite *cases) {
    run_request request;
    failure why;
    bool listed = run_request_read(given, &request, &why) && run_list(&request, cases, &why);
    run_request_free(&request);
    return listed ? EXIT_FINE : failure_report(&why);
}

static bool options_go_together(const arguments *given, failure *why) {
    static const char *const needs[][2] = {
        {"seed", "random"},    {"op", "random"},      {"size", "random"},  {"device", "configs"},
        {"config", "configs"}, {"plugin", "configs"}, {"build", "plugin"}, {"python", "plugin"}};
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (option_given(given, needs[i][0]) && !option_given(given, needs[i][1]))
            return refuse(why, EXIT_USAGE, "--%s goes with --%s", needs[i][0], needs[i][1]);
    if (option_given(given, "families"))
        return !(option_given(given, "configs") || option_given(given, "labels") ||
                 option_given(given, "keys")) ||
               refuse(why, EXIT_USAGE, "--families does not go with --configs, --labels or --keys");
    if (option_given(given, "kernel") && !option_given(given, "configs"))
        return refuse(why, EXIT_USAGE, "--kernel goes with --configs or --families");
    if (option_given(given, "keys"))
        return (given->option_count == 1 && !given->operand_count) ||
               refuse(why, EXIT_USAGE, "--keys takes no cases and no other option");
    if (given->option_count && !given->operand_count && !option_given(given, "random"))
        return refuse(why, EXIT_USAGE, "--%s needs a suite, a file or a case", given->options[0].name);
    return true;
}

static int list(const arguments *given) {
    failure why;
    if (!options_go_together(given, &why))
        return failure_report(&why);
    if (option_given(given, "keys"))
        return print_keys();
    if (!given->operand_count && !given->option_count) {
        for_each_shipped_suite(print_suite_summary, NULL);
        return EXIT_FINE;
    }
    suite cases = {0};
    int status = !gather(given, &cases, &why)      ? failure_report(&why)
                 : option_given(given, "families") ? print_families(given, &cases)
                 : option_given(given, "configs")  ? print_candidates(given, &cases)
                                                   : print_cases(&cases, option_given(given, "labels"));
    suite_free(&cases);
    return status;
}

static const option options[] = {
    {"labels", NULL, "print a whole suite: with name, tag, count, kernels and fit", false},
    {"tag", "GLOB", "only the cases with this tag", false},
    {"keys", NULL, "describe each operation's keys", false},
    {"random", "N", "add N random valid cases", false},
    {"seed", "N", "with --random: the seed (default 1)", false},
    {"op", "NAME", "with --random: one operation, such as conv (default a mix)", false},
    {"size", "SIZE", "with --random: small (the default; suits the emulator), medium or large", false},
    {"families", NULL, "name the families of our kernels that could run the cases, built or not", false},
    {"configs", NULL, "show each kernel's candidates, and why others decline", false},
    {"device", "N|host", "with --configs: the device to ask about", false},
    {"kernel", "GLOB", "with --configs or --families: only these kernels of ours", true},
    {"config", "GLOB", "with --configs: only these configurations", false},
    {"plugin", "FILE", "with --configs: your own kernel too", true},
    BUILD_OPTION,
    PYTHON_OPTION,
    {0},
};

const command list_command = {
    .name = "list",
    .operands = "[SUITE|FILE|'CASE']... [KEY=VALUE]...",
    .summary = "Print the expanded cases in canonical form, one a line",
    .description =
        "Needs no device, except with --configs. With no argument, names the shipped suites.\n"
        "The file - is standard input. A KEY=VALUE of its own overrides that key in every case.\n\n"
        "  ridgeline list 'gemm m=128,256 n=128 k=64 acc=f32,f16'\n"
        "  ridgeline list 'gemm m=512:4096:512 n=m k=256:8192:x2'\n"
        "  ridgeline list edge layout=nn\n"
        "  ridgeline list edge --tag small --labels >small.suite\n"
        "  ridgeline list --random 50 --seed 7 --op conv | ridgeline run - --validate-only",
    .most_operands = SIZE_MAX,
    .options = options,
    .run = list,
};
