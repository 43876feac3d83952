#include "util/files.h"

#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/text.h"

char *path_resolved(const char *path) {
    char *resolved = realpath(path, NULL);
    if (resolved || strcmp(path, ".") == 0)
        return resolved ? resolved : text_copy(path);
    char *start = text_copy(path), *end = text_copy(path), *folder = path_resolved(dirname(start));
    resolved = text_format("%s/%s", strcmp(folder, "/") == 0 ? "" : folder, basename(end));
    free(folder);
    free(end);
    free(start);
    return resolved;
}

const char *path_within(const char *folder, const char *path) {
    size_t length = strlen(folder);
    if (strncmp(folder, path, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length + (path[length] == '/');
}

bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool is_regular_file(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

bool is_same_file(const char *path, const char *other) {
    struct stat first, second;
    return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

char *file_read(const char *path) {
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text = NULL;
    size_t capacity = 0;
    if (getdelim(&text, &capacity, '\0', file) < 0) {
        free(text);
        text = ferror(file) ? NULL : text_copy("");
    }
    int error = errno;
    fclose(file);
    errno = error;
    return text;
}

bool file_replace(const char *path, const char *text, failure *why) {
    char *draft = text_format("%s.%d", path, (int)getpid());
    FILE *file = fopen(draft, "we");
    bool written = file && fputs(text, file) >= 0;
    written = file && fclose(file) == 0 && written && rename(draft, path) == 0;
    if (!written) {
        failure_set(why, EXIT_ENVIRONMENT, "cannot write %s: %s", path, strerror(errno));
        remove(draft);
    }
    free(draft);
    return written;
}

bool make_directories(const char *path, failure *why) {
    char *partial = text_format("%s/", path);
    bool made = true;
    for (char *slash = strchr(partial + 1, '/'); slash && made; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            made = refuse(why, EXIT_ENVIRONMENT, "cannot create the folder %s: %s", partial, strerror(errno));
        *slash = '/';
    }
    if (made && access(partial, F_OK) != 0)
        made = refuse(why, EXIT_ENVIRONMENT, "cannot use %s as a folder: %s", path, strerror(errno));
    free(partial);
    return made;
}

bool make_temporary_folder(char folder[PATH_MAX], failure *why) {
    const char *parent = getenv("TMPDIR");
    text_set(folder, PATH_MAX, "%s/ridgeline-XXXXXX", parent && *parent ? parent : "/tmp");
    return mkdtemp(folder) || refuse(why, EXIT_ENVIRONMENT, "cannot create %s: %s", folder, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_tree(const char *path) {
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
