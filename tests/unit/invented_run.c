#include "invented_run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "case/case.h"
#include "measure/roof.h"
#include "measure/statistics.h"
#include "ops/operation.h"
#include "store/cases.h"
#include "store/runs.h"
#include "util/memory.h"
#include "util/random.h"
#include "util/text.h"

static const roof_record roofs[] = {
    {"dram", "", "", 4000}, {"wgmma", "f16", "f32", 800}, {"mma.m16n8k16", "f16", "f32", 600}};

static void require(bool done, const failure *why) {
    if (!done)
        exit(failure_report(why));
}

static const char *text_or(const char *text, const char *fallback) {
    return text ? text : fallback;
}

store *invented_open(const char *path) {
    failure why;
    store *db = store_open(path, STORE_WRITE, &why);
    require(db, &why);
    return db;
}

static rl_role role_of(const char *word) {
    if (strncmp(word, "cu", 2) == 0)
        return RL_ROLE_BASELINE;
    if ((strncmp(word, "sm", 2) == 0 || strncmp(word, "simt", 4) == 0) && !strstr(word, "mine"))
        return RL_ROLE_FAMILY;
    bool is_yardstick = strstr("direct padded unfused dequantise", word);
    return is_yardstick ? RL_ROLE_YARDSTICK : RL_ROLE_USER;
}

static size_t list_plugins(invented_run *run) {
    char names[512], *rest = names;
    TEXT_SET(names, "%s", run->kernels);
    size_t count = 0;
    for (char *word; count < MOST_INVENTED_PLUGINS && (word = strsep(&rest, " ")); count++) {
        plugin_record *plugin = &run->plugins[count];
        *plugin = (plugin_record){.role = role_of(word), .emulated = run->emulated, .hash = "0123"};
        plugin->named = strcmp(word, text_or(run->named, "")) == 0;
        TEXT_SET(plugin->path, "%s", word);
        TEXT_SET(plugin->name, "%s", strsep(&word, "@"));
        TEXT_SET(plugin->variant, "%s", text_or(word, "current"));
        TEXT_SET(plugin->versions, "%s",
                 plugin->role == RL_ROLE_BASELINE ? text_or(run->versions, "library 1") : "");
    }
    return count;
}

void invented_begin(invented_run *run, store *db) {
    run->db = db;
    run->last_entry = 0;
    run->rounds = run->rounds ? run->rounds : 40;
    run->record = (run_record){
        .suite = "invented",
        .command = "ridgeline run invented",
        .repository = run->repository,
        .mode = "cold",
        .effort = run->effort,
        .git_commit = text_or(run->commit, "abcdef0123456789"),
        .build_hash = "build",
        .plan_hash = "plan",
        .shard = run->shard ? run->shard : 1,
        .shard_count = run->shard_count ? run->shard_count : 1,
        .planned_entries = run->planned_entries,
        .launch_floor_us = 3,
        .threshold_percent = 1,
        .card = {.compute_capability = run->compute_capability, .sm_count = 100, .power_limit_w = 700},
        .roofs = run->roofs ? run->roofs : roofs,
        .roof_count = run->roofs      ? run->roof_count
                      : run->emulated ? 0
                                      : COUNT_OF(roofs),
        .plugins = run->plugins,
        .plugin_count = list_plugins(run),
    };
    TEXT_SET(run->record.card.name, "%s", text_or(run->device, "Invented card"));
    TEXT_SET(run->record.card.uuid, "GPU-%d", run->record.shard);
    failure why;
    require(store_begin_run(db, &run->record, &run->id, &why), &why);
}

static void invent_times(invented_run *run, const rl_problem *problem, double time_us,
                         result_record *record) {
    record->sample_count = (size_t)run->rounds;
    record->samples = allocate_zeroed(record->sample_count, sizeof *record->samples);
    for (int round = 0; round < run->rounds; round++) {
        double off = run->noise * ((double)random_below(&run->seed, 2001) / 1000 - 1);
        record->samples[round] = (sample){.round = round, .time_us = (float)(time_us * (1 + off))};
    }
    estimate time = estimate_time(record->samples, record->sample_count, 0.95);
    record->time_us = time.median;
    record->time_lo_us = time.low;
    record->time_hi_us = time.high;

    const roof_record *roof = &roofs[strcmp(run->plugins[record->plugin].name, "sm80") == 0 ? 2 : 1];
    if (run->roofs)
        roof = roof_for(run->roofs, run->roof_count, problem, RL_INSTRUCTION_UNDECLARED);
    TEXT_SET(record->roof, "%s", roof->name);
    record->roof_tflops = roof->rate;
    record->roof_fraction = roof_fraction(run->record.roofs, run->record.roof_count, roof, problem, time_us);
}

