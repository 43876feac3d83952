#include "run/supervisor/reproducer.h"

#include <stdlib.h>

#include "run/supervisor/interrupt.h"
#include "run/supervisor/rerun.h"
#include "store/sql.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/text.h"

enum { TRIES_IF_ALL_FAIL = 3, MOST_TRIES = 8 };

/* Each kernel's first failure is always tried. The others share this much of a run. */
static const double most_seconds = 10;

/* The exit status would not do: a wrong baseline leaves it at 0. */
static bool holds_failure(const char *db_path) {
    failure ignored;
    store *db = store_open(db_path, STORE_READ, &ignored);
    bool fails =
        db && sql_scalar(db, "SELECT count(*) FROM measurements WHERE status NOT IN ('ok', 'skipped')") > 0;
    if (db)
        store_close(db);
    return fails;
}

static bool fails_afresh(const word_list *arguments) {
    char folder[PATH_MAX], db_path[PATH_MAX];
    failure ignored;
    if (!make_temporary_folder(folder, &ignored))
        return false;
    TEXT_SET(db_path, "%s/results.db", folder);
    free(rerun(folder, NULL, arguments,
               (const char *const[]){"--verdict-only", "--no-report", "--db", db_path, NULL})
             .text);
    bool fails = holds_failure(db_path);
    remove_tree(folder);
    return fails;
}

static bool try_command(result_record *row, const rl_problem *problem, const loaded_worker *worker,
                        bool shrunk, int enough, int most) {
    word_list arguments = rerun_arguments(row, problem, worker, shrunk);
    failure interrupted;
    if (worker->request->settings.validate_only || (row->status == STATUS_WRONG && !row->failed_in_timing))
        WORDS_ADD(&arguments, "--validate-only");
    if (row->failed_in_sanitizer)
        WORDS_ADD(&arguments, "--sanitize");
    row->reproduce_tries = row->reproduce_failures = 0;
    while (row->reproduce_tries < most &&
           (row->reproduce_tries < enough || row->reproduce_failures < row->reproduce_tries) &&
           interrupt_check(&interrupted)) {
        row->reproduce_failures += fails_afresh(&arguments);
        row->reproduce_tries++;
    }
    if (row->reproduce_failures)
        TEXT_SET(row->reproduce, "%s", worker->request->program);
    for (size_t i = 0; row->reproduce_failures && i < arguments.count; i++)
        text_append_shell_word(row->reproduce, sizeof row->reproduce, arguments.words[i]);
    word_list_free(&arguments);
    return row->reproduce_failures > 0;
}

/* The shrunk case comes first, since that is what a reader will debug. */
void reproducer_add(reproducers *self, result_record *row, const rl_problem *problem,
                    const loaded_worker *worker) {
    bool is_first = !self->has_tried[row->plugin];
    bool once = row->status == STATUS_TIMEOUT || row->failed_in_sanitizer ||
                worker->plugins[row->plugin].role == RL_ROLE_BASELINE;
    int enough = is_first && !once ? TRIES_IF_ALL_FAIL : 1, most = once ? 1 : MOST_TRIES;
    if (!is_first && self->seconds_spent > most_seconds)
        return;
    double start = seconds_now();
    self->has_tried[row->plugin] = true;
    if (!row->checked.shrunk_case[0] || !try_command(row, problem, worker, true, enough, most)) {
        row->checked.shrunk_case[0] = row->checked.shrunk_config[0] = '\0';
        try_command(row, problem, worker, false, enough, most);
    }
    self->seconds_spent += seconds_now() - start;
}

void reproducers_add(reproducers *self, group_run *ran, const loaded_worker *worker) {
    for (size_t i = 0; i < ran->result_count; i++) {
        entry_result *each = &ran->results[i];
        if (result_is_failure(&each->record))
            reproducer_add(self, &each->record, &ran->orders[each->entry].problem, worker);
    }
}
