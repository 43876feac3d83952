#include "check/trial.h"

#include <inttypes.h>

#include "check/reference/flips.h"
#include "util/text.h"

enum {
    SLOT_BEFORE = 0, /* one for each tensor, then the plan and the packed B */
    SLOT_AFTER = MOST_TENSORS + 2,
    SLOT_PLAN_GUARDS = 2 * SLOT_AFTER,
    SLOT_SCRATCH_GUARDS,
    SLOT_PACKED_GUARDS,
    SLOT_JUDGED,
    SLOTS_USED,
    PLAN = MOST_TENSORS,
    PACKED,
};
_Static_assert((int)SLOTS_USED <= (int)TALLY_SLOTS, "the mailbox needs a tally for each slot");

static void digest_blocks(engine *on, const launcher *subject, int first_slot) {
    for (int index = 0; index < subject->work->count; index++) {
        const placed_tensor *placed = &subject->work->tensors[index];
        if (placed != subject->work->result || first_slot == SLOT_AFTER)
            engine_digest(on, placed->block.start, placed->block.bytes, first_slot + index);
    }
}

static void digest_own_buffers(engine *on, const launcher *subject, int first_slot) {
    engine_digest(on, subject->plan.payload, subject->plan.payload_bytes, first_slot + PLAN);
    if (subject->packed.start)
        engine_digest(on, subject->packed.payload, subject->packed.payload_bytes, first_slot + PACKED);
}

static void digest_guards(engine *on, const guarded_block *block, int slot) {
    if (!block->start)
        return;
    size_t before = (size_t)(block->payload - block->start), end = before + block->payload_bytes;
    engine_digest(on, block->start, before, slot);
    engine_digest(on, block->start + end, block->bytes - end, slot);
}

typedef struct {
    engine *on;
    judge_job job;
} judging;

static void judge_box(void *context, const region *box, const cell *cells) {
    judging *work = context;
    work->job.box = *box;
    work->job.cells = cells;
    engine_each(work->on, JOB_judge, &work->job, region_cells(box), SLOT_JUDGED);
}

static bool judge(const trial *done, survey *surveyed, failure *why) {
    const workload *work = done->subject->work;
    judging context = {&done->space->engine,
                       {.product = place_product(last_product(&done->against->inputs), work),
                        .acc = done->against->inputs.rules[0].acc,
                        .threshold = done->threshold,
                        .excuses = done->excuses,
                        .flips = flips_of_result(&done->against->inputs.computes, work, done->signs),
                        .surveyed = surveyed}};
    return reference_visit(done->space, done->against, work, judge_box, &context, why);
}

static bool faces_rms_test(const input_set *inputs) {
    return !inputs->rules[0].exact && inputs->rules[0].coarse_bound == 0 && inputs->computes.count == 1;
}

/* Rounding to fp16 after every product gives errors a long tail, though their RMS stays low. Tensor
 * cores round after eight or more, and need no such room. */
static float most_excess(const input_set *inputs, const launcher *subject) {
    rl_instruction declared = subject->candidate.instruction;
    bool may_round_each = declared == RL_INSTRUCTION_UNDECLARED || declared == RL_INSTRUCTION_FFMA;
    return may_round_each && faces_rms_test(inputs) && accumulates_in_fp16(inputs->problem.acc) ? 4 : 1;
}

static void set_score(trial *done) {
    done->score = double_of_bits(done->judged.peaks[PEAK_EXCESS]) / done->threshold;
    if (!faces_rms_test(&done->against->inputs) || done->score > 1)
        return;
    double most_rms = fmin(1, 0.4 + 2 / sqrt((double)done->outputs));
    done->score =
        fmax(done->score, sqrt(done->judged.totals[TOTAL_EXCESS_SQUARED] / (double)done->outputs) / most_rms);
    done->threshold = (float)most_rms;
    done->failed_by_rms = done->score > 1;
}

