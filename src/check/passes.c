#include "check/passes.h"

#include <stdlib.h>

#include "check/precision_probes.h"
#include "util/text.h"

static bool repeat(examination *exam, const trial *first) {
    verdict *found = exam->found;
    trial second;
    if (!trial_run(first->space, first->against, first->subject, &second, exam->why))
        return false;
    found->deterministic = second.result_hash == first->result_hash;
    if (exam->by->own_data)
        return true;
    if (second.score > found->err_score)
        examination_record_errors(exam, &second);
    if (!trial_failed(&second))
        return true;
    if (!examination_dump(exam, &second, "repeat") ||
        !examination_condemn(exam, &second, "repeat of the random pass"))
        return false;
    if (exam->blamed.kind != CAUSE_VARYING)
        blame(&exam->blamed, CAUSE_VARYING,
              "right once and then wrong on the same inputs: a race, or state kept between launches%s%s",
              exam->blamed.text[0] ? "; now " : "", exam->blamed.text);
    return true;
}

static bool exact_pass(examination *exam, reference *against, launcher *subject) {
    trial done;
    if (!trial_run_keeping(exam->by->space, against, subject, &done, exam->why))
        return false;
    return !trial_failed(&done) ||
           (examination_dump(exam, &done, "exact") && examination_condemn(exam, &done, "exact pass"));
}

static const char *format_with(int bits) {
    return bits == 11 ? "fp16" : bits == 8 ? "bf16" : "narrow";
}

/* The margin allows for a kernel that scales each slice by alpha, or truncates as it adds. */
static bool falls_short(int bits, rl_type declared) {
    return bits > 0 && bits < precision_of(declared) - (declared == RL_F32 ? 4 : 1);
}

/* Codes may be summed with an offset, which is taken off afterwards and costs up to 10 bits. */
static bool sums_fall_short(int bits, const launcher *subject) {
    return falls_short(bits, subject->problem.acc) &&
           (subject->work->tensors[TENSOR_B].shape.type != RL_I4 || bits <= precision_of(RL_F16));
}

static bool has_mixed_operands(const workload *work, rl_type type) {
    for (int i = 0; i < work->count; i++)
        if (work->tensors[i].shape.role == RL_TENSOR_OPERAND && work->tensors[i].shape.type != type)
            return true;
    return false;
}

static void judge_precision(examination *exam, const launcher *subject, bool is_rounding) {
    verdict *found = exam->found;
    const rl_problem *problem = &subject->problem;
    char text[CAUSE_SIZE];
    int bits;
    if (is_fp8(problem->type) && falls_short(bits = found->acc_bits, problem->acc) &&
        abs(bits - precision_of(RL_FAST)) <= 1)
        TEXT_SET(
            text,
            "the tensor cores' sums are not promoted to fp32 every 128 of k: they keep %d bits, which only acc=fast allows",
            bits);
    else if (sums_fall_short(bits = found->acc_bits, subject))
        TEXT_SET(text, "%s accumulator: it keeps %d bits", format_with(bits), bits);
    else if (sums_fall_short(bits = found->partial_bits, subject))
        TEXT_SET(text, "%s partial sums: slices of the sum keep %d bits", format_with(bits), bits);
    else if (!has_mixed_operands(subject->work, problem->type) &&
             falls_short(bits = found->operand_bits, problem->mul))
        TEXT_SET(text, "%s inputs: the operands keep %d bits", bits == 11 ? "TF32" : format_with(bits), bits);
    else
        return;
    if (!found->wrong)
        TEXT_SET(found->reason, "precision probe: %d bits were measured, fewer than the case declares", bits);
    /* No format is narrower than bf16: a kernel that is wrong anyway and reads so has another fault. */
    if (!examination_has_cause(exam) && is_rounding && !(found->wrong && bits < precision_of(RL_BF16)))
        blame(&exam->blamed, CAUSE_PLAIN, "%s", text);
    found->wrong = true;
}

static bool same_epilogues(const input_set *one, const input_set *other) {
    for (int i = 0; i < one->computes.count; i++) {
        rl_epilogue given = one->computes.products[i].epilogue, used = other->computes.products[i].epilogue;
        if (given.alpha != used.alpha || given.beta != used.beta || given.act != used.act)
            return false;
    }
    return true;
}

