/* A Python function as a plug-in: each call of the harness becomes a request to the interpreter. */
#include "python/bridge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "device/card.h"
#include "device/workload.h"
#include "python/details.h"
#include "run/worker/worker.h"
#include "util/own_files.h"
#include "util/text.h"

enum { DATA_PLUGIN, DATA_CHOICE }; /* in rl_candidate.data */

typedef struct {
    int index;
    char name[64], accepts[2048], versions[256];
    uint64_t hash;
    bool interpreted, is_baseline;
} declaration;

static python_server *server;
static const device *device_in_use;
static declaration declarations[MOST_PLUGINS];

/* Of the request that Python is serving. */
static struct {
    declaration *plugin;
    rl_call *call;
    workload stand_ins;
    char *stand_ins_text;
    char text[1024], cause[128];
} current;

/* ---- What Python calls ---- */

void ridgeline_python_explain(const char *text, const char *cause) {
    TEXT_SET(current.text, "%s", text);
    TEXT_SET(current.cause, "%s", cause);
}

/* Plain GEMM in every type and layout. `acc` and `mul` only ever allow a kernel more. */
static void accept_plain_gemm(declaration *self) {
    TEXT_SET(self->accepts, "gemm layout");
    for (const key_row *row = operations[RL_OP_GEMM]->keys; row->name; row++) {
        if (strcmp(row->name, "type") != 0 && strcmp(row->name, "acc") != 0 && strcmp(row->name, "mul") != 0)
            continue;
        TEXT_APPEND(self->accepts, " %s", row->name);
        for (const key_word *each = row->words; each->word; each++)
            TEXT_APPEND(self->accepts, "%c%s", each == row->words ? '=' : ',', each->word);
    }
}

void ridgeline_python_declare(const char *name, const char *accepts, const char *versions, uint64_t hash,
                              bool interpreted, bool is_baseline) {
    declaration *self = current.plugin;
    *self = (declaration){
        .index = self->index, .hash = hash, .interpreted = interpreted, .is_baseline = is_baseline};
    TEXT_SET(self->name, "%s", name);
    TEXT_SET(self->accepts, "%s", accepts);
    TEXT_SET(self->versions, "%s", versions);
    if (!accepts[0])
        accept_plain_gemm(self);
}

void ridgeline_python_offer(const char *name, const char *notes, unsigned flags, int choice, int tile_m,
                            int tile_n, int tile_k, size_t packed_bytes) {
    rl_problem problem = *current.call->problem;
    rl_split split = operation_of(&problem)->split ? *operation_of(&problem)->split(&problem) : (rl_split){0};
    rl_candidate candidate = {
        .split_k = (int)split.count,
        .split_mode = split.mode,
        .flags = flags,
        .tile_m = tile_m,
        .tile_n = tile_n,
        .tile_k = tile_k,
        .packed_bytes = packed_bytes,
        .data = {[DATA_PLUGIN] = (uint64_t)current.plugin->index, [DATA_CHOICE] = (uint64_t)choice},
    };
    TEXT_SET(candidate.name, "%s", name);
    TEXT_SET(candidate.notes, "%s", notes);
    rl_offer(current.call, &candidate);
}

const char *ridgeline_python_stand_ins(void) {
    failure why;
    if (!current.stand_ins_text &&
        workload_create(device_in_use, current.call->problem, 0, &current.stand_ins, &why))
        current.stand_ins_text = details_of_tensors(current.stand_ins.described, current.stand_ins.count);
    return current.stand_ins_text;
}

void ridgeline_python_set_compiling(bool compiling) {
    watch_set_compiling(compiling);
}

void ridgeline_python_close_gate(double most_seconds) {
    if (device_in_use->card)
        device_in_use->card->close_gate(most_seconds);
}

void ridgeline_python_open_gate(void) {
    if (device_in_use->card)
        device_in_use->card->open_gate();
}

void ridgeline_python_wait(void) {
    failure fault;
    if (device_in_use->card && !device_in_use->card->wait_for_all(&fault))
        watch_abandon(fault.text);
}

/* ---- The kernel ---- */

