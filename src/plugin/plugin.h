/* Loading plug-ins and asking them for candidates. Only the worker does either. */
#ifndef RIDGELINE_PLUGIN_PLUGIN_H
#define RIDGELINE_PLUGIN_PLUGIN_H

#include <ridgeline/kernel.h>

#include "util/failure.h"

/* A rule that a launch broke, other than those which the checker sees in memory. */
typedef struct {
    char text[256], cause[128];
} broken_rule;

/* Untimed steps around the launches of a kernel that does not write D itself. Failing, they do not return. */
typedef struct {
    void (*ready)(rl_call *call); /* once the inputs are final */
    void (*begin_capture)(rl_call *call);
    void (*end_capture)(rl_call *call, bool captured);
    /* Queues the copy of the latest result into D. */
    void (*collect)(rl_call *call, bool replayed, broken_rule *broken);
} launch_hooks;

/* From the prepare of a plug-in with hooks: the kernel has crashed, not declined. */
enum { PREPARE_CRASHED = -2 };

typedef struct {
    const launch_hooks *hooks; /* NULL for a shared object */
    void *context;             /* the `state` of its list call */
    const char *load_error;    /* if set, it stands for a kernel that would not load, and has only a name */
    rl_kernel kernel;          /* members that an older plug-in lacks are zero */
    const char *(*cuda_error)(void); /* NULL unless nvcc compiled it against this release; see kernel.h */
    int index;                       /* among the run's plug-ins */
} plugin;

/* On the host, a CUDA plug-in that leaves the runtime to a shared library becomes an emulated one. */
bool plugin_load(const char *path, bool on_host, plugin *loaded, failure *why);

/* Whether its name, role, launch and accepts are valid. */
bool plugin_check_kernel(const rl_kernel *kernel, failure *why);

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

enum { CANDIDATE_LABEL_SIZE = 96 };

/* The name with its split, such as "128x128x64/parallel4": --config takes it to pin one candidate. */
void candidate_label(const rl_candidate *candidate, char label[CANDIDATE_LABEL_SIZE]);
void split_label(const char *name, int split_k, rl_split_mode mode, char label[CANDIDATE_LABEL_SIZE]);

/* Whether a --config glob selects the candidate, by its name or its label. */
bool candidate_matches(const rl_candidate *candidate, const char *glob);

#endif
