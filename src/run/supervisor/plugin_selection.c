#include "run/supervisor/plugin_selection.h"

#include <fnmatch.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "run/supervisor/interrupt.h"
#include "util/build_info.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/own_files.h"
#include "util/text.h"

/* For a kernel that ships with Ridgeline and is no baseline. */
static bool is_selected(const run_request *request, const suite_entry *entry, const char *name) {
    for (size_t i = 0; i < request->kernel_count; i++)
        if (fnmatch(request->kernels[i], name, 0) == 0)
            return true;
    return !request->kernel_count && suite_entry_admits(entry, name);
}

static bool is_named(const run_request *request, const char *name) {
    for (size_t i = 0; i < request->kernel_count; i++)
        if (strcmp(request->kernels[i], name) == 0)
            return true;
    return false;
}

static bool is_needed(const run_request *request, const suite *cases, const plugin_record *described) {
    if (described->role == RL_ROLE_BASELINE)
        return !request->no_baselines || is_named(request, described->name);
    for (size_t i = 0; i < cases->entry_count; i++)
        if (is_selected(request, &cases->entries[i], described->name))
            return true;
    return false;
}

/* Loads a file into the next free place. It stays only if `keep_loaded` follows. */
static bool try_loading(loaded_worker *self, const char *path, const plugin_source *source, failure *why) {
    if (self->plugin_count == MOST_PLUGINS)
        return refuse(why, EXIT_USAGE, "a run takes at most %d plug-ins", MOST_PLUGINS);
    plugin_record *place = &self->plugins[self->plugin_count], described;
    self->origins[self->plugin_count] = (plugin_origin){.source = source};
    TEXT_SET(place->path, "%s", path);
    if (!loaded_worker_load(self, self->plugin_count, &described, why))
        return false;
    *place = described;
    TEXT_SET(place->path, "%s", path);
    return true;
}

static bool keep_loaded(loaded_worker *self, const char *variant, bool from_user, failure *why) {
    plugin_record *record = &self->plugins[self->plugin_count];
    plugin_origin *origin = &self->origins[self->plugin_count];
    if (!hash_file(loaded_worker_file(self, self->plugin_count), &origin->file_hash, why))
        return false;
    if (!record->hash[0])
        TEXT_SET(record->hash, "%016" PRIx64, origin->source ? origin->source->hash : origin->file_hash);
    TEXT_SET(record->variant, "%s", variant);
    TEXT_SET(origin->own_name, "%s", record->name);
    origin->from_user = from_user;
    origin->named = is_named(self->request, record->name);
    record->named = from_user || origin->named;
    int namesakes = 0;
    for (size_t i = 0; i < self->plugin_count; i++)
        namesakes += !strcmp(self->origins[i].own_name, origin->own_name) &&
                     !strcmp(self->plugins[i].variant, variant);
    if (namesakes)
        TEXT_APPEND(record->name, "#%d", namesakes + 1);
    /* A second copy would give "best of ours" two tries. */
    if (namesakes && record->role == RL_ROLE_FAMILY)
        record->role = RL_ROLE_USER;
    self->plugin_count++;
    return true;
}

static bool has_other_plugin(const loaded_worker *self) {
    for (size_t i = 0; self->no_python.status && i < self->sources.count; i++)
        if (!self->sources.current[i].kind->is_python)
            return true;
    return !self->no_python.status && self->sources.count > 1;
}

/* Among several plug-ins, one in Python that will not load gets rows that say why, and the others run. */
static bool go_on_without(loaded_worker *self, failure *why) {
    const run_request *request = self->request;
    size_t index = self->plugin_count;
    if (index == MOST_PLUGINS || !self->origins[index].source->kind->is_python || !has_other_plugin(self) ||
        request->against || !interrupt_check(why))
        return false;
    notice("going on without a plug-in: %s", why->text);
    TEXT_SET(self->origins[index].load_error, "%s", why->text);
    plugin_record described;
    if (!loaded_worker_restart(self, why) || !loaded_worker_load(self, index, &described, why))
        return false;
    TEXT_SET(described.path, "%s", self->plugins[index].path);
    self->plugins[index] = described;
    return true;
}

static glob_t plugins_in(const char *folder) {
    char pattern[2 * PATH_MAX] = "";
    for (const char *letter = folder; *letter; letter++)
        TEXT_APPEND(pattern, "%s%c", strchr("*?[\\", *letter) ? "\\" : "", *letter);
    TEXT_APPEND(pattern, "/*.so");
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    return found;
}

static const char *device_folder(const loaded_worker *self) {
    return self->request->settings.device == DEVICE_HOST ? "host" : "cuda";
}

