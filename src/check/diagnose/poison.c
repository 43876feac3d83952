#include "check/diagnose/poison.h"

#include "check/diagnose/group_fit.h"
#include "util/text.h"

/* Launches again, and tells whether the NaN has gone. A device that fails here fails its next user too. */
static bool cured(const trial *done, const reference *cleaned) {
    trial again;
    failure ignored;
    return trial_run(done->space, cleaned, done->subject, &again, &ignored) &&
           again.judged.counts[COUNT_NOT_FINITE] == 0;
}

/* Whether the outputs still hold what D was filled with. */
static bool keep_filling(const evidence *from, const specimen_list *outputs, int byte) {
    const trial *done = from->done;
    launcher *subject = done->subject;
    unsigned flags = subject->candidate.flags;
    subject->candidate.flags &= ~(unsigned)RL_IN_PLACE;
    subject->result_byte = byte;
    inputs_load(&done->space->engine, &done->against->inputs, subject->work);
    launcher_run(subject);
    subject->result_byte = POISON_BYTE;
    subject->candidate.flags = flags;

    placed_product of = place_product(last_product(&done->against->inputs), subject->work);
    float filling = decode(from->out, 0x01010101u * (uint32_t)byte & all_ones(format_of(from->out).bits));
    FOR_EACH_SPECIMEN(one, outputs)
    if (output_now(&done->space->engine, &of, one->at) != filling)
        return false;
    return outputs->count > 0;
}

static bool left_as_c(const evidence *from) {
    FOR_EACH_SPECIMEN(one, &from->wrong)
    if (one->got != one->c)
        return false;
    return (from->done->subject->candidate.flags & RL_IN_PLACE) && from->epilogue.beta != 0 &&
           from->wrong.count > 0;
}

bool blame_unwritten(const evidence *from, cause *found) {
    /* It is small in every type, so that a sum that is added to it shows. */
    enum { SMALL_BYTE = 0x21 };
    if (left_as_c(from))
        return blame(found, CAUSE_PLAIN, "the wrong outputs are never written: they still hold C");
    const specimen_list *suspects = is_integer_type(from->out) ? &from->wrong : &from->not_finite;
    return suspects->count > 0 && keep_filling(from, suspects, SMALL_BYTE) &&
           blame(found, CAUSE_PLAIN, "%s",
                 lie_in_empty_groups(from, suspects)
                     ? "an empty group's result is never written, and must be the epilogue of a sum of 0"
                     : "the wrong outputs are never written");
}

static bool cured_by_zeroing(const trial *done, int *byte) {
    int poison = *byte;
    *byte = 0;
    bool gone = cured(done, done->against);
    *byte = poison;
    return gone;
}

bool blame_poisoned_buffers(const evidence *from, cause *found) {
    const trial *done = from->done;
    launcher *subject = done->subject;
    for (int i = 0; i < done->against->inputs.computes.count; i++) {
        reference cleaned = *done->against;
        const product *of = &cleaned.inputs.computes.products[i];
        cleaned.inputs.tensors[of->c.tensor] = (distribution){.kind = DRAW_CONSTANT, .precision = RL_F32};
        if (of->epilogue.beta == 0 && cured(done, &cleaned))
            return blame(found, CAUSE_PLAIN, "it reads %s although beta is 0, and 0 times NaN is NaN",
                         subject->work->tensors[of->c.tensor].shape.name);
    }
    if (cured_by_zeroing(done, &subject->result_byte))
        return blame(
            found, CAUSE_PLAIN,
            "it reads %s before it has written it, as when it adds to a result that it has not cleared, or takes it for C",
            subject->work->result->shape.name);
    return subject->scratch.payload_bytes && cured_by_zeroing(done, &subject->scratch_byte) &&
           blame(
               found, CAUSE_PLAIN,
               "it reads scratch that it has not written: it relies on a zeroed workspace, and scratch may hold anything");
}

