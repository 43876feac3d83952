#include "check/extremes_pass.h"

#include "util/text.h"

static void note_habit(verdict *found, const char *habit) {
    if (!strstr(found->habits, habit))
        TEXT_APPEND(found->habits, "%s; ", habit);
}

/* Sums that are subnormal in fp32 are lost piece by piece, in an order that cannot be known. The card's
 * atomic addition flushes them whatever the kernel asks for. */
static bool may_flush_sums(const launcher *subject, const verdict *found) {
    bool may_add_atomically = subject->plugin->kernel.target != RL_TARGET_HOST &&
                              (subject->candidate.split_k > 1 || found->deterministic == 0);
    return smallest_normal_of(subject->problem.out) == smallest_normal_of(RL_F32) &&
           (may_add_atomically || (subject->candidate.flags & RL_FLUSHES_SUBNORMALS));
}

static const struct {
    const char *pass, *values, *habit;
} words[EXTREMES] = {
    [SUBNORMAL_A] = {"pass with a subnormal first operand", "a tiny first operand and a large second",
                     "flushes subnormals"},
    [SUBNORMAL_B] = {"pass with a subnormal second operand", "a large first operand and a tiny second",
                     "flushes subnormals"},
    [SUBNORMAL_RESULTS] = {"pass with subnormal results", "tiny ones", "flushes subnormals"},
    [LARGE_RESULTS] = {"pass with large results", "large ones", "overflows early"},
    [RANGE_ENDS] = {"pass with the ends of the range",
                    "the lowest and the largest that its operands' types hold", NULL},
    [MANY_ZEROS] = {"pass with many zeros", "inputs that hold zeros", NULL},
};

static bool is_excused(const trial *done, extreme kind, const verdict *found) {
    return words[kind].habit && !done->breach[0] &&
           (is_vendor_code(done->subject) ||
            (kind == SUBNORMAL_RESULTS && may_flush_sums(done->subject, found)));
}

static bool judge_extreme(examination *exam, const trial *done, extreme kind) {
    verdict *found = exam->found;
    if (!trial_failed(done) || is_excused(done, kind, found)) {
        if (trial_failed(done))
            note_habit(found, words[kind].habit);
        if (done->judged.counts[COUNT_FLUSHED])
            note_habit(found, "flushes subnormals");
        if (done->judged.counts[COUNT_SATURATED])
            note_habit(found, "saturates");
        return true;
    }
    bool declares = done->subject->candidate.flags & RL_FLUSHES_SUBNORMALS;
    verdict before = *found;
    examination explained = *exam;
    explained.detail = exam->detail == VERDICT_ONLY && declares ? EXPLAINED : exam->detail;
    bool finished =
        examination_dump(exam, done, "extremes") && examination_condemn(&explained, done, words[kind].pass);
    if (declares && explained.blamed.kind == CAUSE_FLUSHING) {
        *found = before;
        note_habit(found, "flushes subnormals");
    } else if (explained.blamed.kind != CAUSE_NONE) {
        exam->blamed = explained.blamed;
    } else if (exam->detail != VERDICT_ONLY) {
        blame(&exam->blamed, CAUSE_PLAIN,
              "it depends on the values: it is right on ordinary ones, and wrong on %s", words[kind].values);
    }
    return finished;
}

bool extremes_pass(examination *exam, launcher *subject) {
    standard *by = exam->by;
    for (extreme kind = 0; kind < EXTREMES && !exam->found->wrong; kind++) {
        reference *against = &by->references[FIRST_EXTREME + kind];
        trial done;
        if (!by->has_extreme[kind])
            continue;
        /* A card computes so small a reference sooner than it allocates room for it. */
        bool ran = subject->work->device->card
                       ? trial_run(by->space, against, subject, &done, exam->why)
                       : trial_run_keeping(by->space, against, subject, &done, exam->why);
        if (!ran || !judge_extreme(exam, &done, kind))
            return false;
    }
    return true;
}