/* Frees `details`. */
static python_outcome ask_about_case(const char *request, uintptr_t handle, rl_call *call, char *details) {
    current.call = call;
    python_outcome outcome = server(request, handle, details);
    free(details);
    ridgeline_python_wait();
    if (current.stand_ins_text)
        workload_destroy(&current.stand_ins);
    free(current.stand_ins_text);
    current.stand_ins_text = NULL;
    if (outcome != PYTHON_FINE)
        rl_fail(call, "%s", current.text);
    return outcome;
}

static int list(rl_call *call) {
    current.plugin = call->state;
    uintptr_t index = (uintptr_t)current.plugin->index;
    return ask_about_case("list", index, call, details_of_case(call->problem)) == PYTHON_FINE ? 0 : -1;
}

static int prepare(rl_call *call) {
    const uint64_t *data = call->candidate->data;
    python_outcome outcome =
        ask_about_case("prepare", (uintptr_t)call, call,
                       details_of_launch(call, (int)data[DATA_PLUGIN], (int)data[DATA_CHOICE]));
    return outcome == PYTHON_FINE ? 0 : outcome == PYTHON_DECLINED ? -1 : PREPARE_CRASHED;
}

static int launch(rl_call *call) {
    return server("launch", (uintptr_t)call, "") == PYTHON_FINE ? 0 : rl_fail(call, "%s", current.text);
}

static int pack(rl_call *call) {
    return server("pack", (uintptr_t)call, "") == PYTHON_FINE ? 0 : rl_fail(call, "%s", current.text);
}

/* Ends the worker unless the request is fine or finds a rule broken. */
static bool insist(const char *request, rl_call *call) {
    python_outcome outcome = server(request, (uintptr_t)call, "");
    if (outcome != PYTHON_FINE && outcome != PYTHON_BROKE_RULE)
        watch_abandon(current.text);
    return outcome == PYTHON_FINE;
}

static void release(rl_call *call) {
    insist("release", call);
}

static void ready(rl_call *call) {
    insist("ready", call);
}

static void begin_capture(rl_call *call) {
    insist("begin_capture", call);
}

static void end_capture(rl_call *call, bool captured) {
    insist(captured ? "keep_capture" : "drop_capture", call);
}

static void collect(rl_call *call, bool replayed, broken_rule *broken) {
    if (insist(replayed ? "collect_replay" : "collect", call))
        return;
    TEXT_SET(broken->text, "%s", current.text);
    TEXT_SET(broken->cause, "%s", current.cause);
}

static const launch_hooks hooks = {ready, begin_capture, end_capture, collect};

/* ---- Loading ---- */

static void use_device(device *on) {
    device_in_use = on;
    /* Extensions of torch often launch on the default stream, which is right wherever torch uses that too. */
    if (on->card)
        on->stream = on->card->order_with_default_stream();
}

static bool load(const load_request *request, plugin *loaded, plugin_record *record, failure *why) {
    declaration *declared = current.plugin = &declarations[request->index];
    declared->index = request->index;
    char *details = details_of_source(request, device_in_use);
    python_outcome outcome = server("load", (uintptr_t)request->index, details);
    free(details);
    if (outcome != PYTHON_FINE)
        return refuse(why, outcome == PYTHON_DECLINED ? EXIT_ENVIRONMENT : EXIT_USAGE, "%s: %s",
                      request->typed, current.text);
    ridgeline_python_wait();
    rl_target on_host = declared->interpreted ? RL_TARGET_EMULATED : RL_TARGET_HOST;
    *loaded = (plugin){
        .hooks = &hooks,
        .context = declared,
        .kernel = {RL_KERNEL_HEADER, .name = declared->name, .accepts = declared->accepts,
                   .target = device_in_use->card ? RL_TARGET_CUDA : on_host, .list = list, .prepare = prepare,
                   .launch = launch, .release = release, .pack = pack,
                   .role = declared->is_baseline ? RL_ROLE_BASELINE : RL_ROLE_USER},
    };
    TEXT_SET(record->versions, "%s", declared->versions);
    TEXT_SET(record->hash, "%016" PRIx64, declared->hash);
    if (plugin_check_kernel(&loaded->kernel, why))
        return true;
    failure_prefix(why, "%s", request->typed);
    return false;
}

int ridgeline_python_work(const char *executable, python_server *answering) {
    executable_path_set(executable);
    server = answering;
    return worker_serve(&(python_loader){use_device, load});
}