/* A plug-in that will not load cannot be asked for its role, but the build knows which files are families. */
static bool is_wanted_family(const run_request *request, const suite *cases, const char *path) {
    plugin_record family = {.role = RL_ROLE_FAMILY};
    const char *file = strrchr(path, '/') + 1;
    TEXT_SET(family.name, "%.*s", (int)(strlen(file) - strlen(".so")), file);
    return text_matches_any(build_info.kernel_families, family.name) && is_needed(request, cases, &family);
}

/* A baseline that will not load, for want of its library, costs only itself. */
static bool load_shipped(loaded_worker *self, const suite *cases, char *names, size_t names_size,
                         failure *why) {
    char *folder = library_path(device_folder(self));
    glob_t files = plugins_in(folder);
    bool fine = true;
    for (size_t i = 0; fine && i < files.gl_pathc; i++) {
        if (try_loading(self, files.gl_pathv[i], NULL, why)) {
            text_append(names, names_size, " %s", self->plugins[self->plugin_count].name);
            fine = !is_needed(self->request, cases, &self->plugins[self->plugin_count]) ||
                   keep_loaded(self, "current", false, why);
        } else if (self->process.pid && is_wanted_family(self->request, cases, files.gl_pathv[i])) {
            why->status = EXIT_ENVIRONMENT;
            fine = false;
        } else if ((fine = self->process.pid != 0)) {
            notice("going on without a plug-in: %s", why->text);
            missing_plugin *noted = ARRAY_PUSH(self->missing, self->missing_count);
            TEXT_SET(noted->path, "%s", files.gl_pathv[i]);
            TEXT_SET(noted->reason, "%s", why->text);
        }
    }
    globfree(&files);
    free(folder);
    return fine;
}

static bool link_versions(loaded_worker *self, size_t current, size_t old, failure *why) {
    plugin_record described;
    self->origins[current].lineage = self->origins[old].lineage = (int)current + 1;
    self->origins[old].from_user = self->origins[current].from_user;
    /* The other commit may be from before kernels declared their roles. */
    self->plugins[old].role = self->plugins[current].role;
    return loaded_worker_load(self, current, &described, why) &&
           loaded_worker_load(self, old, &described, why);
}

static bool link_to_namesake(loaded_worker *self, size_t old, failure *why) {
    for (size_t current = 0; current < old; current++)
        if (strcmp(self->plugins[current].name, self->plugins[old].name) == 0)
            return link_versions(self, current, old, why);
    return true;
}

/* The versions of one file are one kernel, even if it has been given another name since. */
static bool load_old_sources(loaded_worker *self, size_t first_user, failure *why) {
    for (size_t i = 0; i < self->sources.count; i++) {
        const plugin_source *source = &self->sources.old[i];
        size_t old = self->plugin_count;
        if (!source->kind)
            continue;
        if (!try_loading(self, source->typed, source, why) ||
            !keep_loaded(self, self->request->against_name, true, why) ||
            !link_versions(self, first_user + i, old, why)) {
            failure_prefix(why, "--against %s", self->request->against);
            return false;
        }
        TEXT_SET(self->plugins[old].name, "%s", self->plugins[first_user + i].name);
    }
    return true;
}

static bool has_user_plugin(const loaded_worker *self, const char *name) {
    for (size_t i = 0; i < self->plugin_count; i++)
        if (self->origins[i].from_user && strcmp(self->plugins[i].name, name) == 0)
            return true;
    return false;
}

/* This build has the same file and lost nothing by going on without it: a baseline that lacks its library. */
static bool is_missing_here_too(const loaded_worker *self, const char *path) {
    for (size_t i = 0; self->process.pid && i < self->missing_count; i++)
        if (strcmp(strrchr(self->missing[i].path, '/'), strrchr(path, '/')) == 0)
            return true;
    return false;
}

/* The folder holds the plug-ins themselves, or is a build's lib/. */
static bool load_other_commit(loaded_worker *self, const suite *cases, failure *why) {
    const run_request *request = self->request;
    char *subfolder = text_format("%s/%s", request->against_plugins, device_folder(self));
    glob_t files = plugins_in(access(subfolder, F_OK) == 0 ? subfolder : request->against_plugins);
    bool fine =
        files.gl_pathc || refuse(why, EXIT_USAGE, "there is no plug-in in %s", request->against_plugins);
    for (size_t i = 0; fine && i < files.gl_pathc; i++) {
        const plugin_record *old = &self->plugins[self->plugin_count];
        if (!try_loading(self, files.gl_pathv[i], NULL, why))
            fine = is_missing_here_too(self, files.gl_pathv[i]);
        else if (old->role != RL_ROLE_BASELINE &&
                 (is_needed(request, cases, old) || has_user_plugin(self, old->name)))
            fine = keep_loaded(self, request->against_name, false, why) &&
                   link_to_namesake(self, self->plugin_count - 1, why);
    }
    globfree(&files);
    free(subfolder);
    return fine;
}

