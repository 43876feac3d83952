/* The options that choose a device and kernels, shared by the subcommands that start a worker. */
#ifndef RIDGELINE_CLI_RUN_OPTIONS_H
#define RIDGELINE_CLI_RUN_OPTIONS_H

#include "cli/command.h"
#include "run/supervisor/run.h"

/* Reads whichever of `run`'s options were given. Free the request even after a failure. */
bool run_request_read(const arguments *given, run_request *request, failure *why);
void run_request_free(run_request *request);

#endif
