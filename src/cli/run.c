/* `ridgeline run`. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/run_options.h"
#include "device/known_cards.h"
#include "report/report.h"
#include "run/supervisor/inspect.h"
#include "run/supervisor/interrupt.h"
#include "run/supervisor/loaded_worker.h"
#include "util/memory.h"
#include "util/text.h"

enum { COMMAND_SIZE = 16384 };

static const char *suite_for_card(int compute_capability) {
    static const struct {
        int least_capability;
        const char *suite;
    } suites[] = {{120, "sm89"}, {100, "sm80"}, {90, "sm90"}, {89, "sm89"},
                  {86, "sm86"},  {80, "sm80"},  {75, "sm75"}, {70, "volta"}};
    for (size_t i = 0; i < COUNT_OF(suites); i++)
        if (compute_capability >= suites[i].least_capability)
            return suites[i].suite;
    return "sm61";
}

typedef struct {
    char program[PATH_MAX], suite_name[COMMAND_SIZE], command[2 * COMMAND_SIZE];
} run_texts;

static bool read_operands(const char *const *operands, size_t count, suite *cases, run_texts *texts,
                          failure *why) {
    for (size_t i = 0; i < count; i++) {
        TEXT_APPEND(texts->suite_name, "%s%s", i ? " " : "", operands[i]);
        text_append_shell_word(texts->command, sizeof texts->command, operands[i]);
    }
    if (!suite_read(cases, operands, count, why))
        return false;
    suite_print_notes(cases);
    return true;
}

static bool read_cases(const arguments *given, int device_index, suite *cases, run_texts *texts,
                       failure *why) {
    card_record card = {.compute_capability = 80};
    if (given->operand_count == 0) {
        if ((device_index != DEVICE_HOST || known_card_wanted()) &&
            !run_identify_card(device_index, &card, why))
            return false;
        const char *name = suite_for_card(card.compute_capability);
        notice("running the %s suite", name);
        return read_operands(&name, 1, cases, texts, why);
    }
    return read_operands(given->operands, given->operand_count, cases, texts, why);
}

/* Set by ./run-suite --against, whose folder of plug-ins would mean nothing to the readers of a report. */
static const char *commit_built_by_script(const arguments *given) {
    return option_given(given, "against-plugins") ? getenv("RIDGELINE_AGAINST_COMMIT") : NULL;
}

/* Options that only say where output goes are no part of what reproduces a run. --against is added once its
 * commit is known, since a branch moves on. */
static void describe_options(const arguments *given, run_texts *texts) {
    char left_out[128] = " db out no-report resume verbose against ";
    if (commit_built_by_script(given)) {
        TEXT_APPEND(left_out, "against-plugins against-name ");
        TEXT_APPEND(texts->command, " --against %s", commit_built_by_script(given));
    }
    for (const given_option *each = given->options; each && each < given->options + given->option_count;
         each++) {
        char word[64];
        TEXT_SET(word, " %s ", each->name);
        if (strstr(left_out, word))
            continue;
        TEXT_APPEND(texts->command, " --%s", each->name);
        if (each->value[0])
            text_append_shell_word(texts->command, sizeof texts->command, each->value);
    }
}

static int report_run(const arguments *given, const run_request *request, store *db, int64_t run_id) {
    int status = report_summarise(db, run_id, stdout);
    /* Shards would race for one folder, and their report is made after the merge. */
    bool wanted =
        !option_given(given, "no-report") && (request->shard_count == 1 || option_given(given, "out"));
    failure why;
    if (!wanted ||
        report_write(db, run_id, &(report_options){.directory = option_text(given, "out", NULL)}, &why))
        return status;
    failure_prefix(&why, "the results are stored, but the report is not");
    int report_status = failure_report(&why);
    return status ? status : report_status;
}

static int run_and_report(const arguments *given, const run_request *request, const suite *cases) {
    char own_path[64] = STORE_DEFAULT_PATH;
    if (request->shard_count > 1)
        TEXT_SET(own_path, "results/shard-%d-of-%d.db", request->shard, request->shard_count);
    failure why;
    store *db = store_open(option_text(given, "db", own_path), STORE_WRITE, &why);
    if (!db)
        return failure_report(&why);
    int64_t run_id = 0;
    int status = run_execute(request, cases, db, &run_id, &why) ? report_run(given, request, db, run_id)
                                                                : failure_report(&why);
    store_close(db);
    interrupt_pass_on();
    return status;
}

