#include "cli/run_name.h"

#include <stdlib.h>
#include <string.h>

#include "source/repository.h"
#include "store/runs.h"
#include "store/sql.h"
#include "util/files.h"
#include "util/text.h"

static bool is_database_name(const char *name) {
    const char *ending = strrchr(name, '.');
    return (ending && strcmp(ending, ".db") == 0) || is_regular_file(name);
}

/* Branches and the like mean something only to git. A run from another machine names a folder that is not
 * here. */
static bool find_through_git(store *db, const char *name, const run_peer *peer, int64_t *run_id) {
    char commit[COMMIT_SIZE];
    repository home;
    failure ignored;
    return repository_find(peer->repository && is_folder(peer->repository) ? peer->repository : ".", &home,
                           &ignored) &&
           repository_resolve(&home, name, commit, &ignored) &&
           store_find_run(db, commit, peer->suite, run_id, &ignored);
}

store *open_named_run(const arguments *given, const char *name, const run_peer *peer, int64_t *run_id,
                      failure *why) {
    const char *path = option_text(given, "db", STORE_DEFAULT_PATH),
               *colon = name ? strrchr(name, ':') : NULL;
    char *before_colon = colon ? text_format("%.*s", (int)(colon - name), name) : NULL;
    if (name && is_database_name(name)) {
        path = name;
        name = NULL;
    } else if (colon && is_database_name(before_colon)) {
        path = before_colon;
        name = colon + 1;
    }
    const run_peer beside = peer ? *peer : (run_peer){0};
    store *db = store_open(path, STORE_READ, why);
    free(before_colon);
    if (db && !store_find_run(db, name, beside.suite, run_id, why) &&
        !(name && find_through_git(db, name, &beside, run_id))) {
        store_close(db);
        return NULL;
    }
    return db;
}

int64_t latest_run_here(store *db, int64_t latest) {
    repository here;
    failure ignored;
    if (!sql_scalar(db, "SELECT repository IS NOT NULL FROM runs WHERE run_id = %lld", (long long)latest) ||
        !repository_find(".", &here, &ignored))
        return latest;
    long long own = sql_scalar(db, "SELECT max(run_id) FROM runs WHERE repository = %Q", here.root);
    if (own && own != latest)
        notice("taking run %lld, the latest of this repository; run %lld is of another", own,
               (long long)latest);
    return own ? own : latest;
}
