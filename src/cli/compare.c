/* ridgeline compare */
#include <stdlib.h>
#include <string.h>

#include "cli/run_name.h"
#include "report/report.h"
#include "store/sql.h"

static bool compare_with_old(const arguments *given, store *db, int64_t run_id, earlier_run *old,
                             bool *regressed, failure *why) {
    const report_options options = {option_text(given, "out", NULL), option_text(given, "image-base", NULL)};
    sql_table run =
        sql_select(db, "SELECT suite, repository FROM runs WHERE run_id = %lld", (long long)run_id);
    const run_peer peer = {sql_text(&run, 0, "suite"), sql_text(&run, 0, "repository")};
    old->db = open_named_run(given, given->operands[0], &peer, &old->run_id, why);
    sql_table_free(&run);
    bool compared = old->db && report_compare(db, run_id, old, &options, stdout, regressed, why);
    store_close(old->db);
    return compared;
}

static int run_compare(const arguments *given) {
    failure why;
    earlier_run old = {.rules.threshold_percent = 1, .force = option_given(given, "force")};
    if (!option_number(given, "threshold", 0, 1000, &old.rules.threshold_percent, &why))
        return failure_report(&why);
    size_t kernel_count = 0;
    const char **kernels = option_values(given, "kernel", &kernel_count);
    old.rules.kernels = kernels;
    int64_t run_id = 0;
    bool regressed = false;
    store *db = open_named_run(given, given->operands[1], NULL, &run_id, &why);
    if (db && strcmp(given->operands[1], "latest") == 0)
        run_id = latest_run_here(db, run_id);
    bool compared = db && compare_with_old(given, db, run_id, &old, &regressed, &why);
    store_close(db);
    free(kernels);
    if (!compared)
        return failure_report(&why);
    return regressed ? EXIT_KERNEL : EXIT_FINE;
}

const command compare_command = {
    .name = "compare",
    .operands = "OLD NEW",
    .summary = "Say what changed between two stored runs",
    .description =
        "Each case and each tag is faster, slower, the same or undecided; drift is cancelled through the\n"
        "baselines that both runs timed. Slower, newly wrong and newly skipped cases, grown error and more\n"
        "bank conflicts are regressions, and exit with 1. Cases and kernels that NEW left out are not.\n" RUN_NAME_HELP
        "\n\n"
        "  ridgeline compare 11 12\n"
        "  ridgeline compare main latest --out plots/change",
    .least_operands = 2,
    .most_operands = 2,
    .options =
        (const option[]){DB_OPTION,
                         {"kernel", "GLOB", "compare only these kernels", true},
                         {"threshold", "PERCENT", "the least change in time that counts (default 1)", false},
                         {"force", NULL, "compare across card models, power limits or modes", false},
                         {"out", "DIR", "also write a report with plots there", false},
                         IMAGE_BASE_OPTION,
                         {0}},
    .run = run_compare,
};
