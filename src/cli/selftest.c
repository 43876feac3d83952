/* `ridgeline selftest`: runs broken and honest kernels as any plug-in is run, then reads the verdicts. */
#include <stdlib.h>
#include <string.h>

#include "cli/run_options.h"
#include "cli/selftest_faults.h"
#include "cli/selftest_python.h"
#include "store/sql.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/own_files.h"
#include "util/text.h"

/* The plug-in plants the faults that each of these can show. */
static const char *const untimed_cases[] = {
    "gemm m=70 n=40 k=72",
    "gemm m=9 n=2 k=65536",
    "gemm m=33 n=24 k=200 alpha=0.5 beta=-2 split_k=auto,4",
    "gemm m=6 n=4 k=65536 alpha=0.5 beta=-2 split_k=auto,4",
    "gemm m=20 n=12 k=36 batch=5",
    "gemm m=3 n=3 k=65536 batch=3",
    "gemm m=40 n=24 k=64 type=f32",
    "gemm m=6 n=4 k=65536 type=f32",
    "gemm m=33 n=40 k=48 ldd=47",
    "gemm m=40 n=24 k=56 layout=nn lda=64 ldd=32",
    "gemm m=40 n=24 k=56 layout=nn lda=64 alpha=1e-5",
    "gemm m=40 n=48 k=72 alpha=0.3 beta=1.7 bias=vector act=gelu",
    "conv n=2 c=8 h=6 w=5 k=12 r=3 s=3 pad=1 groups=2",
    "conv pass=dgrad n=1 c=4 h=9 w=9 k=8 r=3 s=3 stride=2 pad=1",
    "gemm m=2000 n=1000 k=1",
    "conv n=2 c=8 h=9 w=7 k=8 r=3 s=3 pad=1",
    "conv pass=dgrad n=2 c=8 h=7 w=9 k=16 r=1 s=1 stride=2",
    "conv pass=wgrad n=2 c=4 h=12 w=12 k=8 r=3 s=3 pad=1 split_k=4",
    "conv pass=wgrad n=4 c=3 h=128 w=128 k=4 r=1 s=1 split_k=4",
    "b2b m=40 k0=64 n0=72 n1=24 beta0=1 act0=relu",
    "conv n=1 c=4 d=4 h=4 w=3 k=4 t=3 r=2 s=2 pad_d=2 pad_d_end=0",
    "gemm m=6 n=130 k=260 type=e4m3 scale=block",
    "gemm m=8 n=10 k=320 type=e4m3 scale=row",
    "gemm m=16 n=16 k=40 type=e4m3 out=e4m3",
    "gemm m=6 n=6 k=2056 lda=2064 ldb=2064 type=i8 out=i32",
    "gemm m=4 n=8 k=544 b_type=i4 group_size=32 zero_points=yes",
    "gemm m=16 n=16 k=40 gate=silu",
    "grouped sizes=9+0+20+1+0+11+7 n=16 k=24",
    "grouped sizes=9+0+20+1+0+11+7 ragged=k m=8 n=8 layout=tn",
    /* Only the controls run on these. */
    "gemm m=4 n=4 k=4096 type=e5m2 b_type=e4m3 scale=tensor acc=fast",
    "gemm m=24 n=20 k=4096 acc=f16",
    "gemm m=24 n=20 k=300 type=bf16 alpha=0.3 beta=1.7 bias=vector act=gelu batch=3 batching=pointers",
    "gemm m=16 n=24 k=0 beta=2",
    "gemm m=16 n=24 k=8 alpha=3e38 beta=3e38 out=f32",
    NULL,
};
static const char *const timed_cases[] = {"gemm m=24 n=16 k=32 layout=tt", NULL};

typedef struct {
    selftest_score counts;
    bool seen[FAULTS];
} score;

static fault fault_named(const char *name) {
    int i = 0;
    while (i < FAULTS && strcmp(fault_rows[i].name, name) != 0)
        i++;
    return (fault)i;
}

static const char *grade(const fault_row *planted, const char *status, const char *diagnosis, score *total) {
    return selftest_grade((selftest_outcome){planted->status, planted->diagnosis},
                          (selftest_outcome){status, diagnosis}, &total->counts);
}

