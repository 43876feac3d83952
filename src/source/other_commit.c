#include "source/other_commit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "source/cache.h"
#include "source/git.h"
#include "util/files.h"
#include "util/hash.h"
#include "util/text.h"

/* Through an index of our own: `git archive` would leave out what is marked export-ignore. */
static bool copy_files(const char *root, const char *commit, const char *tree, const char *index,
                       failure *why) {
    char *prefix = text_format("--prefix=%s/", tree);
    remove(index);
    program_output done = git_with_index(
        root, index,
        (const char *[]){"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c",
                         "core.fsmonitor=false", "read-tree", "--no-recurse-submodules", commit, NULL});
    if (done.status == 0) {
        free(done.text);
        done =
            git_with_index(root, index, (const char *[]){"checkout-index", "--all", "--force", prefix, NULL});
    }
    free(done.text);
    free(prefix);
    return done.status == 0 ||
           refuse(why, EXIT_ENVIRONMENT, "cannot copy commit %.12s of %s: %s", commit, root, done.errors);
}

/* A submodule that the work tree has not checked out stays empty here too. */
static bool copy_commit(const char *root, const char *commit, const char *tree, const char *index,
                        failure *why) {
    if (!make_directories(tree, why) || !copy_files(root, commit, tree, index, why))
        return false;
    program_output entries = GIT(root, "ls-tree", "-r", "-z", commit);
    bool fine = true;
    for (char *entry = entries.text; fine && entry < entries.text + entries.size;
         entry += strlen(entry) + 1) {
        char inner_commit[COMMIT_SIZE], inner_root[PATH_MAX], inner_tree[PATH_MAX], marker[PATH_MAX];
        const char *tab = strchr(entry, '\t');
        if (!tab || sscanf(entry, "160000 commit %64s", inner_commit) != 1)
            continue;
        TEXT_SET(inner_root, "%s/%s", root, tab + 1);
        TEXT_SET(inner_tree, "%s/%s", tree, tab + 1);
        TEXT_SET(marker, "%s/.git", inner_root);
        fine = access(marker, F_OK) != 0 || copy_commit(inner_root, inner_commit, inner_tree, index, why);
    }
    free(entries.text);
    return fine;
}

static bool fill_tree(const repository *home, const char *folder, const other_commit *self, failure *why) {
    char draft[PATH_MAX], index[PATH_MAX];
    TEXT_SET(draft, "%s/draft", folder);
    TEXT_SET(index, "%s/index", folder);
    remove_tree(draft);
    return copy_commit(home->root, self->commit, draft, index, why) &&
           (rename(draft, self->tree) == 0 ||
            refuse(why, EXIT_ENVIRONMENT, "cannot create %s: %s", self->tree, strerror(errno)));
}

bool other_commit_export(const repository *home, const char *revision, const char *purpose,
                         other_commit *self, failure *why) {
    char *commits =
        repository_resolve(home, revision, self->commit, why) ? cache_folder("commits", why) : NULL;
    if (!commits)
        return false;
    char folder[PATH_MAX];
    uint64_t key = hash_bytes(hash_text(HASH_START, home->root), purpose, strlen(purpose));
    TEXT_SET(folder, "%s/%016" PRIx64 "-%s", commits, key, self->commit);
    TEXT_SET(self->tree, "%s/tree", folder);
    cache_touch(folder);
    cache_prune(commits);
    free(commits);
    if (!make_directories(folder, why))
        return false;
    self->lock = open(folder, O_RDONLY | O_CLOEXEC);
    flock(self->lock, LOCK_EX);
    if (access(self->tree, F_OK) == 0 || fill_tree(home, folder, self, why))
        return true;
    other_commit_release(self);
    return false;
}

void other_commit_release(other_commit *self) {
    close(self->lock);
    self->lock = -1;
}
