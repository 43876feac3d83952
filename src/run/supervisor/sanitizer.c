#include "run/supervisor/sanitizer.h"

#include <math.h>
#include <stdlib.h>

#include "run/supervisor/rerun.h"
#include "run/supervisor/sanitizer_log.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/text.h"

/* The toolkit's folder is often not on the path. NULL if it is in neither. */
static const char *find_tool(void) {
    static char in_toolkit[PATH_MAX];
    const char *cuda_home = getenv("CUDA_HOME");
    TEXT_SET(in_toolkit, "%s/bin/compute-sanitizer", cuda_home && *cuda_home ? cuda_home : "/usr/local/cuda");
    const char *places[] = {"compute-sanitizer", in_toolkit};
    char output[64];
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (program_run(".", (const char *const[]){places[i], "--version", NULL}, output, sizeof output) == 0)
            return places[i];
    return NULL;
}

bool sanitizer_is_usable(int device_index, failure *why) {
    if (device_index == DEVICE_HOST)
        return refuse(why, EXIT_USAGE,
                      "--sanitize needs a GPU; the emulator looks for races and bad addresses without it");
    return find_tool() ||
           refuse(why, EXIT_ENVIRONMENT,
                  "--sanitize needs compute-sanitizer, which is neither on the path nor in the CUDA Toolkit");
}

static bool run_tool(const char *tool, const word_list *arguments, bool may_fail, sanitizer_log *read,
                     failure *why) {
    char folder[PATH_MAX], log_path[PATH_MAX];
    if (!make_temporary_folder(folder, why))
        return false;
    TEXT_SET(log_path, "%s/log", folder);
    const char *const wrapper[] = {find_tool(), "--tool",
                                   tool,        "--target-processes",
                                   "all",       "--report-api-errors",
                                   "no",        "--show-backtrace",
                                   "no",        "--print-limit",
                                   "20",        "--log-file",
                                   log_path,    NULL};
    program_output output =
        rerun(folder, wrapper, arguments, (const char *const[]){"--launch-once", "--timeout", "600", NULL});
    char *text = file_read(log_path);
    *read = sanitizer_log_read(text ? text : "");
    free(text);
    free(output.text);
    remove_tree(folder);
    return read->error[0] || may_fail || (read->is_clean && output.status == 0) ||
           refuse(why, EXIT_ENVIRONMENT, "compute-sanitizer's %s could not check '%s': %s", tool,
                  arguments->words[1], read->trouble[0] ? read->trouble : output.errors);
}

static void condemn(result_record *row, const char *tool, const char *finding) {
    if (row->status == STATUS_OK) {
        row->status = STATUS_WRONG;
        TEXT_SET(row->reason, "the result was right, but compute-sanitizer's %s reports an error", tool);
        free(row->samples);
        row->samples = NULL;
        row->sample_count = 0;
        row->time_us = row->time_lo_us = row->time_hi_us = NAN;
    }
    /* A cause that gave the kernel's own values stays: the finding may be a second fault. */
    char earlier[CAUSE_SIZE] = "";
    if (row->checked.cause > CAUSE_PARTIAL && row->checked.cause != CAUSE_VARYING)
        TEXT_SET(earlier, "; also, %s", row->checked.diagnosis);
    TEXT_SET(row->checked.diagnosis, "%s finds %s%s", tool, finding, earlier);
    row->failed_in_sanitizer = true;
}

bool sanitize_row(result_record *row, const rl_problem *problem, const loaded_worker *worker, failure *why) {
    static const char *const tools[] = {"memcheck", "racecheck"};
    word_list arguments = rerun_arguments(row, problem, worker, row->checked.shrunk_case[0]);
    sanitizer_log read = {0};
    bool checked = true;
    for (size_t i = 0; i < COUNT_OF(tools) && checked && !read.error[0]; i++) {
        checked = run_tool(tools[i], &arguments, result_is_failure(row), &read, why);
        if (checked && read.error[0])
            condemn(row, tools[i], read.error);
        else if (checked && read.warning[0])
            TEXT_APPEND(row->notes, "%s%s warns of %s", row->notes[0] ? "; " : "", tools[i], read.warning);
    }
    word_list_free(&arguments);
    return checked;
}

/* The user's kernels, or Ridgeline's own where there are none. */
static rl_role role_under_test(const loaded_worker *worker) {
    for (size_t i = 0; i < worker->plugin_count; i++)
        if (worker->plugins[i].role == RL_ROLE_USER)
            return RL_ROLE_USER;
    return RL_ROLE_FAMILY;
}

bool sanitize_group(group_run *ran, const loaded_worker *worker, failure *why) {
    for (size_t i = 0; i < ran->result_count; i++) {
        result_record *row = &ran->results[i].record;
        const plugin_record *from = &worker->plugins[row->plugin];
        if (from->role == role_under_test(worker) && strcmp(from->variant, "current") == 0 &&
            row->config[0] && row->status != STATUS_SKIPPED && row->status != STATUS_TIMEOUT &&
            !sanitize_row(row, &ran->orders[ran->results[i].entry].problem, worker, why))
            return false;
    }
    return true;
}
