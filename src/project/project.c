#include "project/project.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "util/files.h"
#include "util/memory.h"
#include "util/text.h"

static char *filled_in(const char *text, const project_template *chosen) {
    const char *const values[][2] = {
        {"@PLUGIN@", chosen->plugin}, {"@PACKAGES@\n", chosen->packages}, {"@TARGETS@", chosen->targets}};
    char *result = text_copy(text);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        for (const char *found; (found = strstr(result, values[i][0]));) {
            char *next = text_format("%.*s%s%s", (int)(found - result), result, values[i][1],
                                     found + strlen(values[i][0]));
            free(result);
            result = next;
        }
    }
    return result;
}

static bool exists(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}

static bool are_absent(const template_file *files, const char *folder, failure *why) {
    bool fine = true;
    for (; fine && files->path; files++) {
        char *path = text_format("%s/%s", folder, files->path);
        fine = !exists(path) || !strcmp(files->path, "README.md") || !strcmp(files->path, ".gitignore") ||
               refuse(why, EXIT_USAGE, "%s exists, so nothing was written", path);
        free(path);
    }
    return fine;
}

static bool write_file(const char *path, const char *text, const project_template *chosen, failure *why) {
    char *parent = text_format("%.*s", (int)(strrchr(path, '/') - path), path),
         *whole = filled_in(text, chosen);
    bool fine = make_directories(parent, why) && file_replace(path, whole, why);
    free(whole);
    free(parent);
    return fine;
}

static bool write_files(const template_file *files, const project_template *chosen, const char *folder,
                        failure *why) {
    bool fine = true;
    for (; fine && files->path; files++) {
        char *path = text_format("%s/%s", folder, files->path);
        bool kept = exists(path);
        fine = kept || write_file(path, files->text, chosen, why);
        if (fine)
            printf("%s %s\n", kept ? "kept " : "wrote", path);
        free(path);
    }
    return fine;
}

bool project_write(const project_template *chosen, const char *folder, failure *why) {
    if (!folder[0])
        return refuse(why, EXIT_USAGE, "the folder's name is empty");
    return are_absent(chosen->files, folder, why) && are_absent(common_template_files, folder, why) &&
           write_files(chosen->files, chosen, folder, why) &&
           write_files(common_template_files, chosen, folder, why);
}
