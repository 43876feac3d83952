/* How the supervisor starts a Python interpreter as its worker. */
#ifndef RIDGELINE_RUN_SUPERVISOR_PYTHON_COMMAND_H
#define RIDGELINE_RUN_SUPERVISOR_PYTHON_COMMAND_H

#include "run/request.h"
#include "util/word_list.h"

/* Empty if none of the run's plug-ins is in Python. */
word_list python_command(const run_request *request);

#endif