static bool grade_run(store *db, int64_t run_id, score *total, failure *why) {
    sql_table rows =
        sql_select(db,
                   "SELECT case_key, config, status, reason, diagnosis FROM results WHERE run_id = %lld "
                   "GROUP BY entry, position ORDER BY entry, position",
                   (long long)run_id);
    bool ran = true;
    for (size_t i = 0; i < rows.row_count && ran; i++) {
        const char *key = sql_text(&rows, i, "case_key"), *status = sql_text(&rows, i, "status");
        const char *diagnosis = sql_text(&rows, i, "diagnosis"), *reason = sql_text(&rows, i, "reason");
        fault planted = fault_named(sql_text(&rows, i, "config"));
        if (planted == FAULTS || strcmp(status, "skipped") == 0) {
            ran = refuse(why, EXIT_ENVIRONMENT, "the selftest could not run '%s': %s", key, reason);
            continue;
        }
        if (i == 0 || strcmp(key, sql_text(&rows, i - 1, "case_key")) != 0)
            printf("%s\n", key);
        total->seen[planted] = true;
        const char *finding =
            *diagnosis && strcmp(fault_rows[planted].status, "ok") != 0 ? diagnosis : reason;
        printf("  %-24s %s%s%s\n", fault_rows[planted].name,
               grade(&fault_rows[planted], status, diagnosis, total), *finding ? ": " : "", finding);
    }
    sql_table_free(&rows);
    return ran && sql_succeeded(db, why);
}

static bool run_cases(const run_request *request, const char *const *texts, store *db, score *total,
                      failure *why) {
    suite cases = {0};
    bool fine = true;
    for (; *texts && fine; texts++)
        fine = suite_add(&cases, *texts, why);
    int64_t run_id;
    fine = fine && run_execute(request, &cases, db, &run_id, why) && grade_run(db, run_id, total, why);
    suite_free(&cases);
    return fine;
}

static bool run_all(run_request request, const char *db_path, score *total, failure *why) {
    store *db = store_open(db_path, STORE_WRITE, why);
    if (!db)
        return false;
    char *plugin_path =
        library_path(request.settings.device == DEVICE_HOST ? "selftest/host.so" : "selftest/cuda.so");
    request.plugins = (const char *[]){plugin_path};
    request.plugin_count = 1;
    request.only_plugins = request.no_reproducers = request.quiet = request.settings.all_configs = true;
    request.suite_name = "selftest";
    request.command = "ridgeline selftest";

    run_request timed = request;
    timed.settings.timeout_s = HANG_SECONDS / 3.0;
    timed.settings.time_cap_s = 0.5;
    request.settings.validate_only = true;
    request.settings.time_cap_s = 0;
    bool fine =
        run_cases(&request, untimed_cases, db, total, why) && run_cases(&timed, timed_cases, db, total, why);
    fine = fine && selftest_python(request, db, &total->counts, why);
    free(plugin_path);
    store_close(db);
    return fine;
}

static bool run_in_temporary_folder(const run_request *request, score *total, failure *why) {
    char folder[PATH_MAX], path[PATH_MAX];
    if (!make_temporary_folder(folder, why))
        return false;
    TEXT_SET(path, "%s/results.db", folder);
    bool fine = run_all(*request, path, total, why);
    remove_tree(folder);
    return fine;
}

static int selftest(const arguments *given) {
    run_request request;
    score total = {0};
    failure why;
    const char *db_path = option_text(given, "db", NULL);
    bool fine =
        run_request_read(given, &request, &why) &&
        (db_path ? run_all(request, db_path, &total, &why) : run_in_temporary_folder(&request, &total, &why));
    run_request_free(&request);
    if (!fine)
        return failure_report(&why);
    for (int i = 0; i < FAULTS; i++)
        if (!total.seen[i])
            printf("  %-24s %s: it never ran\n", fault_rows[i].name, grade(&fault_rows[i], "", "", &total));
    printf("%d caught, %d missed, %d false alarms\n", total.counts.caught, total.counts.missed,
           total.counts.false_alarms);
    return total.counts.missed || total.counts.false_alarms ? EXIT_KERNEL : EXIT_FINE;
}

static const option options[] = {
    {"device", "N|host", "the device to test the checker on (default 0)", false},
    {"seed", "N", "chooses the inputs", false},
    PYTHON_OPTION,
    {"db", "FILE", "keep the results in this database (default: they are not kept)", false},
    {0},
};

const command selftest_command = {
    .name = "selftest",
    .operands = "",
    .summary = "Prove that validation catches broken kernels",
    .description =
        "Runs deliberately broken kernels and honest ones, as any plug-in is run. A fault counts as caught\n"
        "only if its cause is named too. The exit status is 1 if one is missed or an honest kernel fails.",
    .options = options,
    .run = selftest,
};
