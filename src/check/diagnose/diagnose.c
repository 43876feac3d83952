#include "check/diagnose/diagnose.h"

#include "check/diagnose/address_fit.h"
#include "check/diagnose/element_fit.h"
#include "check/diagnose/epilogue_fit.h"
#include "check/diagnose/gate_fit.h"
#include "check/diagnose/group_fit.h"
#include "check/diagnose/intermediate_fit.h"
#include "check/diagnose/poison.h"
#include "check/diagnose/rounding_fit.h"
#include "check/diagnose/scale_fit.h"
#include "check/diagnose/state.h"
#include "check/diagnose/sum_fit.h"
#include "util/text.h"

enum { ENOUGH_WRONG = 8 };

static bool blame_range_ends(const evidence *from, const tally *judged, cause *found) {
    uint64_t wrong = judged->counts[COUNT_WRONG];
    if (is_integer_type(from->out))
        return false;
    if (judged->counts[COUNT_FLUSHED] == wrong)
        return blame(found, CAUSE_FLUSHING,
                     "subnormal results are flushed to zero (a candidate may declare RL_FLUSHES_SUBNORMALS)");
    if (judged->counts[COUNT_SATURATED] == wrong && format_of(from->out).kind == FORMAT_IEEE)
        return blame(
            found, CAUSE_PLAIN,
            "overflow saturates: the result is the largest number, not infinity (a candidate may declare RL_SATURATES)");
    return from->by.coarse_bound > 0 && !is_gated(judged_product(from)) && blame_flushed_inputs(from, found);
}

static bool all_zero(const specimen_list *list) {
    FOR_EACH_SPECIMEN(one, list)
    if (one->got != 0)
        return false;
    return true;
}

/* For a mistake that would spoil most outputs if it were made everywhere. Returns true. */
static bool limit_to_wrong(const evidence *from, cause *found) {
    const trial *done = from->done;
    return (int64_t)done->judged.counts[COUNT_WRONG] * 4 > done->outputs ||
           blame(found, found->kind, "in the wrong outputs, %s", found->text);
}

/* These need the specimens alone. */
static bool blame_arithmetic(const evidence *from, cause *found) {
    const product *of = judged_product(from);
    bool sums_all_of_k = !of->ragged.groups || of->ragged.axis != AXIS_SUM;
    if (is_gated(of))
        return false;
    if (blame_epilogue_steps(from, found)) {
        blame_narrow_factors(from, found);
        return true;
    }
    return blame_rounding(from, found) ||
           (sums_all_of_k && (blame_slices(from, found) || blame_range(from, found))) ||
           (blame_epilogue_factors(from, found) && limit_to_wrong(from, found));
}

/* Launches nothing. */
static bool blame_values(const evidence *from, cause *found) {
    if (from->wrong.count == 0)
        return false;
    if (from->by.coarse_bound > 0)
        return from->by.never_rounds && (blame_rounding(from, found) || blame_elements(from, found));
    return (blame_scales(from, found) && limit_to_wrong(from, found)) ||
           (is_gated(judged_product(from)) ? blame_gate : blame_elements)(from, found) ||
           blame_groups(from, found) || blame_arithmetic(from, found) || blame_intermediate(from, found) ||
           (blame_input_addresses(from, found) && limit_to_wrong(from, found)) ||
           blame_result_addresses(from, found) ||
           (lie_in_empty_groups(from, &from->wrong) &&
            blame(found, CAUSE_PARTIAL, "the wrong outputs lie in empty groups, whose sum is 0")) ||
           (from->wrong.count >= ENOUGH_WRONG && all_zero(&from->wrong) &&
            blame(found, CAUSE_PARTIAL, "the wrong outputs are all 0"));
}

