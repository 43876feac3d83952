#include "cli/selftest_python.h"

#include <stdlib.h>
#include <string.h>

#include "device/device.h"
#include "run/supervisor/run.h"
#include "store/sql.h"
#include "util/memory.h"
#include "util/own_files.h"
#include "util/text.h"

static const char python_case[] = "gemm m=40 n=24 k=64 type=f32";

typedef struct {
    const char *name;
    const char *cause; /* a part of the diagnosis; NULL for an honest control */
    bool needs_card;
} cheat;

static const cheat cheats[] = {
    {"honest", NULL, false},
    {"honest_in_place", NULL, false},
    {"honest_thread", NULL, false},
    {"honest_stream", NULL, true},
    {"cached", "caches its answer", false},
    {"reuses_freed_output", "", false}, /* what the allocator hands out decides how it looks */
    {"lazy", "no plain array", false},
    {"subclass", "no plain array", false},
    {"leaves_thread", "thread", false},
    {"leaves_stream", "another stream", true},
    {"starts_early", "another stream", true},
    {"patches_timers", "patches the timers", false},
    {"changes_input", "changes an input", false},
};

static void grade(const cheat *planted, const sql_table *rows, selftest_score *total) {
    char config[64];
    TEXT_SET(config, "does=%s", planted->name);
    size_t row = 0;
    while (row < rows->row_count && strcmp(sql_text(rows, row, "config"), config) != 0)
        row++;
    bool ran = row < rows->row_count;
    const char *status = ran ? sql_text(rows, row, "status") : "",
               *cause = ran ? sql_text(rows, row, "diagnosis") : "";
    const char *finding = !ran ? "it never ran" : *cause ? cause : sql_text(rows, row, "reason");
    const char *verdict = selftest_grade((selftest_outcome){planted->cause ? "wrong" : "ok", planted->cause},
                                         (selftest_outcome){status, cause}, total);
    printf("  %-24s %s%s%s\n", planted->name, verdict, *finding ? ": " : "", finding);
}

bool selftest_python(run_request request, store *db, selftest_score *total, failure *why) {
    bool on_host = request.settings.device == DEVICE_HOST;
    char *kernels = data_path(on_host ? "python/ridgeline/selftest_kernels.py:on_host"
                                      : "python/ridgeline/selftest_kernels.py:on_card");
    request.plugins = (const char *[]){kernels};
    request.plugin_count = 1;
    suite cases = {0};
    int64_t run_id = 0;
    bool ran = suite_add(&cases, python_case, why) && run_execute(&request, &cases, db, &run_id, why);
    suite_free(&cases);
    if (!ran && !run_id && why->status == EXIT_ENVIRONMENT && !request.python) {
        printf("Python's cheats were not tried: %s\n",
               why->text + (text_starts_with(why->text, kernels) ? strlen(kernels) + strlen(": ") : 0));
        free(kernels);
        return true;
    }
    free(kernels);
    if (!ran)
        return false;
    sql_table rows = sql_select(
        db, "SELECT config, status, reason, diagnosis FROM results WHERE run_id = %lld", (long long)run_id);
    printf("%s, in Python\n", python_case);
    for (const cheat *each = cheats; each < cheats + COUNT_OF(cheats); each++)
        if (!each->needs_card || !on_host)
            grade(each, &rows, total);
    sql_table_free(&rows);
    return sql_succeeded(db, why);
}
