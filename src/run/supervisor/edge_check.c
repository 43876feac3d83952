#include "run/supervisor/edge_check.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "case/case.h"
#include "edge/coverage.h"
#include "edge/reduction.h"
#include "edge/tally.h"
#include "plugin/label.h"
#include "run/supervisor/interrupt.h"
#include "run/supervisor/plugin_selection.h"
#include "run/supervisor/reproducer.h"
#include "run/supervisor/sanitizer.h"
#include "run/supervisor/single_case.h"
#include "util/clock.h"
#include "util/memory.h"
#include "util/text.h"

typedef struct {
    run_request *request; /* the worker's */
    loaded_worker *worker;
    size_t plugin;
    double deadline;
    check_tally tally;
    char untested[1024];
    bool cut_short;
    rl_problem failing;
    case_outcome failed; /* on that case */
    rl_problem sample;   /* for --sanitize */
    case_outcome sampled;
    double sample_flops;
    bool broken; /* by the machine or an interruption, for this reason: */
    failure why;
} plugin_check;

static bool has_failed(const plugin_check *self) {
    return result_is_failure(&self->failed.record);
}

static bool run_case(plugin_check *self, const rl_problem *problem, bool verdict_only,
                     case_outcome *outcome) {
    char key[CASE_KEY_SIZE];
    case_key(problem, key);
    bool redraws = !self->request->settings.verbose && isatty(STDERR_FILENO);
    if (self->request->settings.verbose)
        fprintf(stderr, "%s\n", key);
    else if (redraws)
        fprintf(stderr, "[%zu] %.70s", self->tally.passed + 1, key);
    self->broken = !single_case_run(self->worker, self->plugin, problem, verdict_only, &self->tally, outcome,
                                    &self->why);
    if (redraws)
        fputs("\r\033[K", stderr);
    if (!self->broken && result_is_failure(&outcome->record)) {
        self->failing = *problem;
        self->failed = *outcome;
    }
    return !self->broken;
}

/* The sanitizer gets the passing case with the most work that it can still take quickly. */
static void note_pass(plugin_check *self, const rl_problem *problem, const case_outcome *outcome) {
    const double most_flops = 1e9;
    double flops = operation_of(problem)->flops(problem);
    tally_pass(&self->tally, problem);
    if (self->sample_flops == 0 ||
        (flops <= most_flops ? flops > self->sample_flops || self->sample_flops > most_flops
                             : flops < self->sample_flops)) {
        self->sample_flops = flops;
        self->sample = *problem;
        self->sampled = *outcome;
    }
}

static void sanitize_sample(plugin_check *self) {
    self->broken = !sanitize_row(&self->sampled.record, &self->sample, self->worker, &self->why);
    self->failing = self->sample;
    self->failed = self->sampled;
}

static void cover_clause(plugin_check *self, const accepts_clause *clause) {
    const run_settings *settings = &self->request->settings;
    case_pool pool = case_pool_draw(clause, settings->device != DEVICE_HOST, settings->check.seed);
    coverage *covered = coverage_start(&pool);
    size_t passed_before = self->tally.passed;
    case_outcome outcome;
    for (const rl_problem *next; (next = coverage_next(covered, seconds_now() < self->deadline));) {
        if (!run_case(self, next, false, &outcome) || has_failed(self))
            break;
        coverage_record(covered, outcome.record.status == STATUS_OK);
        if (outcome.record.status == STATUS_OK)
            note_pass(self, next, &outcome);
        else
            tally_decline(&self->tally, outcome.record.reason);
    }
    self->cut_short |= coverage_next(covered, true) != NULL;
    const char *text = clause->own_text + strspn(clause->own_text, " \t\r\n");
    if (self->tally.passed > passed_before)
        coverage_append_untested(covered, self->untested, sizeof self->untested);
    else
        TEXT_APPEND(self->untested, "%sall of '%s'%s", self->untested[0] ? ", " : "", text,
                    pool.count ? "" : " (no case was found within the limits)");
    coverage_free(covered);
    case_pool_free(&pool);
}

static attempt_outcome still_fails(void *context, const rl_problem *problem) {
    plugin_check *self = context;
    case_outcome outcome;
    if (seconds_now() > self->deadline || !run_case(self, problem, true, &outcome))
        return ATTEMPT_OUT_OF_TIME;
    return result_is_failure(&outcome.record) ? ATTEMPT_FAILS : ATTEMPT_PASSES;
}

static void print_failure(const plugin_check *self) {
    static const char *const verbs[] = {
        [STATUS_WRONG] = "is wrong", [STATUS_CRASHED] = "crashes", [STATUS_TIMEOUT] = "hangs"};
    const result_record *record = &self->failed.record;
    char key[CASE_KEY_SIZE], label[CANDIDATE_LABEL_SIZE];
    case_key(&self->failing, key);
    split_label(record->config, record->split_k, record->split_mode, label);
    bool has_label = label[0] && strcmp(label, "default") != 0;
    text_print(stdout, "%s%s%s %s on %s\n  %s\n", self->worker->plugins[self->plugin].name,
               has_label ? " " : "", has_label ? label : "", verbs[record->status], key, record->reason);
    if (record->checked.diagnosis[0])
        text_print(stdout, "  Cause: %s\n", record->checked.diagnosis);
    fflush(stdout);
}