static verdict invent_verdict(const invented_result *wanted) {
    double error = wanted->status != STATUS_OK ? NAN : wanted->error > 0 ? wanted->error : 2e-4;
    verdict checked = {.max_abs_err = 100 * error,
                       .mean_abs_err = 10 * error,
                       .rel_l2_err = error,
                       .err_score = 30 * error,
                       .baseline_max_diff = 150 * error,
                       .baseline_mean_diff = error,
                       .acc_bits = wanted->acc_bits,
                       .checked_launches = 17,
                       .deterministic = 1};
    if (wanted->status == STATUS_WRONG) {
        TEXT_SET(checked.diagnosis, "the last rows were never written");
        checked.map_rows = checked.map_columns = 4;
        memset(checked.map + 12, 255, 4);
    }
    return checked;
}

static void invent_record(invented_run *run, const rl_problem *problem, const invented_result *wanted,
                          result_record *record) {
    *record = (result_record){
        .picks = wanted->unpicked || wanted->picks ? wanted->picks : PICK_DEFAULT | PICK_TUNED,
        .split_k = wanted->split_k,
        .split_mode = wanted->split_mode,
        .tile_m = 128,
        .tile_n = 128,
        .tile_k = 32,
        .workspace_bytes = wanted->workspace_bytes,
        .packed_bytes = wanted->packed_bytes,
        .pack_us = wanted->pack_us,
        .host_offsets = wanted->host_offsets,
        .bank_conflicts = run->emulated ? wanted->bank_conflicts : -1,
        .launch = wanted->launch,
        .status = wanted->status,
        .reproduce_tries = wanted->reproduce_tries,
        .reproduce_failures = wanted->reproduce_failures,
        .checked = invent_verdict(wanted),
    };
    while (record->plugin < run->record.plugin_count &&
           strcmp(run->plugins[record->plugin].path, wanted->kernel) != 0)
        record->plugin++;
    TEXT_SET(record->config, "%s",
             wanted->status == STATUS_SKIPPED ? "" : text_or(wanted->config, "128x128x32"));
    TEXT_SET(record->reason, "%s", text_or(wanted->reason, ""));
    TEXT_SET(record->reproduce, "ridgeline run again --kernel %s", wanted->kernel);
    if (wanted->time_us > 0)
        invent_times(run, problem, wanted->time_us, record);
}

static void set_speedups(const invented_run *run, result_record *records, size_t count) {
    const result_record *fastest = NULL;
    for (size_t i = 0; i < count; i++)
        if (run->plugins[records[i].plugin].role == RL_ROLE_BASELINE && records[i].sample_count > 0 &&
            (!fastest || records[i].time_us < fastest->time_us))
            fastest = &records[i];
    for (size_t i = 0; fastest && i < count; i++) {
        estimate ratio = estimate_ratio(fastest->samples, fastest->sample_count, records[i].samples,
                                        records[i].sample_count, 0.95);
        TEXT_SET(records[i].baseline, "%s", run->plugins[fastest->plugin].name);
        records[i].speedup = ratio.median;
        records[i].speedup_lo = ratio.low;
        records[i].speedup_hi = ratio.high;
    }
}

bool invented_try_add(invented_run *run, invented_case wanted, const invented_result *results, failure *why) {
    run->last_entry = wanted.entry ? wanted.entry : run->last_entry + 1;
    char text[64];
    TEXT_SET(text, "gemm m=%lld n=1024 k=1024", 1024 * (long long)run->last_entry);
    rl_problem problem;
    require(case_parse(text_or(wanted.text, text), &problem, why), why);

    result_record *records = NULL;
    size_t count = 0;
    for (; results->kernel; results++)
        invent_record(run, &problem, results, ARRAY_PUSH(records, count));
    set_speedups(run, records, count);
    const case_record finished = {run->last_entry,
                                  &problem,
                                  wanted.name,
                                  wanted.tag,
                                  wanted.count ? wanted.count : 1,
                                  {.round_set = run->last_entry,
                                   .contended = wanted.contended,
                                   .interrupted = wanted.interrupted,
                                   .other_processes = wanted.other_processes},
                                  records,
                                  count};
    bool added = store_add_cases(run->db, run->id, &finished, 1, why);
    for (size_t i = 0; i < count; i++)
        free(records[i].samples);
    free(records);
    return added;
}

void invented_add(invented_run *run, invented_case wanted, const invented_result *results) {
    failure why;
    require(invented_try_add(run, wanted, results, &why), &why);
}
