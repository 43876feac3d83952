#include "source/source_set.h"

#include <stdlib.h>
#include <unistd.h>

#include "source/other_commit.h"
#include "source/own_build.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/own_files.h"
#include "util/text.h"

/* What was built with Ridgeline is of Ridgeline's commit, wherever the build lies. */
static bool ships_with_ridgeline(const char *file) {
    char *folder = library_path("."), *own = realpath(folder, NULL), *path = realpath(file, NULL);
    bool ships = own && path && path_within(own, path);
    free(path);
    free(own);
    free(folder);
    return ships;
}

static void find_home(source_set *self) {
    failure none;
    for (size_t i = 0; i < self->count && !self->home.root[0]; i++)
        if (!ships_with_ridgeline(self->current[i].file))
            repository_find(self->current[i].file, &self->home, &none);
}

static bool is_dirty(const source_set *self) {
    bool dirty = repository_has_changes(&self->home);
    for (size_t i = 0; i < self->count && !dirty; i++)
        dirty = repository_lacks_any(&self->home, &self->current[i].inputs);
    return dirty;
}

/* Where a path of the work tree is in the copy. False if it lies outside. */
static bool find_in_copy(const source_target *target, const char *path, char copy[PATH_MAX]) {
    char *resolved = path_resolved(path);
    const char *inner = path_within(target->work_tree, resolved);
    bool inside = inner != NULL;
    text_set(copy, PATH_MAX, "%s/%s", target->exported, inside ? inner : "");
    free(resolved);
    return inside;
}

static bool build_copy(const source_request *request, const source_target *target, failure *why) {
    char folder[PATH_MAX];
    if (!find_in_copy(target, ".", folder))
        return refuse(why, EXIT_USAGE, "--build runs in the current folder, so that must lie in %s",
                      target->work_tree);
    return make_directories(folder, why) &&
           own_build_run(request->build, folder, request->compute_capability, why);
}

/* Or a change in that file would be in both versions, and compare as no change. */
static bool is_apart_from_work_tree(const source_set *self, const plugin_source *old,
                                    const source_target *target, failure *why) {
    word_list outside = {0};
    for (size_t i = 0; i < old->inputs.count; i++)
        if (!path_within(target->exported, old->inputs.words[i]))
            WORDS_ADD(&outside, old->inputs.words[i]);
    char *shared = repository_first_tracked(&self->home, &outside);
    bool apart = !shared || refuse(why, EXIT_USAGE, "%s reads %s from the work tree; give it a relative path",
                                   old->typed, shared);
    free(shared);
    word_list_free(&outside);
    return apart;
}

static bool prepare_copies(source_set *self, const source_request *request, const source_target *target,
                           failure *why) {
    if (request->build && !build_copy(request, target, why))
        return false;
    size_t found = 0;
    for (size_t i = 0; i < self->count; i++) {
        plugin_source *old = &self->old[i];
        if (!plugin_source_parse(request->plugins[i], old, why))
            return false;
        if (!find_in_copy(target, self->current[i].file, old->file) || access(old->file, F_OK) != 0) {
            old->kind = NULL;
            continue;
        }
        if (!plugin_source_prepare(old, target, why) || !is_apart_from_work_tree(self, old, target, why))
            return false;
        found++;
    }
    if (!found)
        return refuse(why, EXIT_USAGE, "that commit has no %s%s", self->current[0].file,
                      request->build ? " after the build" : ". If it has to be built, say how with --build");
    for (size_t i = 0; i < self->count; i++)
        if (!self->old[i].kind)
            notice("%s has no %s, which therefore runs without an old version", request->against,
                   self->current[i].file);
    return true;
}

static bool prepare_other_commit(source_set *self, const source_request *request, failure *why) {
    if (!self->home.root[0] && !repository_find(self->current[0].file, &self->home, why))
        return false;
    other_commit other;
    char *purpose =
        request->build ? text_format("%d %s", request->compute_capability, request->build) : text_copy("");
    bool fine = other_commit_export(&self->home, request->against, purpose, &other, why);
    free(purpose);
    if (!fine)
        return false;
    TEXT_SET(self->other_commit, "%s", other.commit);
    fine = prepare_copies(self, request,
                          &(source_target){request->compute_capability, self->home.root, other.tree}, why);
    other_commit_release(&other);
    return fine;
}

bool source_set_prepare(source_set *self, const source_request *request, failure *why) {
    *self = (source_set){.current = allocate_zeroed(request->plugin_count + 1, sizeof *self->current),
                         .old = allocate_zeroed(request->plugin_count + 1, sizeof *self->old),
                         .count = request->plugin_count};
    if (request->build && !own_build_run(request->build, ".", request->compute_capability, why))
        return false;
    const source_target target = {.compute_capability = request->compute_capability};
    for (size_t i = 0; i < self->count; i++)
        if (!plugin_source_parse(request->plugins[i], &self->current[i], why) ||
            !plugin_source_prepare(&self->current[i], &target, why))
            return false;
    find_home(self);
    self->dirty = self->home.root[0] && is_dirty(self);
    if (!request->against || prepare_other_commit(self, request, why))
        return true;
    failure_prefix(why, "--against %s", request->against);
    return false;
}

void source_set_free(source_set *self) {
    for (size_t i = 0; i < self->count; i++) {
        plugin_source_free(&self->current[i]);
        plugin_source_free(&self->old[i]);
    }
    free(self->current);
    free(self->old);
}
