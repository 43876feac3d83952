#include "run/worker/worker.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "measure/sampler.h"
#include "ops/size_list.h"
#include "run/worker/inspect.h"
#include "run/worker/steps.h"
#include "util/memory.h"
#include "util/text.h"

typedef struct {
    worker_state state;
    group_order order;
    const python_loader *python; /* NULL in our own executable */
} worker;

static bool answer(const void *payload, size_t size) {
    message_send(WORKER_SOCKET, MESSAGE_DONE, payload, size);
    return true;
}

static bool identify(worker *self, const run_settings *settings, failure *why) {
    self->state.settings = *settings;
    card_record card;
    return device_identify(settings->device, &card, why) && answer(&card, sizeof card);
}

static bool suits_device(const rl_kernel *kernel, const device *on, const char *path, failure *why) {
    if (kernel->target == RL_TARGET_CUDA && !on->card)
        return refuse(
            why, EXIT_USAGE,
            "%s is a CUDA plug-in, and the device is the host. To emulate it, pass its .cu file, or build it with "
            "-cudart=none -no-compress (CPU code sets .target = RL_TARGET_HOST)",
            path);
    if (kernel->target != RL_TARGET_CUDA && on->card)
        return refuse(why, EXIT_USAGE, "%s is a plug-in for the host: run it with --device host", path);
    return true;
}

static bool open_device(worker *self, failure *why) {
    if (!device_open(self->state.settings.device, &self->state.device, why))
        return false;
    if (self->python)
        self->python->use_device(&self->state.device);
    return answer(NULL, 0);
}

static bool load_by_kind(const worker *self, const load_request *request, plugin *loaded,
                         plugin_record *record, failure *why) {
    const device *on = &self->state.device;
    if (request->load_error[0]) {
        *loaded = (plugin){.load_error = text_copy(request->load_error),
                           .kernel = {.name = text_copy(request->name), .accepts = "gemm"}};
        return true;
    }
    if (request->is_python)
        return self->python->load(request, loaded, record, why);
    return plugin_load(request->path, !on->card, loaded, why) &&
           suits_device(&loaded->kernel, on, request->typed, why);
}

static bool load(worker *self, const load_request *request, failure *why) {
    plugin *loaded = &self->state.plugins[request->index];
    watch_subject subject = watch_subject_for(request->index, NULL);
    plugin_record record = {0};
    watch_enter(&subject, "loading");
    bool usable = load_by_kind(self, request, loaded, &record, why);
    const char *versions = usable && loaded->kernel.versions ? loaded->kernel.versions() : NULL;
    watch_leave();
    if (!usable)
        return false;
    loaded->index = request->index;
    self->state.lineages[request->index] = request->lineage;
    /* Both versions face the same checks, though the older may be from before kernels declared their roles.
     */
    for (int i = 0; i < request->index && request->lineage; i++)
        if (self->state.lineages[i] == request->lineage)
            loaded->kernel.role = self->state.plugins[i].kernel.role;
    TEXT_SET(record.name, "%s", loaded->kernel.name);
    if (versions)
        TEXT_SET(record.versions, "%s", versions);
    TEXT_SET(record.accepts, "%s", loaded->kernel.accepts);
    record.role = loaded->kernel.role;
    record.emulated = loaded->kernel.target == RL_TARGET_EMULATED;
    return answer(&record, sizeof record);
}

static bool calibrate(worker *self, bool with_roofs, failure *why) {
    const device *on = &self->state.device;
    calibration measured = {0};
    if (with_roofs && on->card)
        measured.roof_count = on->card->measure_roofs(measured.roofs);
    if (!on->wait(why)) {
        why->status = EXIT_ENVIRONMENT;
        failure_prefix(why, "cannot measure the card's roofs");
        return false;
    }
    measured.launch_floor_us = sample_launch_floor(on);
    return answer(&measured, sizeof measured);
}

static void forget_order(worker *self) {
    free(self->order.entries);
    free(self->order.bans);
    self->order = (group_order){0};
}

static bool carry_out(worker *self, bool (*job)(group *, const contender_list *, failure *), failure *why) {
    group entries = group_begin(&self->state, &self->order);
    contender_list all = contender_list_begin(&entries);
    bool done = job(&entries, &all, why);
    contender_list_end(&all);
    group_end(&entries);
    forget_order(self);
    return done && answer(NULL, 0);
}

static bool handle(worker *self, const message *request, failure *why) {
    switch (request->type) {
    case MESSAGE_IDENTIFY:
        return identify(self, request->payload, why);
    case MESSAGE_OPEN:
        return open_device(self, why);
    case MESSAGE_LOAD:
        return load(self, request->payload, why);
    case MESSAGE_CALIBRATE:
        return calibrate(self, *(const bool *)request->payload, why);
    case MESSAGE_ENTRY:
        *ARRAY_PUSH(self->order.entries, self->order.entry_count) = *(const entry_order *)request->payload;
        return true;
    case MESSAGE_SIZES:
        return size_list_read(request->payload, &(int64_t){0}, why);
    case MESSAGE_BAN:
        *ARRAY_PUSH(self->order.bans, self->order.ban_count) = *(const ban *)request->payload;
        return true;
    case MESSAGE_RUN_GROUP:
        return carry_out(self, steps_run_group, why);
    case MESSAGE_LIST:
        return carry_out(self, inspect_list, why);
    case MESSAGE_LAUNCH_ONCE:
        return carry_out(self, inspect_launch_once, why);
    default:
        return refuse(why, EXIT_ENVIRONMENT, "the worker got an unknown request, %d", (int)request->type);
    }
}

int worker_serve(const python_loader *python) {
    watch_page *page = mmap(NULL, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, WORKER_WATCH_PAGE, 0);
    if (page == MAP_FAILED) {
        notice("'worker' is started by 'ridgeline run', not by hand");
        return EXIT_USAGE;
    }
    watch_attach(page);
    close(WORKER_WATCH_PAGE);
    /* A process that a plug-in starts must not keep the supervisor waiting. */
    fcntl(WORKER_SOCKET, F_SETFD, FD_CLOEXEC);
    static worker self;
    self.python = python;
    message request;
    while (message_receive(WORKER_SOCKET, &request)) {
        failure why;
        if (!handle(&self, &request, &why))
            message_send(WORKER_SOCKET, MESSAGE_FAILURE, &why, sizeof why);
        free(request.payload);
    }
    forget_order(&self);
    return EXIT_FINE;
}
