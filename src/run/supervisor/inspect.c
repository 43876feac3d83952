#include "run/supervisor/inspect.h"

#include <stdio.h>
#include <stdlib.h>

#include "case/case.h"
#include "run/supervisor/plugin_selection.h"
#include "util/memory.h"

static bool ask_about(loaded_worker *worker, const suite *cases, size_t index, message_type request,
                      failure *why) {
    entry_order *order = allocate_zeroed(1, sizeof *order);
    plugin_selection_order(worker, cases, index, order);
    worker_process_send_entry(&worker->process, order);
    free(order);
    if (worker_process_ask(&worker->process, request, NULL, 0, NULL, 0, why))
        return true;
    int suspect = worker->process.suspect.plugin;
    if (!worker->process.pid && suspect >= 0 && (size_t)suspect < worker->plugin_count)
        failure_prefix(why, "%s", worker->plugins[suspect].name);
    return false;
}

bool run_list(const run_request *request, const suite *cases, failure *why) {
    loaded_worker *worker = plugin_selection_load(request, cases, true, why);
    if (!worker)
        return false;
    bool fine = true;
    for (size_t i = 0; fine && i < cases->entry_count; i++) {
        char key[CASE_KEY_SIZE];
        case_key(&cases->entries[i].problem, key);
        puts(key);
        fine = ask_about(worker, cases, i, MESSAGE_LIST, why);
    }
    loaded_worker_close(worker);
    return fine;
}

bool run_launch_once(const run_request *request, const suite *cases, failure *why) {
    if (cases->entry_count != 1)
        return refuse(why, EXIT_USAGE, "one case is needed, and that gives %zu", cases->entry_count);
    loaded_worker *worker = plugin_selection_load(request, cases, false, why);
    if (!worker)
        return false;
    bool fine = ask_about(worker, cases, 0, MESSAGE_LAUNCH_ONCE, why);
    loaded_worker_close(worker);
    return fine;
}
