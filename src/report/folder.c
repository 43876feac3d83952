#include "report/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/files.h"
#include "util/memory.h"
#include "util/text.h"

#define DRAFT ".report-draft"

typedef struct {
    char **items;
    size_t count;
} name_list;

static void free_names(name_list names) {
    for (size_t i = 0; i < names.count; i++)
        free(names.items[i]);
    free(names.items);
}

static name_list list_draft(const report_folder *self) {
    name_list names = {0};
    DIR *draft = opendir(self->draft_path);
    for (struct dirent *file; draft && (file = readdir(draft));)
        if (strcmp(file->d_name, ".") != 0 && strcmp(file->d_name, "..") != 0)
            *ARRAY_PUSH(names.items, names.count) = text_format(DRAFT "/%s", file->d_name);
    if (draft)
        closedir(draft);
    return names;
}

/* The files of the figures that the published draw.gp names, and itself. */
static name_list list_published_figures(const report_folder *self) {
    static const char *const endings[] = {"png", "svg", "gp", "dat"};
    name_list names = {0};
    char *path = text_format("%s/draw.gp", self->path), line[512], name[64], after = '\0';
    FILE *script = fopen(path, "re");
    free(path);
    while (script && fgets(line, sizeof line, script)) {
        const char *load = strstr(line, "; load '");
        if (load && sscanf(load, "; load '%63[a-z0-9-].gp%c", name, &after) == 2 && after == '\'')
            for (size_t i = 0; i < COUNT_OF(endings); i++)
                *ARRAY_PUSH(names.items, names.count) = text_format("%s.%s", name, endings[i]);
    }
    if (names.count > 0)
        *ARRAY_PUSH(names.items, names.count) = text_copy("draw.gp");
    if (script)
        fclose(script);
    return names;
}

static void remove_draft(const report_folder *self) {
    name_list files = list_draft(self);
    for (size_t i = 0; i < files.count; i++)
        unlinkat(self->handle, files.items[i], 0);
    free_names(files);
    rmdir(self->draft_path);
}

void folder_fail(report_folder *self, const char *format, ...) {
    char cause[768];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    if (!self->failed)
        failure_set(&self->error, EXIT_ENVIRONMENT, "cannot write the report in %s: %s", self->path, cause);
    self->failed = true;
}

static void keep_errno(report_folder *self) {
    folder_fail(self, "%s", strerror(errno));
}

bool folder_open(report_folder *self, const char *path, failure *why) {
    if (!make_directories(path, why))
        return false;
    *self = (report_folder){.path = text_copy(path),
                            .draft_path = text_format("%s/" DRAFT, path),
                            .handle = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    flock(self->handle,
          LOCK_EX);     /* some network file systems cannot, and then writers must take turns unaided */
    remove_draft(self); /* of a report that was killed */
    if (self->handle >= 0 && mkdir(self->draft_path, 0777) == 0)
        return true;
    keep_errno(self);
    *why = self->error;
    folder_close(self);
    return false;
}

void folder_close(report_folder *self) {
    remove_draft(self);
    close(self->handle);
    free(self->draft_path);
    free(self->path);
}

FILE *folder_file_open(report_folder *self, const char *name, const char *ending) {
    char *path = text_format("%s/%s.%s", self->draft_path, name, ending);
    FILE *file = fopen(path, "we");
    if (!file) {
        keep_errno(self);
        file = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    }
    free(path);
    return file;
}

void folder_file_close(report_folder *self, FILE *file) {
    bool damaged = ferror(file);
    if (fclose(file) != 0 || damaged)
        keep_errno(self);
}

bool folder_has_pictures(const report_folder *self) {
    name_list figures = list_published_figures(self);
    bool found = figures.count > 0 && faccessat(self->handle, figures.items[0], F_OK, 0) == 0;
    free_names(figures);
    return found;
}

static bool is_drafted(name_list drafts, const char *name) {
    for (size_t i = 0; i < drafts.count; i++)
        if (strcmp(drafts.items[i] + sizeof DRAFT, name) == 0)
            return true;
    return false;
}

/* Renaming needs no room on the disk, and every signal that can wait does. */
static void move_into_place(report_folder *self) {
    name_list drafts = list_draft(self), earlier = list_published_figures(self);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    for (size_t i = 0; i < drafts.count; i++)
        if (renameat(self->handle, drafts.items[i], self->handle, drafts.items[i] + sizeof DRAFT) != 0)
            keep_errno(self);
    for (size_t i = 0; i < earlier.count; i++)
        if (!is_drafted(drafts, earlier.items[i]))
            unlinkat(self->handle, earlier.items[i], 0);
    sigprocmask(SIG_SETMASK, &before, NULL);
    free_names(earlier);
    free_names(drafts);
}

bool folder_publish(report_folder *self, failure *why) {
    if (self->failed)
        TEXT_APPEND(self->error.text, "; what was there is kept");
    else
        move_into_place(self);
    if (self->failed)
        *why = self->error;
    return !self->failed;
}
