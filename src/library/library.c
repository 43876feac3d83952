#include "library/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/family_list.h"
#include "device/host.h"
#include "util/memory.h"
#include "util/text.h"

#define FAMILY_NAME(name, ...) name,
const char *const family_names[] = {FOR_EACH_FAMILY(FAMILY_NAME) "unfused", NULL};

static void *load_symbol(const char *folder, const char *name, const char *symbol, failure *why) {
    char *path = text_format("%s/%s.so", folder, name);
    void *loaded = dlopen(path, RTLD_NOW | RTLD_LOCAL), *found = loaded ? dlsym(loaded, symbol) : NULL;
    if (!found)
        failure_set(why, EXIT_ENVIRONMENT, "%s",
                    access(path, F_OK) == 0 ? dlerror() : "it is not in this build");
    free(path);
    return found;
}

const rl_kernel *library_family(const rl_library *library, const char *name, failure *why) {
    for (const char *const *known = family_names; *known; known++)
        if (strcmp(*known, name) == 0)
            return load_symbol(library->folder, name, "ridgeline_kernel", why);
    failure_set(why, EXIT_USAGE, "there is no such family");
    return NULL;
}

/* An installation has only a link to this library in its libdir. */
static char *own_folder(failure *why) {
    Dl_info self;
    char *path = dladdr(family_names, &self) ? realpath(self.dli_fname, NULL) : NULL;
    if (path)
        *strrchr(path, '/') = '\0';
    else
        failure_set(why, EXIT_ENVIRONMENT,
                    "libridgeline cannot find its own file, beside which its kernels lie");
    return path;
}

static bool describe_card(const char *folder, rl_target target, rl_device *card, failure *why) {
    const device_module *module = target == RL_TARGET_EMULATED
                                      ? &host_module
                                      : load_symbol(folder, "modules/cuda", "ridgeline_cuda_module", why);
    if (!module)
        failure_prefix(why, "cannot load the device code");
    return module && module->describe_current(card, why);
}

typedef struct {
    rl_target target;
    rl_library *opened;
} opening;

static bool open_library(void *context, failure *why) {
    opening *self = context;
    if (self->target != RL_TARGET_CUDA && self->target != RL_TARGET_EMULATED)
        return refuse(why, EXIT_USAGE, "the target must be RL_TARGET_CUDA or RL_TARGET_EMULATED");
    char *folder = own_folder(why);
    rl_device card;
    if (folder && describe_card(folder, self->target, &card, why)) {
        self->opened = allocate_zeroed(1, sizeof *self->opened);
        self->opened->card = card;
        self->opened->folder = text_format("%s/%s", folder, self->target == RL_TARGET_CUDA ? "cuda" : "host");
    }
    free(folder);
    return self->opened;
}

rl_library *rl_open(rl_target target, rl_error *error) {
    opening self = {target, NULL};
    return library_enter(open_library, &self, error) ? self.opened : NULL;
}

typedef struct {
    rl_library *library;
    const char *path;
    int count;
} loading;

static bool load_winners(void *context, failure *why) {
    loading *self = context;
    if (!self->library || !self->path)
        return refuse(why, EXIT_USAGE, "the library or the path is NULL");
    return winners_read(&self->library->winners, self->path, self->library->card.name, &self->count, why);
}

int rl_load_winners(rl_library *library, const char *path, rl_error *error) {
    loading self = {library, path, 0};
    return library_enter(load_winners, &self, error) ? self.count : -1;
}

void rl_close(rl_library *library) {
    if (!library)
        return;
    winners_truncate(&library->winners, 0);
    free(library->winners.items);
    free(library->folder);
    free(library);
}