static bool matches_any_name(const char *globs, const char *names) {
    char *words = text_copy(names), *rest = NULL;
    bool matched = false;
    for (char *name = strtok_r(words, " ", &rest); name && !matched; name = strtok_r(NULL, " ", &rest))
        matched = text_matches_any(globs, name);
    free(words);
    return matched;
}

static bool check_kernel_globs(const loaded_worker *self, const char *names, failure *why) {
    const run_request *request = self->request;
    for (size_t i = 0; i < request->kernel_count; i++)
        if (!matches_any_name(request->kernels[i], names) && !has_user_plugin(self, request->kernels[i]) &&
            !(request->plugin_count && strcmp(request->kernels[i], "none") == 0))
            return refuse(why, EXIT_USAGE, "--kernel '%s' matches no kernel. For this device there are:%s",
                          request->kernels[i], names[0] ? names : " none");
    return true;
}

/* No error, since a suite may name a family that this device's build cannot have. */
static void warn_of_idle_lines(const suite *cases, const char *names) {
    const char *previous = "";
    for (size_t i = 0; i < cases->entry_count; i++) {
        const char *line = cases->entries[i].kernels;
        if (line[0] && strcmp(line, "none") != 0 && strcmp(line, previous) != 0 &&
            !matches_any_name(line, names))
            notice("'kernels %s' matches no kernel. For this device there are:%s", line,
                   names[0] ? names : " none");
        previous = line;
    }
}

/* Baselines are under test only where they are asked for by name. */
static bool has_kernel_under_test(const loaded_worker *self, const suite *cases) {
    for (size_t i = 0; i < self->plugin_count; i++) {
        if (self->plugins[i].role != RL_ROLE_BASELINE || self->origins[i].from_user ||
            self->request->kernel_count)
            return true;
        for (size_t entry = 0; entry < cases->entry_count; entry++)
            if (text_matches_any(cases->entries[entry].kernels, self->plugins[i].name))
                return true;
    }
    return false;
}

static bool load_all(loaded_worker *self, const suite *cases, failure *why) {
    const run_request *request = self->request;
    char names[MOST_PLUGINS * 64] = "";
    if (!request->only_plugins && !load_shipped(self, cases, names, sizeof names, why))
        return false;
    for (size_t i = 0; i < request->plugin_count; i++) {
        if (!(try_loading(self, request->plugins[i], &self->sources.current[i], why) ||
              go_on_without(self, why)) ||
            !keep_loaded(self, "current", true, why))
            return false;
        TEXT_APPEND(names, " %s", self->origins[self->plugin_count - 1].own_name);
    }
    if (!check_kernel_globs(self, names, why) ||
        !load_old_sources(self, self->plugin_count - request->plugin_count, why) ||
        (request->against_plugins && !load_other_commit(self, cases, why)))
        return false;
    if (!has_kernel_under_test(self, cases))
        return refuse(why, EXIT_ENVIRONMENT,
                      "none of the suite's kernels is built for this device. There are:%s",
                      names[0] ? names : " none");
    if (!request->kernel_count && !request->only_plugins)
        warn_of_idle_lines(cases, names);
    return true;
}

loaded_worker *plugin_selection_load(const run_request *request, const suite *cases, bool look_only,
                                     failure *why) {
    loaded_worker *worker = loaded_worker_open(request, look_only, why);
    if (!worker)
        return NULL;
    if (!load_all(worker, cases, why)) {
        loaded_worker_close(worker);
        return NULL;
    }
    worker->process.timeout_s = request->settings.timeout_s;
    return worker;
}

void plugin_selection_order(const loaded_worker *self, const suite *cases, size_t index, entry_order *order) {
    const suite_entry *entry = &cases->entries[index];
    memset(order, 0, sizeof *order);
    order->number = (int64_t)index + 1;
    order->problem = entry->problem;
    order->fit_capability = entry->fit.compute_capability;
    order->fit_shared_bytes = entry->fit.shared_bytes_per_block;
    for (size_t i = 0; i < self->plugin_count; i++) {
        const plugin_origin *origin = &self->origins[i];
        bool is_baseline = self->plugins[i].role == RL_ROLE_BASELINE;
        order->plugins[i].selected =
            is_baseline || origin->from_user || is_selected(self->request, entry, origin->own_name);
        order->plugins[i].configurable = !is_baseline || origin->named;
        order->plugins[i].always_reported = origin->from_user || origin->named;
    }
}
