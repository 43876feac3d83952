#include "plugin/plugin.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "case/accepts.h"
#include "plugin/candidates.h"
#include "plugin/interpretation.h"
#include "util/text.h"

enum { LONGEST_NAME = 60 };

static const rl_kernel *find_kernel(const char *path, int binding, plugin *loaded, failure *why) {
    if (access(path, R_OK) != 0) {
        failure_set(why, EXIT_USAGE, "cannot read the plug-in %s: %s", path, strerror(errno));
        return NULL;
    }
    /* dlopen would search the library path for a name without a slash. */
    char *explicit_path = text_format("%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(explicit_path, binding | RTLD_LOCAL);
    free(explicit_path);
    if (!library) {
        failure_set(why, EXIT_USAGE, "cannot load %s as a plug-in: %s", path, dlerror());
        if (!strstr(path, ".so"))
            TEXT_APPEND(why->text, ". A source file must end in .cu, .c or .py; --build serves others");
        return NULL;
    }
    *loaded = (plugin){.cuda_error = dlsym(library, "ridgeline_cuda_error")};
    const rl_kernel *kernel = dlsym(library, "ridgeline_kernel");
    if (!kernel)
        failure_set(why, EXIT_USAGE,
                    "%s is no plug-in: it does not export ridgeline_kernel (see RL_KERNEL in kernel.h)",
                    path);
    return kernel;
}

bool plugin_check_kernel(const rl_kernel *kernel, failure *why) {
    if (!kernel->name || !kernel->name[0] || strlen(kernel->name) > LONGEST_NAME)
        return refuse(why, EXIT_USAGE, ".name must have 1 to %d characters", LONGEST_NAME);
    if (!kernel->launch)
        return refuse(why, EXIT_USAGE, ".launch is not set");
    if ((unsigned)kernel->role > RL_ROLE_YARDSTICK)
        return refuse(why, EXIT_USAGE, ".role is %d, which is no rl_role", (int)kernel->role);
    if (!kernel->accepts)
        return refuse(why, EXIT_USAGE, ".accepts is not set; the least it can be is \"gemm\"");
    if (!case_accepts_is_valid(kernel->accepts, why)) {
        failure_prefix(why, ".accepts");
        return false;
    }
    return true;
}

static bool load(const char *path, int binding, plugin *loaded, failure *why) {
    const rl_kernel *kernel = find_kernel(path, binding, loaded, why);
    if (!kernel)
        return false;
    if (kernel->abi_version != RL_ABI_VERSION)
        return refuse(why, EXIT_USAGE,
                      "%s has ABI version %u and this Ridgeline has %d. Start its RL_KERNEL with "
                      "RL_KERNEL_HEADER, and build it against this release's kernel.h",
                      path, kernel->abi_version, RL_ABI_VERSION);
    if (kernel->size > sizeof *kernel)
        return refuse(why, EXIT_USAGE, "%s was built against a newer kernel.h than this Ridgeline's", path);
    memcpy(&loaded->kernel, kernel, kernel->size);
    if (loaded->kernel.is_baseline)
        loaded->kernel.role = RL_ROLE_BASELINE;
    if (plugin_check_kernel(&loaded->kernel, why))
        return true;
    failure_prefix(why, "%s", path);
    return false;
}

bool plugin_load(const char *path, bool on_host, plugin *loaded, failure *why) {
    interpretation cuda = {.binding = RTLD_NOW};
    bool usable =
        (!on_host || interpretation_begin(path, &cuda, why)) && load(path, cuda.binding, loaded, why);
    if (usable && !loaded->kernel.list)
        loaded->kernel.list = offer_default_candidate;
    usable = usable && interpretation_wrap(&cuda, &loaded->kernel, why);
    interpretation_free(&cuda);
    return usable;
}
