/* What `--plugin FILE[:NAME]` names, and how each kind of file becomes something that the worker can load. */
#ifndef RIDGELINE_SOURCE_PLUGIN_SOURCE_H
#define RIDGELINE_SOURCE_PLUGIN_SOURCE_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "util/failure.h"
#include "util/word_list.h"

typedef struct plugin_source plugin_source;

typedef struct {
    int compute_capability; /* of the card; 0 for the host */
    /* Both NULL, unless the file lies in `exported`, a copy of another commit of `work_tree`. */
    const char *work_tree, *exported;
} source_target;

typedef struct {
    const char *suffix;
    bool takes_name;
    bool is_python; /* the worker is then an interpreter, which loads the file itself */
    /* Sets the members that plugin_source lists as the kind's. */
    bool (*prepare)(plugin_source *self, const source_target *target, failure *why);
} plugin_kind;

struct plugin_source {
    const plugin_kind *kind;
    char typed[PATH_MAX]; /* FILE[:NAME]: it is stored, and printed in messages and commands */
    char file[PATH_MAX], name[256];

    /* The kind's. */
    char loaded[PATH_MAX]; /* the shared object that the worker loads */
    uint64_t hash;         /* changes with the code, and not with its place: it keys the winners of tuning */
    char compiler[1024];   /* its version and flags, for the record; may be empty */
    char work_tree[PATH_MAX], exported[PATH_MAX]; /* the target's, where imports are found only on loading */
    word_list inputs; /* files that belong in the commit: the run is dirty if git does not track one */
};

/* Sets the kind, the file and the name, and touches no file. */
bool plugin_source_parse(const char *typed, plugin_source *self, failure *why);

bool plugin_source_prepare(plugin_source *self, const source_target *target, failure *why);

void plugin_source_free(plugin_source *self);

#endif
