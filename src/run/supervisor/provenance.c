#include "run/supervisor/provenance.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "case/case.h"
#include "util/build_info.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/own_files.h"
#include "util/text.h"

/* A file that is not there, such as the CUDA module of a host build, counts as empty. */
static uint64_t hash_with_file(uint64_t hash, char *path) {
    uint64_t of_file = 0;
    failure ignored;
    hash_file(path, &of_file, &ignored);
    free(path);
    return hash_bytes(hash, &of_file, sizeof of_file);
}

static uint64_t hash_build(const loaded_worker *worker) {
    uint64_t hash = hash_with_file(HASH_START, executable_path());
    if (worker->request->settings.device != DEVICE_HOST) {
        hash = hash_with_file(hash, library_path("modules/cuda.so"));
        hash = hash_with_file(hash, library_path("modules/check.so"));
    }
    for (size_t i = 0; i < worker->plugin_count; i++)
        hash = hash_text(hash_text(hash, worker->plugins[i].hash), worker->plugins[i].versions);
    return hash;
}

static uint64_t hash_plan(const run_request *request, const suite *cases) {
    const run_settings *settings = &request->settings;
    char text[2 * PATH_MAX];
    TEXT_SET(text, "%d %d %d %d %d %" PRIu64 " %g %g %d %g|%s|%s", (int)settings->contention,
             settings->sustained, settings->validate_only, settings->all_configs, request->no_baselines,
             settings->check.seed, settings->precision, settings->time_cap_s, settings->check.has_fill,
             settings->check.fill, settings->config, settings->check.inputs);
    uint64_t hash = hash_text(hash_text(HASH_START, text), settings->effort.name);
    for (size_t i = 0; i < request->kernel_count; i++)
        hash = hash_text(hash, request->kernels[i]);
    for (size_t i = 0; i < cases->entry_count; i++) {
        const suite_entry *entry = &cases->entries[i];
        case_key(&entry->problem, text);
        TEXT_APPEND(text, "|%s|%s|%" PRId64 "|%s|%d", entry->name, entry->tag, entry->count, entry->kernels,
                    entry->fit.compute_capability);
        hash = hash_text(hash, text);
    }
    return hash;
}

/* Variables that change what the driver or the vendor's libraries do. */
static bool changes_results(const char *variable) {
    static const char *const prefixes[] = {
        "NVIDIA_TF32_OVERRIDE=",
        "CUDA_VISIBLE_DEVICES=",
        "CUDA_DEVICE_",
        "CUDA_LAUNCH_BLOCKING=",
        "CUDA_MODULE_",
        "CUDA_MPS_",
        "CUDA_FORCE_",
        "CUDA_AUTO_BOOST=",
        "CUBLAS_",
        "CUBLASLT_",
        "CUDNN_",
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(variable, prefixes[i]))
            return true;
    return false;
}

void provenance_collect(provenance *self, const loaded_worker *worker, const suite *cases) {
    const run_request *request = worker->request;
    TEXT_SET(self->compiler, "%s: %s", build_info.c_compiler, build_info.c_flags);
    if (build_info.cuda_compiler[0])
        TEXT_APPEND(self->compiler, "\n%s for %s: %s", build_info.cuda_compiler, build_info.cuda_archs,
                    build_info.cuda_flags);
    for (const plugin_source *each = worker->sources.current;
         each < worker->sources.current + worker->sources.count; each++)
        if (each->compiler[0])
            TEXT_APPEND(self->compiler, "\n%s: %s", each->typed, each->compiler);
    self->environment[0] = '\0';
    for (char **variable = environ; *variable; variable++)
        if (changes_results(*variable))
            TEXT_APPEND(self->environment, "%s\n", *variable);
    TEXT_SET(self->build_hash, "%016" PRIx64, hash_build(worker));
    TEXT_SET(self->plan_hash, "%016" PRIx64, hash_plan(request, cases));
    TEXT_SET(self->command, "%s", request->command);
    if (request->against)
        TEXT_APPEND(self->command, " --against %.12s", worker->sources.other_commit);
    const repository *home = &worker->sources.home;
    self->record = (run_record){
        .suite = request->suite_name,
        .command = self->command,
        .mode = run_mode_name(&request->settings),
        .effort = request->settings.validate_only ? NULL : request->settings.effort.name,
        .repository = home->root[0] ? home->root : NULL,
        .git_commit = home->root[0] ? home->commit : build_info.git_commit,
        .git_dirty = home->root[0] ? worker->sources.dirty : build_info.git_dirty,
        .compiler = self->compiler,
        .environment = self->environment,
        .build_hash = self->build_hash,
        .plan_hash = self->plan_hash,
        .seed = request->settings.check.seed,
        .shard = request->shard,
        .shard_count = request->shard_count,
        .threshold_percent = request->threshold,
        .launch_floor_us = NAN,
        .card = worker->card,
        .plugins = worker->plugins,
        .plugin_count = worker->plugin_count,
        .missing = worker->missing,
        .missing_count = worker->missing_count,
    };
}
