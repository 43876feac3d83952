#include "source/repository.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "source/git.h"
#include "util/files.h"
#include "util/text.h"

bool repository_find(const char *path, repository *self, failure *why) {
    char *resolved = path_resolved(path), *folder = resolved;
    while (strlen(folder) > 1 && !is_folder(folder))
        folder = dirname(folder);
    program_output root = GIT(folder, "rev-parse", "--show-toplevel");
    *self = (repository){0};
    if (root.status == 0) {
        program_output head = GIT(folder, "rev-parse", "--verify", "--quiet", "HEAD");
        TEXT_SET(self->root, "%s", root.text);
        TEXT_SET(self->commit, "%s", head.status == 0 ? head.text : "unknown");
        free(head.text);
    }
    free(root.text);
    free(resolved);
    if (root.status == PROGRAM_NOT_FOUND)
        return refuse(why, EXIT_ENVIRONMENT, "git is not installed");
    return root.status == 0 ||
           refuse(why, EXIT_USAGE, "%s lies in no repository that git can read (%s)", path, root.errors);
}

bool repository_resolve(const repository *self, const char *revision, char commit[COMMIT_SIZE],
                        failure *why) {
    /* A fresh clone has `main` only as origin/main. */
    for (int remote = 0; remote <= 1; remote++) {
        char *name = text_format("%s%s^{commit}", remote ? "origin/" : "", revision);
        program_output found = GIT(self->root, "rev-parse", "--verify", "--quiet", "--end-of-options", name);
        text_set(commit, COMMIT_SIZE, "%s", found.text);
        free(found.text);
        free(name);
        if (found.status == 0)
            return true;
    }
    return refuse(why, EXIT_USAGE, "%s has no commit '%s'. In a shallow clone, fetch it first", self->root,
                  revision);
}

bool repository_has_changes(const repository *self) {
    program_output changes = GIT(self->root, "status", "--porcelain", "--untracked-files=no", "--", ".",
                                 ":!*.db", ":!*.db-journal", ":!*report.md", ":!*report.html", ":!*.svg",
                                 ":!*.png", ":!*.gp", ":!*.dat", ":!*.npy", ":!*plots/latest");
    free(changes.text);
    return changes.status != 0 || changes.size > 0;
}

/* Which of the files `git ls-files` lists with that option, a line each. NULL for none. */
static char *list_files(const repository *self, const char *option, const word_list *files) {
    word_list command = {0};
    WORDS_ADD(&command, "--literal-pathspecs", "ls-files", option, "--exclude-standard", "--");
    size_t without_files = command.count;
    for (size_t i = 0; i < files->count; i++) {
        char *path = path_resolved(files->words[i]);
        if (path_within(self->root, path))
            WORDS_ADD(&command, path_within(self->root, path));
        free(path);
    }
    program_output listed = {0};
    if (command.count > without_files)
        listed = git_with_index(self->root, NULL, command.words);
    word_list_free(&command);
    if (listed.size)
        return listed.text;
    free(listed.text);
    return NULL;
}

bool repository_lacks_any(const repository *self, const word_list *files) {
    char *untracked = list_files(self, "--others", files);
    bool any = untracked != NULL;
    free(untracked);
    return any;
}

char *repository_first_tracked(const repository *self, const word_list *files) {
    char *tracked = list_files(self, "--cached", files);
    if (tracked)
        tracked[strcspn(tracked, "\n")] = '\0';
    return tracked;
}
