#include "plugin/plugin.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "case/accepts.h"
#include "case/case.h"
#include "ops/operation.h"
#include "plugin/interpretation.h"
#include "plugin/watch.h"
#include "util/memory.h"
#include "util/text.h"

enum { MOST_CANDIDATES = 4096, LONGEST_NAME = 60 };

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

static int offer_default(rl_call *call);

bool plugin_load(const char *path, bool on_host, plugin *loaded, failure *why) {
    interpretation cuda = {.binding = RTLD_NOW};
    bool usable =
        (!on_host || interpretation_begin(path, &cuda, why)) && load(path, cuda.binding, loaded, why);
    if (usable && !loaded->kernel.list)
        loaded->kernel.list = offer_default;
    usable = usable && interpretation_wrap(&cuda, &loaded->kernel, why);
    interpretation_free(&cuda);
    return usable;
}

void split_label(const char *name, int split_k, rl_split_mode mode, char label[CANDIDATE_LABEL_SIZE]) {
    static const char *const modes[] = {"split", "serial", "parallel", "stream"};
    text_set(label, CANDIDATE_LABEL_SIZE, "%s", name);
    if (split_k > 1 || mode != RL_SPLIT_AUTO)
        text_append(label, CANDIDATE_LABEL_SIZE, "/%s", modes[(size_t)mode < COUNT_OF(modes) ? mode : 0]);
    if (split_k > 1)
        text_append(label, CANDIDATE_LABEL_SIZE, "%d", split_k);
}

void candidate_label(const rl_candidate *candidate, char label[CANDIDATE_LABEL_SIZE]) {
    split_label(candidate->name, candidate->split_k, candidate->split_mode, label);
}

bool candidate_matches(const rl_candidate *candidate, const char *glob) {
    char label[CANDIDATE_LABEL_SIZE];
    candidate_label(candidate, label);
    return strcmp(glob, label) == 0 || fnmatch(glob, label, 0) == 0 || fnmatch(glob, candidate->name, 0) == 0;
}

typedef struct {
    candidate_list *list;
    rl_split demanded;
    unsigned flags, idle_flags; /* the second mean nothing for the operation */
    bool drops_repeats;         /* instead of renaming them */
    size_t offered;
    rl_problem asked;
} collector;

static bool keeps_split(const rl_candidate *candidate, rl_split demanded) {
    int count = candidate->split_k > 1 ? candidate->split_k : 1;
    if (demanded.count && demanded.count != count)
        return false;
    bool nothing_to_reduce = demanded.count == 1 && demanded.mode != RL_SPLIT_STREAM;
    return demanded.mode == RL_SPLIT_AUTO || demanded.mode == candidate->split_mode || nothing_to_reduce;
}

static bool is_listed(const candidate_list *list, const rl_candidate *candidate) {
    for (const rl_candidate *other = list->items; other && other < list->items + list->count; other++)
        if (other->split_k == candidate->split_k && strcmp(other->name, candidate->name) == 0 &&
            other->split_mode == candidate->split_mode)
            return true;
    return false;
}

static void collect(rl_call *call, const rl_candidate *offered, size_t size) {
    collector *into = call->harness;
    rl_candidate candidate = {0};
    memcpy(&candidate, offered, size < sizeof candidate ? size : sizeof candidate);
    candidate.name[sizeof candidate.name - 1] = candidate.notes[sizeof candidate.notes - 1] = '\0';
    if (!candidate.name[0])
        TEXT_SET(candidate.name, "default");
    candidate.flags = (candidate.flags | into->flags) & ~into->idle_flags;
    into->offered++;
    if (!keeps_split(&candidate, into->demanded) || into->list->count == MOST_CANDIDATES ||
        (into->drops_repeats && is_listed(into->list, &candidate)))
        return;
    char name[sizeof candidate.name];
    TEXT_SET(name, "%s", candidate.name);
    for (int copy = 2; is_listed(into->list, &candidate); copy++)
        TEXT_SET(candidate.name, "%.56s#%d", name, copy);
    *ARRAY_PUSH(into->list->items, into->list->count) = candidate;
}

static int offer_default(rl_call *call) {
    const collector *into = call->harness;
    rl_offer(call, &(rl_candidate){.split_k = (int)into->demanded.count, .split_mode = into->demanded.mode});
    return 0;
}

static rl_call begin_listing(const plugin *from, const rl_problem *problem, const rl_device *limits,
                             candidate_list *list, collector *into) {
    *list = (candidate_list){0};
    *into = (collector){.list = list,
                        .flags = from->kernel.flags,
                        .idle_flags = problem->op == RL_OP_GROUPED ? 0 : RL_HOST_OFFSETS,
                        .asked = *problem};
    if (operation_of(problem)->split)
        into->demanded = *operation_of(problem)->split(&into->asked);
    watch_subject subject = watch_subject_for(from->index, NULL);
    watch_enter(&subject, "list");
    return (rl_call){
        .problem = &into->asked, .device = limits, .offer = collect, .harness = into, .state = from->context};
}

candidate_list plugin_list_neighbours(const plugin *from, const rl_problem *problem, const rl_device *limits,
                                      const rl_candidate *centre, uint64_t seed) {
    candidate_list list = {0};
    if (!from->kernel.list_neighbours)
        return list;
    collector into;
    rl_call call = begin_listing(from, problem, limits, &list, &into);
    into.drops_repeats = true;
    call.candidate = centre;
    call.seed = seed;
    if (from->kernel.list_neighbours(&call) != 0)
        list.count = 0;
    watch_leave();
    return list;
}

bool plugin_list_named(const plugin *from, const rl_problem *problem, const rl_device *limits,
                       const char *label, rl_candidate *found) {
    if (!from->kernel.list_named || !label[0])
        return false;
    char name[sizeof found->name], offered[CANDIDATE_LABEL_SIZE];
    TEXT_SET(name, "%.*s", (int)strcspn(label, "/"), label);
    candidate_list list;
    collector into;
    rl_call call = begin_listing(from, problem, limits, &list, &into);
    into.drops_repeats = true;
    bool declined = from->kernel.list_named(&call, name) != 0, known = false;
    watch_leave();
    for (size_t i = 0; i < list.count && !declined && !known; i++) {
        *found = list.items[i];
        candidate_label(found, offered);
        known = strcmp(offered, label) == 0 || strcmp(found->name, label) == 0;
    }
    free(list.items);
    return known;
}

bool plugin_list(const plugin *from, const rl_problem *problem, const rl_device *limits, candidate_list *list,
                 failure *why) {
    *list = (candidate_list){0};
    if (case_accepted_by(problem, from->kernel.accepts, why) != CASE_ACCEPTED)
        return false;
    collector into;
    rl_call call = begin_listing(from, problem, limits, list, &into);
    int declined = from->kernel.list ? from->kernel.list(&call) : offer_default(&call);
    watch_leave();
    if (!declined && list->count)
        return true;
    free(list->items);
    *list = (candidate_list){0};
    if (declined)
        return refuse(why, EXIT_ENVIRONMENT, "%.500s",
                      call.message[0] ? call.message : "declined, giving no reason");
    return refuse(why, EXIT_ENVIRONMENT,
                  into.offered ? "no candidate has the split that the case demands" : "offers no candidate");
}
