#include "run/worker/inspect.h"

#include <string.h>

#include "measure/sampler.h"
#include "plugin/label.h"
#include "util/text.h"

static void send_line(const char *line) {
    message_send(WORKER_SOCKET, MESSAGE_TEXT, line, strlen(line));
}

static void list_contender(const contender *one) {
    char line[1024];
    if (one->refusal) {
        TEXT_SET(line, "  %s declines: %s", one->plugin->kernel.name, one->refusal->reason);
        send_line(line);
    }
    for (size_t i = 0; i < one->list.count; i++) {
        const rl_candidate *candidate = &one->list.items[i];
        char label[CANDIDATE_LABEL_SIZE];
        if (one->attempts[i].excluded)
            continue;
        candidate_label(candidate, label);
        TEXT_SET(line, "  %s %s%s", one->plugin->kernel.name, label, i == 0 ? " (default)" : "");
        if (candidate->plan_bytes + candidate->scratch_bytes)
            TEXT_APPEND(line, "  workspace %zu bytes", candidate->plan_bytes + candidate->scratch_bytes);
        if (candidate->packed_bytes)
            TEXT_APPEND(line, "  packs B into %zu bytes", candidate->packed_bytes);
        if (candidate->notes[0])
            TEXT_APPEND(line, "  %s", candidate->notes);
        send_line(line);
    }
}

bool inspect_list(group *within, const contender_list *all, failure *why) {
    (void)within, (void)why;
    FOR_EACH_CONTENDER (each, all)
        list_contender(each);
    return true;
}

static size_t first_eligible(const contender *one) {
    size_t index = 0;
    while (index < one->list.count && one->attempts[index].excluded)
        index++;
    return index;
}

/* The last that was asked for by name and can run; failing that the last of ours, the newest family. */
static contender *choose(const contender_list *all, failure *why) {
    contender *chosen = NULL;
    bool any_named = false;
    for (size_t i = 0; i < all->count; i++)
        any_named |= all->items[i].order->always_reported;
    failure_set(why, EXIT_ENVIRONMENT, "no kernel can run the case");
    FOR_EACH_CONTENDER (one, all) {
        if (any_named ? !one->order->always_reported : one->plugin->kernel.role == RL_ROLE_BASELINE)
            continue;
        if (first_eligible(one) < one->list.count)
            chosen = one;
        else if (one->refusal)
            TEXT_APPEND(why->text, "; %s: %s", one->plugin->kernel.name, one->refusal->reason);
    }
    return chosen;
}

bool inspect_launch_once(group *within, const contender_list *all, failure *why) {
    contender *one = choose(all, why);
    checker *inputs = one ? group_checker(within, &one->problem, why) : NULL;
    if (!inputs)
        return false;
    size_t index = first_eligible(one);
    launcher *subject = contender_open(one, within, index, true);
    if (!subject)
        return refuse(why, EXIT_ENVIRONMENT, "%s: %s", one->plugin->kernel.name,
                      one->attempts[index].record->reason);
    checker_load_timing_inputs(inputs, &within->work);
    const card_operations *card = within->worker->device.card;
    subject->direct = true;
    launcher_begin(subject);
    launcher_restore_addend(subject);
    launcher_poison_scratch(subject);
    launcher_end(subject);
    launcher_begin(subject);
    if (card)
        card->set_profiling(true);
    launcher_queue(subject);
    /* Fetching the result is no part of the kernel. */
    subject->uncollected = false;
    launcher_end(subject);
    if (card)
        card->set_profiling(false);
    char label[CANDIDATE_LABEL_SIZE], line[256];
    candidate_label(&subject->candidate, label);
    TEXT_SET(line, "launched %s %s", one->plugin->kernel.name, label);
    send_line(line);
    return true;
}
