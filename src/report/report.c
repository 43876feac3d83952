/* Which parts go into a report, a summary and a comparison, and in what order. */
#include "report/report.h"

#include <string.h>
#include <unistd.h>

#include "compare/exit_status.h"
#include "report/formats/html.h"
#include "report/formats/markdown.h"
#include "report/formats/terminal.h"
#include "report/sections/accumulation.h"
#include "report/sections/changes.h"
#include "report/sections/correctness.h"
#include "report/sections/coverage.h"
#include "report/sections/details.h"
#include "report/sections/failures.h"
#include "report/sections/fusion.h"
#include "report/sections/headline.h"
#include "report/sections/history.h"
#include "report/sections/int4.h"
#include "report/sections/packing.h"
#include "report/sections/roofline.h"
#include "report/sections/skips.h"
#include "report/sections/slow_cases.h"
#include "report/sections/speed.h"
#include "report/sections/split_sweeps.h"
#include "report/sections/sweeps.h"
#include "report/sections/uneven_groups.h"
#include "report/sections/verdict.h"
#include "report/sections/warnings.h"
#include "report/sections/workloads.h"
#include "util/files.h"
#include "util/text.h"

extern const char context_sql[];

enum { FAILURES_IN_REPORT = 8, FAILURES_IN_SUMMARY = 5, ROWS_IN_SUMMARY = 30 };

#define DEFAULT_FOLDER "plots"

static report report_open(store *db, int64_t run_id, snapshot_scope scope) {
    return (report){.db = db, .run = snapshot_open(db, run_id, scope)};
}

static void report_free(report *self) {
    document_free(&self->page);
    snapshot_free(&self->run);
}

/* Once the comparison is made, if there is one. */
static void prepare_sections(const report *self) {
    sql_script(self->db, context_sql);
}

static void add_origin(report *self) {
    const snapshot *run = &self->run;
    document_add(&self->page, BLOCK_PARAGRAPH,
                 "Run %lld of %.200s on %s%s%s, %.10s, commit %s. To reproduce it:", run->run_id,
                 snapshot_text(run, "suite"), snapshot_text(run, "device"), run->timed ? ", " : "",
                 run->timed ? snapshot_text(run, "mode") : "", snapshot_text(run, "started_at"),
                 snapshot_text(run, "build"));
    document_add(&self->page, BLOCK_COMMAND, "%s", snapshot_text(run, "command"));
}

/* The same on a terminal and on a page. */
static void add_first_screen(report *self) {
    add_verdict(self);
    add_main_changes(self);
    add_headline(self);
    add_key_cases(self);
    add_coverage(self);
    add_warnings(self);
}

static void compose(report *self) {
    document_add(&self->page, BLOCK_TITLE, "Ridgeline: %.80s on %s", snapshot_text(&self->run, "suite"),
                 self->run.emulated ? "the emulator" : snapshot_text(&self->run, "device"));
    add_first_screen(self);
    add_origin(self);
    add_failures(self, FAILURES_IN_REPORT);
    add_other_changes(self);
    bool sweeps_lead = find_sweeps(self);
    if (sweeps_lead)
        add_sweeps(self);
    add_roofline(self);
    add_speed(self);
    if (!sweeps_lead)
        add_sweeps(self);
    add_slow_cases(self);
    add_correctness(self);
    add_all_skips(self);
    add_accumulation(self);
    add_int4(self);
    add_packing(self);
    add_uneven_groups(self);
    add_split_sweeps(self);
    add_workloads(self);
    add_fusion(self);
    add_history(self);
    add_details(self);
}

static void write_pages(const report *self, report_folder *folder, const char *image_base) {
    figures_draw(self->figures);
    FILE *markdown = folder_file_open(folder, "report", "md");
    document_write_markdown(&self->page, image_base, markdown);
    folder_file_close(folder, markdown);
    FILE *html = folder_file_open(folder, "report", "html");
    document_write_html(&self->page, html);
    folder_file_close(folder, html);
}

