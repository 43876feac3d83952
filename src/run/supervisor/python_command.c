#include "run/supervisor/python_command.h"

#include <stdlib.h>

#include "device/device.h"
#include "source/plugin_source.h"
#include "util/own_files.h"

static const char *interpreter_of(const run_request *request) {
    const char *preferred = getenv("RIDGELINE_PYTHON");
    return request->python ? request->python : preferred && *preferred ? preferred : "python3";
}

static void start_command(word_list *command, const run_request *request) {
    char *script = data_path("python/ridgeline_worker.py"), *executable = executable_path();
    WORDS_ADD(command, interpreter_of(request), "-u", script, executable,
              request->settings.device == DEVICE_HOST ? "host" : "card");
    free(script);
    free(executable);
}

word_list python_command(const run_request *request) {
    word_list command = {0};
    for (size_t i = 0; i < request->plugin_count; i++) {
        plugin_source source;
        failure reported_later;
        if (!plugin_source_parse(request->plugins[i], &source, &reported_later) || !source.kind->is_python)
            continue;
        if (!command.count)
            start_command(&command, request);
        WORDS_ADD(&command, source.file);
    }
    return command;
}
