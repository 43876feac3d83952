#include "source/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "util/files.h"
#include "util/hash.h"
#include "util/memory.h"
#include "util/text.h"

extern const char kernel_h[];

enum { KEPT_SECONDS = 14 * 24 * 3600 };

char *cache_folder(const char *name, failure *why) {
    static const char *const places[][2] = {
        {"RIDGELINE_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/ridgeline"}, {"HOME", "/.cache/ridgeline"}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *start = getenv(places[i][0]);
        if (!start || !start[0])
            continue;
        char *path = text_format("%s%s/%s", start, places[i][1], name);
        char *resolved = make_directories(path, why) ? path_resolved(path) : NULL;
        if (!resolved)
            TEXT_APPEND(why->text, " (RIDGELINE_CACHE_DIR names another place for the cache)");
        free(path);
        return resolved;
    }
    failure_set(why, EXIT_ENVIRONMENT, "there is no place for the cache: set HOME or RIDGELINE_CACHE_DIR");
    return NULL;
}

char *cache_include_folder(failure *why) {
    char name[64];
    TEXT_SET(name, "include/%016" PRIx64 "/ridgeline", hash_bytes(HASH_START, kernel_h, strlen(kernel_h)));
    char *folder = cache_folder(name, why);
    if (!folder)
        return NULL;
    char *path = text_format("%s/kernel.h", folder);
    bool present = access(path, R_OK) == 0 || file_replace(path, kernel_h, why);
    free(path);
    *strrchr(folder, '/') = '\0';
    if (present)
        return folder;
    free(folder);
    return NULL;
}

void cache_touch(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

void cache_prune(const char *folder) {
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char *path = text_format("%s/%s", folder, entry->d_name);
        struct stat facts;
        /* Our names start with a hash. The folder may hold the user's own files too. */
        if (strspn(entry->d_name, "0123456789abcdef") == 16 && entry->d_name[16] == '-' &&
            lstat(path, &facts) == 0 && facts.st_mtime < time(NULL) - KEPT_SECONDS)
            remove_tree(path);
        free(path);
    }
    closedir(listing);
}
