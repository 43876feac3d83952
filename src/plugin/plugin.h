/* Loading plug-ins, which the supervisor never does. */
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

#endif