/* The worker takes its settings as it starts. */
static void select_config(plugin_check *self, const char *glob) {
    char *config = self->request->settings.config;
    if (strcmp(config, glob) != 0)
        worker_process_stop(&self->worker->process);
    text_set(config, sizeof self->request->settings.config, "%s", glob);
}

static void reduce_and_print(plugin_check *self, const accepts_clause *clause, double seconds) {
    print_failure(self);
    result_record *record = &self->failed.record;
    case_outcome explained, as_found = self->failed;
    char label[CANDIDATE_LABEL_SIZE], key[CASE_KEY_SIZE];
    split_label(record->config, record->split_k, record->split_mode, label);
    if (self->failed.candidates > 1 && label[0])
        select_config(self, label);
    rl_problem first = self->failing, smallest = first;
    self->deadline = seconds_now() + seconds;
    bool finished = reduce_failing_case(clause, &smallest, still_fails, self);
    bool is_new = !case_equal(&first, &smallest);
    /* A race may not show again on the smallest case, and then the first is the one to debug. */
    if (is_new && !(run_case(self, &smallest, false, &explained) && result_is_failure(&explained.record))) {
        self->failed = as_found;
        self->failing = smallest = first;
        is_new = finished = false;
    }
    if (self->request->sanitize)
        sanitize_row(record, &smallest, self->worker, &self->why);
    if (is_new || record->failed_in_sanitizer)
        print_failure(self);
    reproducer_add(&(reproducers){0}, record, &smallest, self->worker);
    if (record->reproduce[0])
        text_print(stdout, "  Reproduce: %s\n  From a fresh start, that failed %d of %d times.\n",
                   record->reproduce, record->reproduce_failures, record->reproduce_tries);
    else
        text_print(stdout, "  From a fresh start, the failure did not come back in %d tries.\n",
                   record->reproduce_tries);
    case_key(&smallest, key);
    text_print(stdout, "Smallest failing case%s: %s\n", finished ? "" : " found in time", key);
}

static int print_verdict(const plugin_check *self, double seconds) {
    const plugin_record *subject = &self->worker->plugins[self->plugin];
    tally_print(&self->tally, stdout);
    if (self->untested[0])
        text_print(stdout, "  Not tested: %s\n", self->untested);
    if (!self->tally.multiplied) {
        text_print(stdout, "%s ran no case%s, so it has not passed.\n", subject->name,
                   self->tally.passed ? " but an empty sum" : "");
        return EXIT_ENVIRONMENT;
    }
    if (self->cut_short)
        puts("  Time ran out before every pair of sizes and options had been tried; --seconds gives more.");
    text_print(stdout, "%s passed %zu case%s on %s%s in %.1f s.\n", subject->name, self->tally.passed,
               self->tally.passed == 1 ? "" : "s",
               self->request->settings.device == DEVICE_HOST ? "the " : "",
               subject->emulated ? "emulator" : self->worker->card.name, seconds);
    return EXIT_FINE;
}

static int check_plugin(plugin_check *self, const check_request *wanted) {
    const plugin_record *subject = &self->worker->plugins[self->plugin];
    clause_list clauses = {0};
    double start = seconds_now();
    failure_set(&self->why, EXIT_USAGE, "check reads at most %zu characters of .accepts",
                sizeof subject->accepts - 2);
    self->broken = strlen(subject->accepts) == sizeof subject->accepts - 1 ||
                   !clause_list_read(subject->accepts, wanted->limits, &clauses, &self->why);
    if (self->broken)
        failure_prefix(&self->why, "%s", subject->path);
    for (size_t i = 0; i < clauses.count && !self->broken && !has_failed(self); i++) {
        self->deadline = start + wanted->seconds * (double)(i + 1) / (double)clauses.count;
        cover_clause(self, &clauses.items[i]);
        if (has_failed(self))
            reduce_and_print(self, &clauses.items[i], wanted->seconds);
    }
    clause_list_free(&clauses);
    if (self->request->sanitize && !self->broken && !has_failed(self) && self->tally.multiplied) {
        sanitize_sample(self);
        if (has_failed(self))
            print_failure(self);
    }
    if (has_failed(self))
        return EXIT_KERNEL;
    return self->broken ? failure_report(&self->why) : print_verdict(self, seconds_now() - start);
}

int edge_check_run(const run_request *request, const check_request *wanted) {
    run_request own = *request;
    own.only_plugins = own.settings.validate_only = true;
    const char *config = request->settings.config[0] ? request->settings.config : "*";
    TEXT_SET(own.settings.config, "%s", config);
    failure why;
    if (own.sanitize && !sanitizer_is_usable(own.settings.device, &why))
        return failure_report(&why);
    interrupt_watch();
    loaded_worker *worker = plugin_selection_load(&own, &(suite){0}, false, &why);
    int status = worker ? EXIT_FINE : failure_report(&why);
    for (size_t i = 0; worker && i < worker->plugin_count && interrupt_check(&why); i++) {
        plugin_check *self = allocate_zeroed(1, sizeof *self);
        self->request = &own;
        self->worker = worker;
        self->plugin = i;
        select_config(self, config);
        int verdict = check_plugin(self, wanted);
        status = verdict == EXIT_KERNEL || !status ? verdict : status;
        fflush(stdout);
        tally_free(&self->tally);
        free(self);
    }
    if (worker)
        loaded_worker_close(worker);
    interrupt_unwatch();
    interrupt_pass_on();
    return status;
}
