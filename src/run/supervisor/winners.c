#include "run/supervisor/winners.h"

#include <string.h>

#include "case/case.h"
#include "plugin/label.h"
#include "store/remembered.h"
#include "util/text.h"

typedef struct {
    tuning_key key;
    char problem[CASE_KEY_SIZE + 512];
} tuning_slot;

/* A hurried search must not pick the baseline of a later, careful run, so the time cap and the effort are
 * part of the key. */
static const tuning_key *tuning_key_for(const loaded_worker *worker, const entry_order *order, size_t plugin,
                                        search_effort effort, tuning_slot *slot) {
    const plugin_record *record = &worker->plugins[plugin];
    case_key(&order->problem, slot->problem);
    TEXT_APPEND(slot->problem, "|%d|%s|%s|%g|%s",
                record->role == RL_ROLE_BASELINE ? 0 : order->fit_capability,
                order->plugins[plugin].configurable ? worker->request->settings.config : "", record->versions,
                worker->request->settings.time_cap_s, effort.name);
    slot->key =
        (tuning_key){&worker->card, record->hash, run_mode_name(&worker->request->settings), slot->problem};
    return &slot->key;
}

/* A full search's winner also serves the shorter efforts. */
static void recall_tuned(store *db, const loaded_worker *worker, entry_order *order, size_t plugin) {
    plugin_order *part = &order->plugins[plugin];
    search_effort own = worker->request->settings.effort;
    tuning_slot slot;
    if (own.seconds >= FULL_EFFORT.seconds ||
        !store_find_tuning(db, tuning_key_for(worker, order, plugin, FULL_EFFORT, &slot), part->tuned,
                           sizeof part->tuned))
        store_find_tuning(db, tuning_key_for(worker, order, plugin, own, &slot), part->tuned,
                          sizeof part->tuned);
}

void winners_recall(store *db, const loaded_worker *worker, entry_order *order) {
    const run_request *request = worker->request;
    if (request->retune || request->settings.validate_only)
        return;
    char key[CASE_KEY_SIZE];
    case_key(&order->problem, key);
    for (size_t i = 0; i < worker->plugin_count; i++) {
        plugin_order *part = &order->plugins[i];
        if (!part->selected || worker->plugins[i].emulated)
            continue;
        if (!request->settings.all_configs)
            recall_tuned(db, worker, order, i);
        for (int rank = 0; rank < MOST_FOUND_BEFORE; rank++)
            store_find_search_winner(db, &(search_key){&worker->card, &worker->plugins[i], key}, rank,
                                     part->found_before[rank], sizeof part->found_before[rank]);
    }
}

/* Not for a kernel with a failure: a remembered winner would hide that from the next run. */
static bool is_worth_remembering(const group_run *ran, const loaded_worker *worker,
                                 const entry_result *winner) {
    for (size_t i = 0;
         i < ran->result_count && worker->plugins[winner->record.plugin].role != RL_ROLE_BASELINE; i++) {
        const entry_result *other = &ran->results[i];
        if (other->entry == winner->entry && other->record.plugin == winner->record.plugin &&
            result_is_failure(&other->record))
            return false;
    }
    return !ran->conditions.contended && !ran->conditions.interrupted &&
           (winner->record.picks & PICK_TUNED) && winner->record.status == STATUS_OK;
}

static bool keep(store *db, const loaded_worker *worker, const entry_order *order,
                 const result_record *record, failure *why) {
    search_effort effort = worker->request->settings.effort;
    char label[CANDIDATE_LABEL_SIZE], key[CASE_KEY_SIZE];
    tuning_slot slot;
    split_label(record->config, record->split_k, record->split_mode, label);
    case_key(&order->problem, key);
    if (strcmp(label, order->plugins[record->plugin].tuned) == 0)
        return true;
    return store_keep_tuning(db, tuning_key_for(worker, order, record->plugin, effort, &slot), label, why) &&
           (!record->unlisted || !record->candidates_timed ||
            store_keep_search_winner(db, &(search_key){&worker->card, &worker->plugins[record->plugin], key},
                                     effort.seconds, label, why));
}

bool winners_keep(store *db, const loaded_worker *worker, const group_run *ran, failure *why) {
    for (const entry_result *each = ran->results; each < ran->results + ran->result_count; each++)
        if (is_worth_remembering(ran, worker, each) &&
            !keep(db, worker, &ran->orders[each->entry], &each->record, why))
            return false;
    return true;
}
