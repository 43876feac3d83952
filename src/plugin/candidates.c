#include "plugin/candidates.h"

#include <stdlib.h>
#include <string.h>

#include "case/accepts.h"
#include "ops/operation.h"
#include "plugin/label.h"
#include "plugin/watch.h"
#include "util/memory.h"
#include "util/text.h"

enum { MOST_CANDIDATES = 4096 };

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

int offer_default_candidate(rl_call *call) {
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
    int declined = from->kernel.list ? from->kernel.list(&call) : offer_default_candidate(&call);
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