/* Every database has a run 1, so the runs of all but the usual one are told apart by their UUIDs. */
static void name_default_folder(store *db, int64_t run_id, char *name, size_t size) {
    text_set(name, size, "run-%lld", (long long)run_id);
    if (is_same_file(store_path(db), STORE_DEFAULT_PATH))
        return;
    sql_table run = sql_select(db, "SELECT uuid FROM runs WHERE run_id = %lld", (long long)run_id);
    const char *uuid = sql_text(&run, 0, "uuid");
    text_append(name, size, "-%.*s", (int)strspn(uuid, "0123456789abcdef"), uuid);
    sql_table_free(&run);
}

/* Made under another name and renamed, since two runs may end at once. */
static void link_as_latest(const char *target) {
    char fresh[64];
    TEXT_SET(fresh, DEFAULT_FOLDER "/latest.%ld", (long)getpid());
    if (symlink(target, fresh) != 0 || rename(fresh, DEFAULT_FOLDER "/latest") != 0) {
        unlink(fresh);
        notice("could not link " DEFAULT_FOLDER "/latest to %s", target);
    }
}

/* `old` is NULL for the run's own other variant, if any. */
static bool write_report(store *db, int64_t run_id, const earlier_run *old, const report_options *options,
                         failure *why) {
    char name[64], standard[80];
    name_default_folder(db, run_id, name, sizeof name);
    TEXT_SET(standard, DEFAULT_FOLDER "/%s", name);
    const char *path = options->directory ? options->directory : standard;
    report_folder folder;
    if (!folder_open(&folder, path, why))
        return false;
    report self = report_open(db, run_id, WITH_OTHER_SHARDS);
    figure_set figures = {.folder = &folder, .page = &self.page};
    self.figures = &figures;
    if (!old)
        self.compared = compare_variants(&self.run);
    bool composed = !old || compare_runs(&self.run, old, &self.compared, why);
    if (composed) {
        prepare_sections(&self);
        compose(&self);
    }
    composed = snapshot_close(&self.run, why) && composed;
    if (composed)
        write_pages(&self, &folder, options->image_base);
    bool written = composed && folder_publish(&folder, why);
    report_free(&self);
    figures_free(&figures);
    folder_close(&folder);
    if (written && !options->directory)
        link_as_latest(name);
    if (written)
        printf("Report: %s/report.md and %s/report.html\n", path, path);
    return written;
}

bool report_write(store *db, int64_t run_id, const report_options *options, failure *why) {
    return write_report(db, run_id, NULL, options, why);
}

static void compose_summary(report *self) {
    add_first_screen(self);
    add_failures(self, FAILURES_IN_SUMMARY);
    if (sql_scalar(self->db, "SELECT count(*) FROM points WHERE series = kernel AND status <> 'skipped'") <=
        ROWS_IN_SUMMARY)
        add_brief_case_table(self);
    else if (sql_scalar(self->db, "SELECT max(scored) FROM means JOIN series USING (series) WHERE headline"))
        add_means(self);
    else
        add_validation_table(self);
    add_main_skips(self);
}

exit_status report_summarise(store *db, int64_t run_id, FILE *out) {
    failure why;
    report self = report_open(db, run_id, THIS_RUN_ONLY);
    self.compared = compare_variants(&self.run);
    exit_status status = run_exit_status(&self.run);
    prepare_sections(&self);
    compose_summary(&self);
    if (snapshot_close(&self.run, &why))
        document_write_text(&self.page, out);
    else
        status = (exit_status)failure_report(&why);
    report_free(&self);
    return status;
}

bool report_compare(store *db, int64_t run_id, const earlier_run *old, const report_options *options,
                    FILE *out, bool *regressed, failure *why) {
    report self = report_open(db, run_id, WITH_OTHER_SHARDS);
    bool compared = compare_runs(&self.run, old, &self.compared, why);
    *regressed = has_regressed(&self.run);
    prepare_sections(&self);
    add_comparison_verdict(&self);
    add_main_changes(&self);
    add_other_changes(&self);
    compared = snapshot_close(&self.run, why) && compared;
    if (compared)
        document_write_text(&self.page, out);
    report_free(&self);
    return compared && (!options->directory || write_report(db, run_id, old, options, why));
}
