/* ridgeline merge */
#include <stdio.h>

#include "cli/command.h"
#include "store/merge.h"
#include "store/store.h"
#include "util/files.h"

/* A mistyped name should stop the merge before it creates or changes anything. */
static bool check_sources(const arguments *given, failure *why) {
    for (size_t i = 0; i < given->operand_count; i++) {
        store *source = store_open(given->operands[i], STORE_READ, why);
        if (!source)
            return false;
        store_close(source);
    }
    return true;
}

static bool merge_file(store *db, const char *path, failure *why) {
    if (is_same_file(path, store_path(db))) {
        printf("%s: left out, since it is the database merged into\n", path);
        return true;
    }
    merge_counts counts;
    store *source = store_open(path, STORE_READ, why);
    bool merged = source && store_merge(db, source, &counts, why);
    store_close(source);
    if (merged)
        printf("%s: runs added: %lld, already there: %lld; cases added: %lld\n", path,
               (long long)counts.new_runs, (long long)counts.known_runs, (long long)counts.new_entries);
    return merged;
}

static int run_merge(const arguments *given) {
    failure why;
    if (!check_sources(given, &why))
        return failure_report(&why);
    store *db = store_open(option_text(given, "db", STORE_DEFAULT_PATH), STORE_WRITE, &why);
    bool merged = db != NULL;
    for (size_t i = 0; merged && i < given->operand_count; i++)
        merged = merge_file(db, given->operands[i], &why);
    store_close(db);
    return merged ? EXIT_FINE : failure_report(&why);
}

const command merge_command = {
    .name = "merge",
    .operands = "DB...",
    .summary = "Add the runs of other databases to this one",
    .description =
        "Each run keeps its card and its UUID, so merging again adds only what is new. The other files\n"
        "are left as they are. Afterwards a report on any shard covers all shards of that suite.\n\n"
        "  ridgeline merge shards/*.db && ridgeline report",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .options = (const option[]){DB_OPTION, {0}},
    .run = run_merge,
};