/* It poisons the results, which leaves only the stray bytes to find. */
static bool describe_stray_writes(trial *done, uint64_t bytes, failure *why) {
    engine *on = &done->space->engine;
    const placed_tensor *result = done->subject->work->result;
    transfer_job job = {.kind = TRANSFER_POISON, .tensor = stored_tensor_of(result)};
    tally stray;
    engine_clear_tallies(on);
    engine_each(on, JOB_transfer, &job, stored_elements(&job.tensor), NO_TALLY);
    engine_digest(on, result->block.start, result->block.bytes, 0);
    if (!engine_read(on, &stray, on->mail->tallies, sizeof stray, why))
        return false;

    const char *first = result->block.start + ~stray.peaks[PEAK_FIRST_MARK],
               *start = result->described.memory.data;
    const char *end =
        start + bytes_of(result->shape.type, (job.tensor.items - 1) * result->described.memory.batch_stride) +
        result->described.memory.item_bytes;
    TEXT_SET(done->breach, "it wrote %" PRIu64 " bytes outside the elements of %s", bytes,
             result->shape.name);
    done->wrote_outside_result = true;
    done->breach_cause = "it writes outside the result: into row padding or between batch items";
    if (result->described.memory.items && job.tensor.items > 1)
        return true;
    if (first < start) {
        TEXT_APPEND(done->breach, ", from %td bytes before its start", start - first);
        done->breach_cause = "it writes before the start of the result";
    } else if (first >= end) {
        TEXT_APPEND(done->breach, ", from %td bytes past its end", first - end);
        done->breach_cause = "it writes past the end of the result";
    } else {
        TEXT_APPEND(done->breach, ", the first at byte %td", first - start);
    }
    return true;
}

static int result_index(const trial *done) {
    return last_product(&done->against->inputs)->d.tensor;
}

static bool changed(const tally *slots, int block) {
    return slots[SLOT_BEFORE + block].counts[COUNT_HASH] != slots[SLOT_AFTER + block].counts[COUNT_HASH];
}

static bool breach(trial *done, const char *cause, const char *text, const char *name) {
    TEXT_SET(done->breach, "%s%s", text, name);
    done->breach_cause = cause;
    return true;
}

/* In place, an empty sum with beta = 1 leaves D as it is. */
static bool has_nothing_to_do(const trial *done) {
    const product *of = last_product(&done->against->inputs);
    return (done->subject->candidate.flags & RL_IN_PLACE) && of->epilogue.beta == 1 &&
           of->epilogue.act == RL_ACT_NONE && (product_extent(of, AXIS_SUM) == 0 || of->epilogue.alpha == 0);
}

static bool find_breach(trial *done, const tally *slots, failure *why) {
    const launcher *subject = done->subject;
    if (subject->broken.text[0])
        return breach(done, subject->broken.cause, subject->broken.text, "");
    if (subject->left_stream_empty && !has_nothing_to_do(done))
        return breach(done, "it works on another stream, or not at all",
                      "its launch queued nothing on the stream that it was given", "");
    for (int index = 0; index < subject->work->count; index++)
        if (index != result_index(done) && changed(slots, index))
            return breach(done, "it changes an input", "it wrote to, or next to, the input ",
                          subject->work->tensors[index].shape.name);
    if (changed(slots, PLAN))
        return breach(done, "it changes its plan buffer",
                      "its launch wrote to the plan buffer, which is read-only after prepare", "");
    if (changed(slots, PACKED))
        return breach(done, "it changes its packed copy of B",
                      "its launch wrote to the packed buffer, which is read-only after pack", "");
    if (slots[SLOT_PACKED_GUARDS].counts[COUNT_MARKED_BYTES])
        return breach(done, "it overruns its packed buffer",
                      "it wrote outside the packed_bytes that it asked for", "");
    if (slots[SLOT_PLAN_GUARDS].counts[COUNT_MARKED_BYTES])
        return breach(done, "it overruns its plan buffer",
                      "it wrote outside the plan_bytes that it asked for", "");
    if (slots[SLOT_SCRATCH_GUARDS].counts[COUNT_MARKED_BYTES])
        return breach(done, "it overruns its scratch", "it wrote outside the scratch_bytes that it asked for",
                      "");
    uint64_t stray = slots[SLOT_AFTER + result_index(done)].counts[COUNT_MARKED_BYTES] -
                     done->judged.counts[COUNT_MARKED_BYTES];
    return stray == 0 || done->against->inputs.most_products || subject->result_byte != POISON_BYTE ||
           describe_stray_writes(done, stray, why);
}

