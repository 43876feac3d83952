#include "run/supervisor/rerun.h"

#include <inttypes.h>
#include <stdlib.h>

#include "case/case.h"
#include "plugin/label.h"
#include "util/own_files.h"
#include "util/text.h"

static void add_kernel(word_list *words, const result_record *row, const loaded_worker *worker) {
    const plugin_record *culprit = &worker->plugins[row->plugin];
    const plugin_origin *origin = &worker->origins[row->plugin];
    bool is_current = strcmp(culprit->variant, "current") == 0;
    if (origin->from_user || !is_current)
        WORDS_ADD(words, "--plugin", culprit->path);
    if (origin->source && worker->request->build)
        WORDS_ADD(words, "--build", worker->request->build);
    if (origin->source && worker->request->python)
        WORDS_ADD(words, "--python", worker->request->python);
    if (origin->source && !is_current)
        WORDS_ADD(words, "--against", worker->sources.other_commit);
    WORDS_ADD(words, "--kernel", origin->own_name);
}

static void add_number(word_list *words, const char *option, double value) {
    WORDS_ADD(words, option);
    word_list_format(words, "%.9g", value);
}

static void add_settings(word_list *words, const result_record *row, const run_settings *settings) {
    if (settings->device == DEVICE_HOST)
        WORDS_ADD(words, "--device", "host");
    else
        add_number(words, "--device", settings->device);
    WORDS_ADD(words, "--seed");
    word_list_format(words, "%" PRIu64, settings->check.seed);
    if (settings->sustained)
        WORDS_ADD(words, "--mode", "sustained");
    if (row->status == STATUS_TIMEOUT)
        add_number(words, "--timeout", settings->timeout_s);
    if (settings->check.has_fill)
        add_number(words, "--fill", settings->check.fill);
    if (settings->check.inputs[0])
        WORDS_ADD(words, "--inputs", settings->check.inputs);
}

word_list rerun_arguments(const result_record *row, const rl_problem *problem, const loaded_worker *worker,
                          bool shrunk) {
    char key[CASE_KEY_SIZE], label[CANDIDATE_LABEL_SIZE];
    case_key(problem, key);
    split_label(row->config, row->split_k, row->split_mode, label);
    const char *config = shrunk ? row->checked.shrunk_config : label;
    word_list words = {0};
    WORDS_ADD(&words, "run", shrunk ? row->checked.shrunk_case : key);
    add_kernel(&words, row, worker);
    if (*config)
        WORDS_ADD(&words, "--config", config);
    add_settings(&words, row, &worker->request->settings);
    if (worker->plugins[row->plugin].role != RL_ROLE_BASELINE)
        WORDS_ADD(&words, "--no-baselines");
    return words;
}

program_output rerun(const char *folder, const char *const *wrapper, const word_list *arguments,
                     const char *const *more) {
    word_list words = {0};
    char *self = executable_path();
    WORDS_ADD(&words, "env");
    word_list_format(&words, "RIDGELINE_LOCK_DIR=%s", folder);
    /* env would take a path with = in it for a variable. */
    WORDS_ADD(&words, "sh", "-c", "exec \"$@\"", "sh");
    word_list_add(&words, wrapper);
    WORDS_ADD(&words, self);
    word_list_add(&words, arguments->words);
    word_list_add(&words, more);
    program_output output = program_capture(".", words.words);
    word_list_free(&words);
    free(self);
    return output;
}