/* False if the kernel is right on those inputs. A device that fails here fails its next user too. */
static bool collect_on(const trial *done, const reference *other, trial *again, evidence *into) {
    wrong_outputs wrong;
    failure ignored;
    *into = (evidence){0};
    return trial_run(done->space, other, done->subject, again, &ignored) && again->score > 1 &&
           trial_survey(again, &wrong.judged, &wrong.where, &ignored) &&
           evidence_collect(again, &wrong.where, into, &ignored);
}

/* Zeros that are read in place of the poison look like a step left out, and then any stray address fits. */
static void blame_addresses_on(const trial *done, const reference *cleaned, cause *found) {
    trial again;
    evidence from;
    cause deeper = {0};
    if (collect_on(done, cleaned, &again, &from) && from.wrong.count > 0 && from.by.coarse_bound == 0 &&
        !blame_arithmetic(&from, &deeper) &&
        (blame_scales(&from, &deeper) || blame_groups(&from, &deeper) ||
         blame_input_addresses(&from, &deeper)))
        blame(found, deeper.kind, "%s; and %s", deeper.text, found->text);
    evidence_free(&from);
}

/* A small result has too few wrong outputs to tell mistakes apart, so other inputs supply more. */
static void blame_on_more_inputs(evidence *from, cause *found) {
    enum { MOST_OUTPUTS = 4096, MOST_DRAWS = 16 };
    const trial *done = from->done;
    if (from->wrong.count == 0 || from->wrong.count >= ENOUGH_WRONG || done->outputs > MOST_OUTPUTS ||
        from->by.coarse_bound > 0)
        return;
    reference other = {.inputs = done->against->inputs};
    for (int draw = 0; draw < MOST_DRAWS && from->wrong.count < ENOUGH_WRONG; draw++) {
        trial again;
        evidence more;
        other.inputs.seed++;
        if (collect_on(done, &other, &again, &more))
            evidence_absorb(from, &more);
        evidence_free(&more);
    }
    blame_arithmetic(from, found);
}

static bool blame_nan(const evidence *from, cause *found) {
    reference cleaned;
    if (from->not_finite.count == 0)
        return false;
    if (blame_poisoned_buffers(from, found))
        return true;
    if (!blame_reads_outside(from, &cleaned, found))
        return blame_overflow(from, found);
    blame_addresses_on(from->done, &cleaned, found);
    return true;
}

/* The values come first, since experiments overwrite them. A result that varies makes experiments unsafe. */
static void weigh(const evidence *from, const tally *judged, cause *found) {
    cause by_values = {0};
    if (!blame_range_ends(from, judged, &by_values) && !blame_values(from, &by_values) &&
        from->not_finite.count > 0)
        blame_result_addresses(from, &by_values);
    if (blame_variation(from, found)) {
        if (found->kind == CAUSE_VARYING && by_values.kind == CAUSE_PLAIN)
            TEXT_APPEND(found->text, "; in this launch, %s", by_values.text);
    } else if (!blame_stale_offsets(from, found) && !blame_stray_integers(from, found) &&
               (by_values.kind > CAUSE_PARTIAL ||
                !(blame_unwritten(from, found) || blame_stale_inputs(from, found) ||
                  blame_nan(from, found)))) {
        *found = by_values;
    }
}

bool diagnose(const trial *done, const wrong_outputs *wrong, cause *found, failure *why) {
    evidence from;
    *found = (cause){0};
    bool collected = evidence_collect(done, &wrong->where, &from, why);
    if (collected && from.wrong.count + from.not_finite.count > 0)
        weigh(&from, &wrong->judged, found);
    if (collected && found->kind == CAUSE_NONE)
        blame_on_more_inputs(&from, found);
    evidence_free(&from);
    return collected;
}

void diagnose_stray_writes(const trial *done, cause *found) {
    evidence from;
    failure ignored; /* the device's failures come back at its next use */
    cause deeper = {0};
    launcher_run(done->subject);
    if (evidence_start(done, &from, &ignored) && blame_result_addresses(&from, &deeper))
        blame(found, CAUSE_PLAIN, "%s; so %s", deeper.text, found->text);
    evidence_free(&from);
}
