/* Paths, and whole files and folders. */
#ifndef RIDGELINE_UTIL_FILES_H
#define RIDGELINE_UTIL_FILES_H

#include <limits.h>

#include "util/failure.h"

/* The absolute path with its links resolved. Its end need not exist. The caller frees it. */
char *path_resolved(const char *path);

/* What follows `folder` in `path`, which is empty for the folder itself; NULL if it lies elsewhere. */
const char *path_within(const char *folder, const char *path);

/* These follow links, and are false for what is not there. */
bool is_folder(const char *path);
bool is_regular_file(const char *path);
bool is_same_file(const char *path, const char *other);

/* The caller frees the text. NULL, with errno set, on failure. */
char *file_read(const char *path);

/* Readers see the old file or the new one, never a part. */
bool file_replace(const char *path, const char *text, failure *why);

/* Like mkdir -p. */
bool make_directories(const char *path, failure *why);

/* Like mktemp -d. */
bool make_temporary_folder(char folder[PATH_MAX], failure *why);

/* Like rm -rf. */
void remove_tree(const char *path);

#endif