static int run(const arguments *given) {
    run_request request;
    suite cases = {0};
    run_texts *texts = allocate_zeroed(1, sizeof *texts);
    failure why;
    int status = EXIT_FINE;
    text_append_shell_word(texts->program, sizeof texts->program, program_invocation_name);
    TEXT_SET(texts->command, "%s", commit_built_by_script(given) ? "./run-suite" : "ridgeline run");
    if (run_request_read(given, &request, &why) &&
        read_cases(given, request.settings.device, &cases, texts, &why)) {
        describe_options(given, texts);
        request.suite_name = texts->suite_name;
        request.command = texts->command;
        request.program = texts->program;
        if (!request.settings.launch_once)
            status = run_and_report(given, &request, &cases);
        else if (!run_launch_once(&request, &cases, &why))
            status = failure_report(&why);
    } else {
        status = failure_report(&why);
    }
    run_request_free(&request);
    suite_free(&cases);
    free(texts);
    return status;
}

static const option options[] = {
    {"device", "N|host", "the card (default 0); 'host', or 'emulator', emulates GPU kernels", false},
    {"kernel", "GLOB", "which of our kernels run, instead of the suite's choice; 'none' leaves only yours",
     true},
    {"config", "GLOB", "only configurations that match, such as '128x*'", false},
    {"plugin", "FILE", "also run this plug-in: a .so, a .cu or .c to compile, or FILE.py:NAME", true},
    BUILD_OPTION,
    PYTHON_OPTION,
    {"no-baselines", NULL, "leave out the vendor's libraries", false},
    {"mode", "cold|sustained", "single launches on a cold L2 (default), or back to back", false},
    {"validate-only", NULL, "check each kernel's default configuration, and time nothing", false},
    {"sanitize", NULL, "also run the kernels under compute-sanitizer's memcheck and racecheck", false},
    {"verdict-only", NULL, "for a failure, seek no cause, smaller case or reproducer", false},
    {"all-configs", NULL, "check, time and store every configuration", false},
    {"effort", "quick|full|S", "how long to search a library's settings on each case (default quick)", false},
    {"retune", NULL, "ignore the winners and roofs that the database remembers", false},
    {"seed", "N", "chooses the inputs and the order of the rounds (default 1)", false},
    {"timeout", "S", "a launch that takes longer has hung (default 60)", false},
    {"time-cap", "S", "the most time that one case's rounds get (default 2)", false},
    {"precision", "PERCENT", "stop at intervals this close (default 0.5; 0.25 in a comparison)", false},
    {"contention", "RULE", "when a shared card voids a time: evidence (default), strict or ignore", false},
    {"resume", NULL, "finish the interrupted run of this command", false},
    {"shard", "I/N", "run part I of N, by default into results/shard-I-of-N.db", false},
    {"fill", "VALUE", "untimed: report the errors with every input at VALUE", false},
    {"inputs", "DIR", "untimed: report the errors on the .npy inputs in DIR", false},
    {"dump", "DIR", "save inputs, results and the reference as .npy", false},
    {"against", "REV", "compare with the plug-ins at that commit of their repository, in the same rounds",
     false},
    {"against-plugins", "DIR", "compare with the plug-ins of another build, in the same rounds", false},
    {"against-name", "NAME", "what to call that build (default 'old')", false},
    {"threshold", "PERCENT", "the least change in time that counts in a comparison (default 1)", false},
    {"launch-once", NULL, "only launch one candidate, for a profiler to record", false},
    DB_OPTION,
    {"out", "DIR", "where the report goes (default plots/run-N)", false},
    {"no-report", NULL, "store the results and print the table, but write no report", false},
    {"verbose", NULL, "name every case, and show what tuning finds", false},
    {0},
};

const command run_command = {
    .name = "run",
    .operands = "[SUITE|FILE|'CASE']... [KEY=VALUE]...",
    .summary = "Validate and time kernels, store the results, and write a report",
    .description =
        "Every kernel is checked against an fp64 reference, tuned, and timed in rounds that it shares\n"
        "with the vendor's libraries. Without an operand, the suite is the one that fits the card.\n"
        "A KEY=VALUE of its own overrides that key in every case.\n\n"
        "  ridgeline run smoke\n"
        "  ridgeline run 'gemm m=4096 n=4096 k=4096 acc=f32,f16' --kernel sm80\n"
        "  ridgeline run edge layout=nn\n"
        "  ridgeline run bert --plugin mine.cu --against main",
    .most_operands = SIZE_MAX,
    .options = options,
    .run = run,
};
