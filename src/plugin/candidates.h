/* Asking a plug-in for its candidates. */
#ifndef RIDGELINE_PLUGIN_CANDIDATES_H
#define RIDGELINE_PLUGIN_CANDIDATES_H

#include "plugin/plugin.h"

typedef struct {
    rl_candidate *items; /* the default first; the caller frees them */
    size_t count;
} candidate_list;

/* False, with the reason, if the kernel declines. Candidates that break the case's split are left out. */
bool plugin_list(const plugin *from, const rl_problem *problem, const rl_device *limits, candidate_list *list,
                 failure *why);

/* Empty if the kernel has no such call or offers nothing. */
candidate_list plugin_list_neighbours(const plugin *from, const rl_problem *problem, const rl_device *limits,
                                      const rl_candidate *centre, uint64_t seed);

/* Asks for a candidate that `list` did not offer, by its name or its label. */
bool plugin_list_named(const plugin *from, const rl_problem *problem, const rl_device *limits,
                       const char *label, rl_candidate *found);

/* The `list` of a kernel that has none: one candidate, with the split that the case demands. */
int offer_default_candidate(rl_call *call);

#endif