static unsigned excuses_of(const launcher *subject) {
    unsigned all = RL_FLUSHES_SUBNORMALS | RL_SATURATES;
    return is_vendor_code(subject) ? all : subject->candidate.flags & all;
}

static trial trial_start(reference_space *space, const reference *against, launcher *subject) {
    region judged = judged_outputs(&against->inputs);
    return (trial){.space = space,
                   .against = against,
                   .subject = subject,
                   .outputs = region_cells(&judged),
                   .threshold = most_excess(&against->inputs, subject),
                   .excuses = excuses_of(subject)};
}

bool trial_judge_launch(reference_space *space, const reference *against, launcher *subject, uint64_t signs,
                        trial *done, failure *why) {
    engine *on = &space->engine;
    *done = trial_start(space, against, subject);
    done->signs = signs;
    engine_clear_tallies(on);
    if (!judge(done, NULL, why) ||
        !engine_read(on, &done->judged, &on->mail->tallies[SLOT_JUDGED], sizeof done->judged, why))
        return false;
    set_score(done);
    return !subject->broken.text[0] || breach(done, subject->broken.cause, subject->broken.text, "");
}

static bool launch_and_judge(reference_space *space, const reference *against, launcher *subject, trial *done,
                             failure *why) {
    engine *on = &space->engine;
    *done = trial_start(space, against, subject);
    engine_clear_tallies(on);
    digest_blocks(on, subject, SLOT_BEFORE);
    /* A fault in the reference must not be blamed on the kernel. */
    if (!engine_wait(on, why))
        return false;
    launcher_refresh(subject);
    digest_own_buffers(on, subject, SLOT_BEFORE);
    launcher_run(subject);
    digest_blocks(on, subject, SLOT_AFTER);
    digest_own_buffers(on, subject, SLOT_AFTER);
    digest_guards(on, &subject->packed, SLOT_PACKED_GUARDS);
    digest_guards(on, &subject->plan, SLOT_PLAN_GUARDS);
    digest_guards(on, &subject->scratch, SLOT_SCRATCH_GUARDS);

    tally slots[SLOTS_USED];
    if (!judge(done, NULL, why) || !engine_read(on, slots, on->mail->tallies, sizeof slots, why))
        return false;
    done->judged = slots[SLOT_JUDGED];
    done->result_hash = slots[SLOT_AFTER + result_index(done)].counts[COUNT_HASH];
    set_score(done);
    return find_breach(done, slots, why);
}

bool trial_run(reference_space *space, const reference *against, launcher *subject, trial *done,
               failure *why) {
    inputs_load(&space->engine, &against->inputs, subject->work);
    return launch_and_judge(space, against, subject, done, why);
}

bool trial_run_keeping(reference_space *space, reference *against, launcher *subject, trial *done,
                       failure *why) {
    inputs_load(&space->engine, &against->inputs, subject->work);
    return reference_keep(space, against, subject->work, why) &&
           launch_and_judge(space, against, subject, done, why);
}

bool trial_survey(const trial *done, tally *judged, survey *surveyed, failure *why) {
    engine *on = &done->space->engine;
    engine_clear_tallies(on);
    on->device->fill(&on->mail->surveyed, 0, sizeof *surveyed);
    return judge(done, &on->mail->surveyed, why) &&
           engine_read(on, judged, &on->mail->tallies[SLOT_JUDGED], sizeof *judged, why) &&
           engine_read(on, surveyed, &on->mail->surveyed, sizeof *surveyed, why);
}
