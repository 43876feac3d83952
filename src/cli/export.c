/* ridgeline export */
#include <strings.h>

#include "cli/run_name.h"
#include "export/junit.h"
#include "export/rows.h"

static int run_export(const arguments *given) {
    const char *format_name = option_text(given, "format", "csv");
    bool junit = strcasecmp(format_name, "junit") == 0, winners = strcasecmp(format_name, "winners") == 0;
    row_format format = FORMAT_CSV;
    if (!junit && !winners && (!row_format_named(format_name, &format) || format == FORMAT_TABLE)) {
        notice("--format takes csv, tsv, json, junit or winners, not '%s'", format_name);
        return EXIT_USAGE;
    }
    failure why;
    int64_t run_id = 0;
    store *db = open_named_run(given, given->operand_count ? given->operands[0] : NULL, NULL, &run_id, &why);
    bool written = db && (junit     ? export_junit(db, run_id, stdout, &why)
                          : winners ? export_winners(db, given->operand_count ? run_id : 0, stdout, &why)
                                    : export_results(db, run_id, format, stdout, &why));
    store_close(db);
    return written ? EXIT_FINE : failure_report(&why);
}

const command export_command = {
    .name = "export",
    .operands = "[RUN]",
    .summary = "Print a stored run as CSV, JSON or JUnit XML",
    .description =
        "CSV and JSON hold the run's rows of the view 'results'; JUnit has a test for each kernel and case.\n"
        "The default is the latest run. Winners are for the callable library, and come from all runs by default.\n" RUN_NAME_HELP
        "\n\n"
        "  ridgeline export --format junit > results.xml",
    .most_operands = 1,
    .options = (const option[]){DB_OPTION,
                                {"format", "FORMAT", "csv (the default), tsv, json, junit or winners", false},
                                {0}},
    .run = run_export,
};
