#include "case/shipped.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "util/files.h"
#include "util/own_files.h"
#include "util/text.h"

static const char suite_suffix[] = ".suite";

char *shipped_path(const char *name) {
    if (name[0] == '.' || name[0] == '/' || strstr(name, ".."))
        return NULL;
    char *relative = text_format("suites/%s%s", name, strchr(name, '.') ? "" : suite_suffix);
    for (char *at = relative; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    char *path = data_path(relative);
    free(relative);
    if (is_regular_file(path))
        return path;
    free(path);
    return NULL;
}

static void visit_folder(const char *prefix, void (*visit)(void *, const char *, const char *),
                         void *context) {
    char *relative = text_format("suites/%s", prefix), *folder = data_path(relative);
    struct dirent **files = NULL;
    int count = scandir(folder, &files, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *file = files[i]->d_name, *suffix = strrchr(file, '.');
        if (suffix && strcmp(suffix, suite_suffix) == 0) {
            char *name = text_format("%s%.*s", prefix, (int)(suffix - file), file);
            char *path = text_format("%s%s", folder, file);
            visit(context, name, path);
            free(name);
            free(path);
        }
        free(files[i]);
    }
    free(files);
    free(folder);
    free(relative);
}

void for_each_shipped_suite(void (*visit)(void *context, const char *name, const char *path), void *context) {
    visit_folder("", visit, context);
    visit_folder("targets/", visit, context);
}
