/* Runs one row's candidate again in a process of its own, as a reader of the report would. */
#ifndef RIDGELINE_RUN_SUPERVISOR_RERUN_H
#define RIDGELINE_RUN_SUPERVISOR_RERUN_H

#include "run/supervisor/loaded_worker.h"
#include "util/program.h"
#include "util/word_list.h"

/* The words after the program's name, for the row's own case or for its shrunk one. */
word_list rerun_arguments(const result_record *row, const rl_problem *problem, const loaded_worker *worker,
                          bool shrunk);

/* Runs Ridgeline, under the program in `wrapper` if that is not NULL. The card's lock stays with this run. */
program_output rerun(const char *folder, const char *const *wrapper, const word_list *arguments,
                     const char *const *more);

#endif
