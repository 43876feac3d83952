#include "util/own_files.h"

#include <stdlib.h>
#include <string.h>

#include "util/text.h"

static const char *given_executable;

void executable_path_set(const char *path) {
    given_executable = path;
}

char *executable_path(void) {
    if (given_executable)
        return text_copy(given_executable);
    char *path = realpath("/proc/self/exe", NULL);
    return path ? path : text_copy("/proc/self/exe");
}

static char *own_path(const char *kind, const char *relative) {
    char *folder = executable_path();
    *strrchr(folder, '/') = '\0';
    char *path = text_format("%s/%s/%s", folder, kind, relative);
    free(folder);
    return path;
}

char *library_path(const char *relative) {
    return own_path("lib", relative);
}

char *data_path(const char *relative) {
    return own_path("share", relative);
}
