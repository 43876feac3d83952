/* The part of `ridgeline selftest` that runs python/ridgeline/selftest_kernels.py. */
#ifndef RIDGELINE_CLI_SELFTEST_PYTHON_H
#define RIDGELINE_CLI_SELFTEST_PYTHON_H

#include "cli/selftest_score.h"
#include "run/request.h"
#include "store/store.h"

/* Prints its verdicts and adds to the counts. Where no interpreter can run them, it says so and succeeds. */
bool selftest_python(run_request request, store *db, selftest_score *total, failure *why);

#endif
