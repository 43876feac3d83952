#include "run/supervisor/vendor_roofs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "case/case.h"
#include "number/format.h"
#include "ops/operation.h"
#include "run/supervisor/group_run.h"
#include "util/memory.h"
#include "util/text.h"

static const char roof_name[] = "vendor GEMM";

static bool is_known(const calibration *card, rl_type mul) {
    for (size_t i = 0; i < card->roof_count; i++)
        if (strcmp(card->roofs[i].name, roof_name) == 0 && strcmp(card->roofs[i].mul, format_name(mul)) == 0)
            return true;
    return false;
}

/* 0 if no baseline has a time that can be trusted. */
static double best_tflops(const group_run *ran) {
    const rl_problem *problem = &ran->orders[0].problem;
    double best = 0;
    for (size_t i = 0; i < ran->result_count && !ran->conditions.interrupted; i++) {
        const result_record *record = &ran->results[i].record;
        if (record->status == STATUS_OK && record->sample_count)
            best = fmax(best, operation_of(problem)->flops(problem) / record->time_us / 1e6);
    }
    return best;
}

static bool add_roof(calibration *card, loaded_worker *worker, const char *sizes, rl_type mul, failure *why) {
    entry_order order = {.number = 1, .verdict_only = true};
    char text[CASE_KEY_SIZE];
    TEXT_SET(text, "gemm %s type=%s", sizes, mul == RL_TF32 ? "f32 mul=tf32" : format_name(mul));
    if (!case_parse(text, &order.problem, why)) {
        failure_prefix(why, "RIDGELINE_VENDOR_ROOF takes sizes, such as 'm=4096 n=4096 k=4096'");
        return false;
    }
    order.peaks = peaks_of_roofs(card->roofs, card->roof_count);
    for (size_t i = 0; i < worker->plugin_count; i++)
        order.plugins[i].selected = worker->plugins[i].role == RL_ROLE_BASELINE;
    group_run ran = {.orders = allocate_zeroed(1, sizeof order), .entry_count = 1};
    ran.orders[0] = order;
    bool fine = group_run_execute(&ran, worker, why);
    roof_record roof = {.rate = fine ? best_tflops(&ran) : 0};
    TEXT_SET(roof.name, "%s", roof_name);
    TEXT_SET(roof.acc, "%s", format_name(order.problem.acc));
    TEXT_SET(roof.mul, "%s", format_name(mul));
    if (roof.rate > 0 && card->roof_count < MOST_ROOFS)
        card->roofs[card->roof_count++] = roof;
    group_run_free(&ran);
    return fine;
}

bool vendor_roofs_add(calibration *card, loaded_worker *worker, const suite *cases, failure *why) {
    const run_request *request = worker->request;
    const char *sizes = getenv("RIDGELINE_VENDOR_ROOF");
    bool needed =
        request->settings.device != DEVICE_HOST && !roofs_cover_card(worker->card.compute_capability);
    /* A dump would save this GEMM's tensors among those of the cases. */
    if (!(sizes || needed) || request->settings.validate_only || request->settings.check.dump[0])
        return true;
    unsigned tried = 0;
    for (size_t i = 0; i < cases->entry_count; i++) {
        rl_type mul = roof_format(cases->entries[i].problem.mul);
        if (!(tried & 1U << mul) && !is_known(card, mul) &&
            !add_roof(card, worker, sizes ? sizes : "m=8192 n=8192 k=4096", mul, why))
            return false;
        tried |= 1U << mul;
    }
    return true;
}
