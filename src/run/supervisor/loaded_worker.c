#include "run/supervisor/loaded_worker.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "run/supervisor/card_lock.h"
#include "run/supervisor/interrupt.h"
#include "run/supervisor/python_command.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/text.h"

/* Loading a vendor's library from a cold disk can take longer than any kernel may. */
static const double least_startup_seconds = 120;

static const char no_start[] = "the worker could not start";

/* Without a plug-in to blame, a lost worker is this machine's trouble. */
static bool blame_environment(failure *why) {
    if (why->status == EXIT_KERNEL) {
        why->status = EXIT_ENVIRONMENT;
        failure_prefix(why, "%s", no_start);
    }
    return false;
}

static bool start_and_identify(worker_process *worker, const char *const *interpreter,
                               const run_settings *settings, card_record *card, failure *why) {
    return worker_process_start(worker, interpreter, settings->timeout_s + least_startup_seconds, why) &&
           (worker_process_ask(worker, MESSAGE_IDENTIFY, settings, sizeof *settings, card, sizeof *card,
                               why) ||
            blame_environment(why));
}

static bool open_device(worker_process *worker, failure *why) {
    return worker_process_ask(worker, MESSAGE_OPEN, NULL, 0, NULL, 0, why) || blame_environment(why);
}

bool run_identify_card(int device_index, card_record *card, failure *why) {
    worker_process worker = {0};
    bool known = start_and_identify(&worker, NULL, &(run_settings){.device = device_index}, card, why);
    worker_process_stop(&worker);
    return known;
}

/* An interpreter that will not start costs only the plug-ins that need it. */
static bool start_first(loaded_worker *self, failure *why) {
    const run_settings *settings = &self->request->settings;
    self->interpreter = python_command(self->request);
    if (start_and_identify(&self->process, self->interpreter.words, settings, &self->card, why))
        return true;
    if (!self->interpreter.count || self->process.pid || !interrupt_check(why))
        return false;
    const char *cause =
        text_starts_with(why->text, no_start) ? why->text + strlen(no_start) + strlen(": ") : why->text;
    failure_set(&self->no_python, EXIT_ENVIRONMENT,
                "cannot use the Python interpreter '%s': %s (--python names another)",
                self->interpreter.words[0], cause);
    word_list_free(&self->interpreter);
    return start_and_identify(&self->process, NULL, settings, &self->card, why);
}

static bool prepare_sources(loaded_worker *self, failure *why) {
    const run_request *request = self->request;
    const source_request wanted = {
        .plugins = request->plugins,
        .plugin_count = request->plugin_count,
        .compute_capability = request->settings.device == DEVICE_HOST ? 0 : self->card.compute_capability,
        .build = request->build,
        .against = request->against,
    };
    return source_set_prepare(&self->sources, &wanted, why);
}

loaded_worker *loaded_worker_open(const run_request *request, bool look_only, failure *why) {
    loaded_worker *self = allocate_zeroed(1, sizeof *self);
    const run_settings *settings = &request->settings;
    self->request = request;
    self->lock = -1;
    /* The lock comes before the context, which the run ahead would count as another process. */
    if (start_first(self, why) && prepare_sources(self, why) &&
        (look_only || card_lock_take(&self->card, settings->device == DEVICE_HOST, !settings->validate_only,
                                     &self->lock, why)) &&
        open_device(&self->process, why))
        return self;
    loaded_worker_close(self);
    return NULL;
}

const char *loaded_worker_file(const loaded_worker *self, size_t index) {
    return self->origins[index].source ? self->origins[index].source->loaded : self->plugins[index].path;
}

/* A file in the cache means nothing to the user. */
static void call_as_typed(const load_request *request, failure *why) {
    char *text = text_copy(why->text), *rest = text;
    why->text[0] = '\0';
    for (char *found; (found = strstr(rest, request->path)); rest = found + strlen(request->path))
        TEXT_APPEND(why->text, "%.*s%s", (int)(found - rest), rest, request->typed);
    TEXT_APPEND(why->text, "%s", rest);
    free(text);
}

static void describe_python(const plugin_origin *origin, load_request *request) {
    const plugin_source *source = origin->source;
    const char *slash = strrchr(source->file, '/');
    request->is_python = true;
    TEXT_SET(request->load_error, "%s", origin->load_error);
    TEXT_SET(request->name, "%s", source->name);
    if (origin->load_error[0])
        TEXT_SET(request->name, "%.60s", source->typed + (slash ? slash + 1 - source->file : 0));
    TEXT_SET(request->work_tree, "%s", source->work_tree);
    TEXT_SET(request->exported, "%s", source->exported);
}

bool loaded_worker_load(loaded_worker *self, size_t index, plugin_record *described, failure *why) {
    load_request request = {.index = (int)index, .lineage = self->origins[index].lineage};
    TEXT_SET(request.path, "%s", loaded_worker_file(self, index));
    TEXT_SET(request.typed, "%s", self->plugins[index].path);
    if (self->origins[index].source && self->origins[index].source->kind->is_python)
        describe_python(&self->origins[index], &request);
    if (request.is_python && !request.load_error[0] && self->no_python.status) {
        *why = self->no_python;
        return false;
    }
    if (worker_process_ask(&self->process, MESSAGE_LOAD, &request, sizeof request, described,
                           sizeof *described, why))
        return true;
    if (!request.is_python)
        call_as_typed(&request, why);
    if (!self->process.pid && why->status == EXIT_KERNEL)
        failure_prefix(why, "%s", request.typed);
    return false;
}

static bool reload(loaded_worker *self, size_t index, failure *why) {
    const plugin_record *known = &self->plugins[index];
    plugin_record described;
    uint64_t hash = 0;
    if (!hash_file(loaded_worker_file(self, index), &hash, why) || hash != self->origins[index].file_hash)
        return refuse(why, EXIT_ENVIRONMENT, "%s changed during the run", known->path);
    return loaded_worker_load(self, index, &described, why);
}

bool loaded_worker_restart(loaded_worker *self, failure *why) {
    if (self->process.pid)
        return true;
    double timeout_s = self->process.timeout_s;
    card_record card;
    if (!start_and_identify(&self->process, self->interpreter.words, &self->request->settings, &card, why) ||
        !open_device(&self->process, why))
        return false;
    for (size_t i = 0; i < self->plugin_count; i++)
        if (!reload(self, i, why))
            return false;
    self->process.timeout_s = timeout_s;
    return true;
}

void loaded_worker_close(loaded_worker *self) {
    worker_process_stop(&self->process);
    if (self->lock >= 0)
        close(self->lock);
    source_set_free(&self->sources);
    word_list_free(&self->interpreter);
    free(self->missing);
    free(self);
}
