/* Where Ridgeline's own parts are. The caller frees the paths. */
#ifndef RIDGELINE_UTIL_OWN_FILES_H
#define RIDGELINE_UTIL_OWN_FILES_H

char *executable_path(void);
/* For a worker whose process is another program's. The path must last. */
void executable_path_set(const char *path);

/* Plug-ins ("cuda", "host", "selftest") and device modules ("modules") are in lib/ beside the
 * executable. Once installed, bin/ridgeline is a link to it. */
char *library_path(const char *relative);

/* Shipped data ("suites"): in share/ beside the executable. */
char *data_path(const char *relative);

#endif