/* The exact pass and the probes, both under an epilogue that keeps integers exact. */
static bool integer_checks(examination *exam, launcher *subject, const trial *random) {
    standard *by = exam->by;
    rl_problem exact = with_exact_epilogues(&subject->problem, by->allows_early_rounding);
    bool same = same_epilogues(&random->against->inputs, &by->references[EXACT].inputs);
    failure declined;
    launcher *twin = same ? NULL : launcher_open_like(subject, &exact, subject->work, &declined);
    launcher *used = twin ? twin : subject;
    bool is_rounding = false;
    bool finished = exact_pass(exam, &by->references[same || twin ? EXACT : EXACT_AS_GIVEN], used) &&
                    probe_precision(&by->space->engine, used, exam->found, &is_rounding, exam->why);
    launcher_close(twin);
    judge_precision(exam, subject, is_rounding);
    return finished;
}

/* The bound says nothing about a user's own data, so only what no rounding can excuse is wrong. */
static bool judge_own_data(examination *exam, trial *done) {
    exam->found->err_score = NAN;
    done->threshold = FLT_MAX;
    done->failed_by_rms = false;
    return done->breach[0] || done->judged.counts[COUNT_NOT_FINITE]
               ? examination_condemn(exam, done, "your inputs")
               : repeat(exam, done);
}

/* The same launcher, and so the same graph, meets other offsets. */
static bool regroup(examination *exam, launcher *subject) {
    static const char *const names[] = {"pass with other offsets", "pass with everything in the last group"};
    for (int i = 0; i < 2 && !exam->found->wrong; i++) {
        trial done;
        if (!trial_run_keeping(exam->by->space, &exam->by->references[UNEVEN_GROUPS + i], subject, &done,
                               exam->why) ||
            (trial_failed(&done) &&
             !(examination_dump(exam, &done, "offsets") && examination_condemn(exam, &done, names[i]))))
            return false;
    }
    return true;
}

static bool run_passes(examination *exam, launcher *subject) {
    standard *by = exam->by;
    trial random;
    if (!trial_run_keeping(by->space, &by->references[RANDOM], subject, &random, exam->why) ||
        !examination_dump(exam, &random, NULL))
        return false;
    examination_record_errors(exam, &random);
    if (by->own_data)
        return judge_own_data(exam, &random);
    if (!(trial_failed(&random) ? examination_condemn(exam, &random, "random pass") : repeat(exam, &random)))
        return false;
    if (last_product(&random.against->inputs)->ragged.groups > 1 && !regroup(exam, subject))
        return false;
    if (random.breach[0] || (subject->candidate.flags & RL_TRANSFORM) ||
        (exam->found->wrong && exam->detail == VERDICT_ONLY))
        return true;
    return integer_checks(exam, subject, &random);
}

bool examine(standard *by, launcher *subject, thoroughness detail, verdict *found, failure *why) {
    *found = (verdict){.max_abs_err = NAN,
                       .mean_abs_err = NAN,
                       .rel_l2_err = NAN,
                       .err_score = NAN,
                       .baseline_max_diff = NAN,
                       .baseline_mean_diff = NAN,
                       .deterministic = -1,
                       .acc_bits = -1,
                       .partial_bits = -1,
                       .operand_bits = -1};
    examination exam = {.by = by, .detail = detail, .found = found, .why = why};
    bool finished = run_passes(&exam, subject);
    examination_conclude(&exam, subject, finished);
    return finished;
}

bool examine_late_failure(standard *by, const trial *done, const char *pass, thoroughness detail,
                          verdict *found, failure *why) {
    examination exam = {.by = by, .detail = detail, .found = found, .why = why};
    trial as_before;
    examination_record_errors(&exam, done);
    bool finished = examination_dump(&exam, done, "recheck") && examination_condemn(&exam, done, pass) &&
                    trial_run(by->space, &by->references[RANDOM], done->subject, &as_before, why);
    if (finished && exam.blamed.kind != CAUSE_VARYING && trial_failed(&as_before))
        blame(&exam.blamed, CAUSE_VARYING, "right only on early launches%s%s",
              exam.blamed.text[0] ? "; now " : "", exam.blamed.text);
    examination_conclude(&exam, done->subject, finished);
    return finished;
}

bool examine_again(standard *by, launcher *subject, thoroughness detail, verdict *found, failure *why) {
    trial done;
    return by->own_data || (trial_run_keeping(by->space, &by->references[FRESH], subject, &done, why) &&
                            (!trial_failed(&done) ||
                             examine_late_failure(by, &done, "recheck after timing", detail, found, why)));
}
