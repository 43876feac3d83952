/* The way into the library for all but running. The harness's code is single-threaded, and ends the process
 * when memory runs out; here it runs under one lock, and a lack of memory becomes an error. */
#ifndef RIDGELINE_LIBRARY_ENTRY_H
#define RIDGELINE_LIBRARY_ENTRY_H

#include <ridgeline/ridgeline.h>

#include "util/failure.h"

bool library_enter(bool (*body)(void *context, failure *why), void *context, rl_error *error);

#endif