bool blame_reads_outside(const evidence *from, reference *cleaned, cause *found) {
    const trial *done = from->done;
    const workload *work = done->subject->work;
    char names[64] = "";
    *cleaned = *done->against;
    cleaned->inputs.unpoisoned = ~0u;
    if (done->against->inputs.unpoisoned || !cured(done, cleaned))
        return false;
    for (int i = 0; i < work->count; i++) {
        reference all_but_one = *cleaned;
        all_but_one.inputs.unpoisoned = ~(1u << i);
        if (&work->tensors[i] != work->result && !cured(done, &all_but_one))
            TEXT_APPEND(names, "%s%s", *names ? " and " : "", work->tensors[i].shape.name);
    }
    return blame(found, CAUSE_PARTIAL,
                 "it reads outside its inputs: NaN from beyond the elements of %s reaches the result",
                 *names ? names : "one");
}

static bool is_right_without(const trial *done, unsigned unpoisoned) {
    reference cleaned = *done->against;
    trial again;
    failure ignored;
    cleaned.inputs.unpoisoned = unpoisoned;
    return trial_run(done->space, &cleaned, done->subject, &again, &ignored) && !trial_failed(&again);
}

bool blame_stray_integers(const evidence *from, cause *found) {
    const trial *done = from->done;
    const workload *work = done->subject->work;
    char names[64] = "";
    if (!is_integer_type(work->tensors[TENSOR_B].shape.type) || from->not_finite.count ||
        !is_right_without(done, ~0u))
        return false;
    /* A stray product needs both its factors, so cleaning either may cure it. */
    for (int i = 0; i < work->count; i++)
        if (&work->tensors[i] != work->result &&
            (is_right_without(done, 1u << i) || !is_right_without(done, ~(1u << i))))
            TEXT_APPEND(names, "%s%s", *names ? " and " : "", work->tensors[i].shape.name);
    return blame(found, CAUSE_PARTIAL,
                 "it reads outside its inputs: what lies beyond the elements of %s reaches the result",
                 *names ? names : "one");
}

static bool blame_unsaturated(const evidence *from, cause *found) {
    FOR_EACH_SPECIMEN(one, &from->not_finite)
    if (fabs(one->right.value) + one->right.bound < largest_of(from->out))
        return false;
    return format_of(from->out).kind == FORMAT_FINITE && from->wrong.count == 0 &&
           blame(found, CAUSE_PLAIN, "overflow gives NaN, and %s must saturate at %g", format_name(from->out),
                 largest_of(from->out));
}

/* Every NaN must lie further out than every finite result on its side of zero. */
static bool blame_overflowing_curve(const evidence *from, cause *found) {
    double nearest = INFINITY;
    rl_act act = is_gated(judged_product(from)) ? judged_product(from)->gate.act : from->epilogue.act;
    if (!is_smooth(act) || from->wrong.count > 0 || from->not_finite.count == 0)
        return false;
    FOR_EACH_SPECIMEN(one, &from->not_finite) {
        if (fabs(one->linear.value) < 4 || !isnan(one->got))
            return false;
        FOR_EACH_SPECIMEN(other, &from->neighbours)
        if (other->linear.value / one->linear.value > 1)
            return false;
        nearest = fabs(one->linear.value) < fabs(nearest) ? one->linear.value : nearest;
    }
    switch (act) {
    case RL_ACT_GELU:
        return blame(
            found, CAUSE_PLAIN,
            "GELU gives NaN for large arguments, such as %.3g: its exponential or its cube overflows",
            nearest);
    case RL_ACT_SILU:
        return blame(found, CAUSE_PLAIN,
                     "SiLU gives NaN for large arguments, such as %.3g: its exponential overflows", nearest);
    case RL_ACT_NONE:
    case RL_ACT_RELU:
        break;
    }
    return false;
}

bool blame_overflow(const evidence *from, cause *found) {
    return blame_unsaturated(from, found) || blame_overflowing_curve(from, found);
}
