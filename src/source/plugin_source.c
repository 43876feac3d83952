#include "source/plugin_source.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "source/compile.h"
#include "util/files.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/text.h"

static bool take_as_built(plugin_source *self, const source_target *target, failure *why) {
    (void)target;
    TEXT_SET(self->loaded, "%s", self->file);
    return hash_file(self->file, &self->hash, why);
}

static bool leave_to_python(plugin_source *self, const source_target *target, failure *why) {
    char *path = path_resolved(self->file);
    TEXT_SET(self->loaded, "%s", path);
    WORDS_ADD(&self->inputs, path);
    free(path);
    TEXT_SET(self->work_tree, "%s", target->exported ? target->work_tree : "");
    TEXT_SET(self->exported, "%s", target->exported ? target->exported : "");
    return hash_file(self->file, &self->hash, why);
}

/* The first also serves any other suffix. */
static const plugin_kind kinds[] = {
    {.suffix = ".so", .prepare = take_as_built},
    {.suffix = ".cu", .prepare = compile_cuda},
    {.suffix = ".c", .prepare = compile_c},
    {.suffix = ".py", .takes_name = true, .is_python = true, .prepare = leave_to_python},
};

static const plugin_kind *kind_ending_at(const char *typed, const char *end) {
    for (const plugin_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        size_t length = strlen(kind->suffix);
        if ((size_t)(end - typed) >= length && strncmp(end - length, kind->suffix, length) == 0)
            return kind;
    }
    return NULL;
}

/* A colon starts a name only after a known suffix, since a path may have colons of its own. */
static const char *end_of_file(const char *typed) {
    const char *colon = strrchr(typed, ':');
    return colon && !strchr(colon, '/') && kind_ending_at(typed, colon) ? colon : typed + strlen(typed);
}

static const plugin_kind *plugin_kind_of(const char *typed) {
    const plugin_kind *kind = kind_ending_at(typed, end_of_file(typed));
    return kind ? kind : &kinds[0];
}

bool plugin_source_parse(const char *typed, plugin_source *self, failure *why) {
    const char *end = end_of_file(typed);
    *self = (plugin_source){.kind = plugin_kind_of(typed)};
    if (strlen(typed) >= sizeof self->typed || strlen(end) > sizeof self->name)
        return refuse(why, EXIT_USAGE, "--plugin %.60s... is too long", typed);
    TEXT_SET(self->typed, "%s", typed);
    TEXT_SET(self->file, "%.*s", (int)(end - typed), typed);
    TEXT_SET(self->name, "%s", *end ? end + 1 : "");
    return !*end || self->kind->takes_name ||
           refuse(why, EXIT_USAGE, "--plugin %s: a %s file holds one kernel, so leave out '%s'", typed,
                  self->kind->suffix, end);
}

bool plugin_source_prepare(plugin_source *self, const source_target *target, failure *why) {
    if (access(self->file, R_OK) != 0)
        return refuse(why, EXIT_USAGE, "cannot read the plug-in %s: %s", self->file, strerror(errno));
    return self->kind->prepare(self, target, why);
}

void plugin_source_free(plugin_source *self) {
    word_list_free(&self->inputs);
}
