/* Everything is read and counted before anything is multiplied out, so a runaway suite costs nothing. */
#include "case/suite.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "case/override.h"
#include "case/pattern.h"
#include "case/shape_file.h"
#include "case/shape_header.h"
#include "case/shipped.h"
#include "case/source.h"
#include "case/spelling.h"
#include "case/tidy.h"
#include "case/words.h"
#include "util/memory.h"
#include "util/text.h"

enum { DEEPEST_INCLUDE = 32, MOST_FILES = 10000 };

typedef struct {
    suite *cases;
    case_pattern *patterns;
    size_t pattern_count, file_count, case_lines;
    double case_count;
    key_overrides overrides;
} suite_plan;

/* A file being read, or the command line. */
typedef struct scope {
    suite_plan *plan;
    const struct scope *outer;
    const char *path; /* NULL for the command line */
    struct stat identity;
    int depth;
    size_t line;
    const char *kernels;
    card_fit fit;
    bool inner_failed; /* so the message already has its file and line */
} scope;

static bool read_file(scope *outer, const char *path, failure *why);

static bool exists(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

/* Beside the file that names it, or else among the shipped files. */
static const char *resolve(const scope *in, const char *name) {
    const char *slash = in->path && name[0] != '/' ? strrchr(in->path, '/') : NULL;
    int folder_length = slash ? (int)(slash - in->path) + 1 : 0;
    char *path = text_format("%.*s%s", folder_length, slash ? in->path : "", name);
    suite_keep(in->plan->cases, path);
    if (exists(path))
        return path;
    for (char *at = path + folder_length; (at = strchr(at, '\\'));)
        *at = '/';
    char *shipped = exists(path) ? NULL : shipped_path(path + folder_length);
    return shipped ? suite_keep(in->plan->cases, shipped) : path;
}

static case_pattern *start_pattern(const scope *in) {
    case_pattern *pattern = ARRAY_PUSH(in->plan->patterns, in->plan->pattern_count);
    pattern->owner = in->plan->cases;
    pattern->entry = (suite_entry){.name = "", .tag = "", .count = 1, .kernels = in->kernels, .fit = in->fit};
    pattern->path = in->path;
    pattern->line = in->line;
    return pattern;
}

/* Overrides come first, since they may give the sizes that a line lacks. */
static bool finish_pattern(suite_plan *plan, case_pattern *pattern, failure *why) {
    plan->case_lines++;
    if (!overrides_admit(&plan->overrides, pattern)) {
        pattern_free(pattern);
        plan->pattern_count--;
        return true;
    }
    if (!overrides_apply(&plan->overrides, pattern, why) || !pattern_has_sizes(pattern, why))
        return false;
    plan->case_count += pattern_case_count(pattern);
    return plan->case_count <= SUITE_MOST_CASES ||
           refuse(why, EXIT_USAGE, "too many cases: this makes %.0f, and the limit is a million (1,000,000)",
                  plan->case_count);
}

static bool add_shapes(case_pattern *pattern, const char *path, failure *why) {
    text_source *source = source_open(path, why);
    if (!source)
        return false;
    bool read = shape_file_read(pattern, source, path, false, why);
    source_close(source);
    return read;
}

static bool add_phrase(const scope *in, case_pattern *pattern, const phrase *next, failure *why) {
    if (next->items)
        return pattern_add_list(pattern, next, why);
    if (next->word[0] == '@' && next->word[1])
        return add_shapes(pattern, resolve(in, next->word + 1), why);
    return refuse(why, EXIT_USAGE, "expected KEY=VALUE or @FILE.csv, not '%.60s'", next->word);
}

static bool read_case(const scope *in, const phrase_list *line, failure *why) {
    case_pattern *pattern = start_pattern(in);
    if (!draft_start(&pattern->draft, line->phrases[0].word, why))
        return false;
    for (size_t i = 1; i < line->count; i++)
        if (!add_phrase(in, pattern, &line->phrases[i], why))
            return false;
    return finish_pattern(in->plan, pattern, why);
}

static bool read_kernels(scope *in, const phrase_list *line, failure *why) {
    char globs[1024] = "";
    for (size_t i = 1; i < line->count; i++)
        TEXT_APPEND(globs, "%s%s", i > 1 ? " " : "", line->phrases[i].word);
    if (strlen(globs) + 1 == sizeof globs)
        return refuse(why, EXIT_USAGE, "the list of kernels is too long");
    for (char *at = globs; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    in->kernels = strcmp(globs, "all") == 0 ? "" : suite_keep(in->plan->cases, text_copy(globs));
    return true;
}

static bool read_fit(scope *in, const phrase_list *line, failure *why) {
    return card_fit_named(line->phrases[1].word, &in->fit, why);
}

static bool read_include(scope *in, const phrase_list *line, failure *why) {
    return read_file(in, resolve(in, line->phrases[1].word), why);
}

typedef struct {
    const char *name, *example;
    bool takes_many;
    bool (*read)(scope *in, const phrase_list *line, failure *why);
} directive;

static const directive directives[] = {
    {"kernels", "kernels sm80 sm90", true, read_kernels},
    {"fit", "fit sm80", false, read_fit},
    {"include", "include other.suite", false, read_include},
};

static bool read_directive(scope *in, const directive *chosen, const phrase_list *line, failure *why) {
    bool well_formed = line->count == 2 || (line->count > 2 && chosen->takes_many);
    for (size_t i = 0; i < line->count; i++)
        well_formed &= !line->phrases[i].items;
    if (!well_formed)
        return refuse(why, EXIT_USAGE, "%s takes %s, as in '%s'", chosen->name,
                      chosen->takes_many ? "names" : "one word (quote it if it has spaces)", chosen->example);
    return chosen->read(in, line, why);
}

static bool read_phrases(scope *in, const phrase_list *line, failure *why) {
    const phrase *first = &line->phrases[0];
    for (int op = 0; op < OPERATION_COUNT; op++)
        if (!first->items && strcasecmp(first->word, operations[op]->name) == 0)
            return read_case(in, line, why);
    spelling guess = {.typed = first->word};
    for (int op = 0; op < OPERATION_COUNT; op++)
        spelling_offer(&guess, operations[op]->name);
    for (size_t i = 0; in->path && i < COUNT_OF(directives); i++) {
        if (strcasecmp(first->word, directives[i].name) == 0)
            return read_directive(in, &directives[i], line, why);
        spelling_offer(&guess, directives[i].name);
    }
    if (first->items)
        return refuse(why, EXIT_USAGE,
                      "'%.60s=%.60s' has no operation before it; a case is like 'gemm m=8 n=8 k=8'%s",
                      first->word, first->items[0],
                      in->path ? "" : ", quotes included, and an override goes with a suite");
    failure_set(why, EXIT_USAGE, "unknown operation '%.60s'", first->word);
    spelling_advise(&guess, in->path ? "A line starts with one of" : "A case starts with one of", why);
    return false;
}

static bool read_line(void *context, char *text, size_t number, failure *why) {
    scope *in = context;
    in->line = number;
    phrase_list line = {0};
    bool read = phrases_split(text, &line, why) && (!line.count || read_phrases(in, &line, why));
    phrases_free(&line);
    if (!read && in->path && !in->inner_failed)
        failure_prefix(why, "%s:%zu", in->path, number);
    if (!read)
        in->inner_failed = true;
    return read;
}

static bool is_shape_file(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix && (strcasecmp(suffix, ".csv") == 0 || strcasecmp(suffix, ".tsv") == 0);
}

static bool check_nesting(const scope *in, failure *why) {
    for (const scope *outer = in->outer; outer && outer->path; outer = outer->outer)
        if (outer->identity.st_dev == in->identity.st_dev && outer->identity.st_ino == in->identity.st_ino)
            return refuse(why, EXIT_USAGE, "include cycle: %s is already being read, at its line %zu",
                          outer->path, outer->line);
    if (in->depth > DEEPEST_INCLUDE)
        return refuse(why, EXIT_USAGE, "includes nest deeper than the limit of %d", DEEPEST_INCLUDE);
    return ++in->plan->file_count <= MOST_FILES ||
           refuse(why, EXIT_USAGE, "more includes than the limit of 10,000");
}

static bool read_source(scope *outer, text_source *source, const char *path, failure *why) {
    if (is_shape_file(path) || shape_table_recognised(source_preview(source))) {
        case_pattern *pattern = start_pattern(outer);
        return shape_file_read(pattern, source, path, true, why) && finish_pattern(outer->plan, pattern, why);
    }
    scope in = {.plan = outer->plan,
                .outer = outer,
                .path = path,
                .depth = outer->depth + 1,
                .kernels = outer->kernels,
                .fit = outer->fit};
    if (stat(path, &in.identity) == 0 && !check_nesting(&in, why))
        return false;
    bool read = source_each_line(source, path, read_line, &in, why);
    outer->inner_failed = in.inner_failed;
    return read;
}

static bool read_file(scope *outer, const char *path, failure *why) {
    text_source *source = source_open(path, why);
    if (!source)
        return false;
    bool read = read_source(outer, source, path, why);
    source_close(source);
    return read;
}

static void offer_suite(void *guess, const char *name, const char *path) {
    (void)path;
    spelling_offer(guess, name);
}

static bool refuse_name(const char *argument, failure *why) {
    case_draft draft;
    if (draft_start(&draft, argument, why))
        return refuse(why, EXIT_USAGE, "'%s' has no sizes; put a whole case in quotes: 'gemm m=8 n=8 k=8'",
                      argument);
    struct stat status;
    if (stat(argument, &status) == 0)
        return refuse(why, EXIT_USAGE, "%s is a directory, not a suite", argument);
    spelling guess = {.typed = argument};
    for_each_shipped_suite(offer_suite, &guess);
    failure_set(why, EXIT_USAGE, "no such file or shipped suite: '%.300s'", argument);
    spelling_advise(&guess, "Shipped suites", why);
    return false;
}

static bool looks_like_case(const char *argument) {
    bool has_space = strpbrk(argument, " \t\n") != NULL;
    return strchr(argument, '=') || (has_space && (strchr(argument, '@') || !strpbrk(argument, "./")));
}

/* A bare name means the shipped suite even beside a file of that name, which ./NAME reaches. */
static bool read_argument(scope *top, const char *argument, failure *why) {
    suite *cases = top->plan->cases;
    bool is_file = exists(argument) || strcmp(argument, "-") == 0;
    char *shipped = is_file && strchr(argument, '.') ? NULL : shipped_path(argument);
    if (shipped && is_file)
        suite_note(cases,
                   text_format("%s is the shipped suite; write ./%s for your file", argument, argument));
    if (shipped || is_file)
        return read_file(top, suite_keep(cases, shipped ? shipped : text_copy(argument)), why);
    if (!looks_like_case(argument))
        return refuse_name(argument, why);
    char *text = tidied_text(argument);
    bool read = read_line(top, text, 0, why);
    free(text);
    return read;
}

static bool is_override(const char *argument) {
    phrase_list line = {0};
    failure why;
    phrases_split(argument, &line, &why);
    bool starts_with_key = line.count && line.phrases[0].items && !strchr(line.phrases[0].word, '/');
    phrases_free(&line);
    return starts_with_key && !exists(argument);
}

static bool plan_arguments(suite_plan *plan, const char *const *arguments, size_t count, failure *why) {
    bool has_cases = false;
    for (size_t i = 0; i < count; i++)
        has_cases |= !is_override(arguments[i]);
    for (size_t i = 0; has_cases && i < count; i++)
        if (is_override(arguments[i]) && !overrides_add(&plan->overrides, arguments[i], why))
            return false;
    for (size_t i = 0; i < count; i++) {
        scope top = {.plan = plan, .kernels = ""};
        size_t lines_before = plan->case_lines;
        if (has_cases && is_override(arguments[i]))
            continue;
        if (!read_argument(&top, arguments[i], why))
            return false;
        if (plan->case_lines == lines_before)
            return refuse(why, EXIT_USAGE, "'%s' has no cases", arguments[i]);
    }
    return true;
}

static bool expand_plan(suite_plan *plan, failure *why) {
    if (plan->overrides.keys.count) {
        for (size_t i = 0; i < plan->pattern_count; i++)
            overrides_expand(&plan->overrides, &plan->patterns[i]);
        return overrides_finish(&plan->overrides, plan->cases, why);
    }
    invalid_cases invalid = {0};
    for (size_t i = 0; i < plan->pattern_count && invalid.count == 0; i++)
        pattern_expand(&plan->patterns[i], false, &invalid);
    *why = invalid.first;
    return invalid.count == 0;
}

bool suite_read(suite *cases, const char *const *arguments, size_t count, failure *why) {
    size_t count_before = cases->entry_count;
    suite_plan plan = {.cases = cases, .case_count = (double)count_before};
    bool read = plan_arguments(&plan, arguments, count, why) && expand_plan(&plan, why);
    for (size_t i = 0; i < plan.pattern_count; i++)
        pattern_free(&plan.patterns[i]);
    free(plan.patterns);
    overrides_free(&plan.overrides);
    if (!read)
        cases->entry_count = count_before;
    return read;
}

bool suite_add(suite *cases, const char *argument, failure *why) {
    return suite_read(cases, &argument, 1, why);
}

void suite_print_notes(const suite *cases) {
    for (size_t i = 0; i < cases->note_count; i++)
        notice("%s", cases->notes[i]);
}

void suite_free(suite *cases) {
    for (size_t i = 0; i < cases->string_count; i++)
        free(cases->strings[i]);
    free(cases->strings);
    free(cases->notes);
    free(cases->entries);
    *cases = (suite){0};
}

bool suite_entry_admits(const suite_entry *entry, const char *kernel) {
    return !entry->kernels[0] || text_matches_any(entry->kernels, kernel);
}
