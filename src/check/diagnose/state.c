#include "check/diagnose/state.h"

#include "util/memory.h"
#include "util/text.h"

/* A device that fails in an experiment fails its next user too, so no reason is kept here. */
static trial launch_on(const trial *done, const reference *against, launcher *subject) {
    trial again = {.score = NAN};
    failure ignored;
    trial_run(done->space, against, subject, &again, &ignored);
    return again;
}

static bool is_right(trial again) {
    return !again.breach[0] && again.score <= 1;
}

/* ---- Variation ---- */

enum { RELAUNCHES = 4 };

static bool differ(const specimen *one, float value, float other) {
    return isfinite(value) && isfinite(other) ? fabsf(value - other) > 2 * one->tolerance
                                              : isfinite(value) != isfinite(other);
}

typedef struct {
    bool varies, grows_steadily;
    bool never_recurs; /* some output is not once what it was in the trial */
} variation;

static variation watch_outputs(const evidence *from) {
    const trial *done = from->done;
    const specimen_list *watched =
        from->wrong.count >= from->not_finite.count ? &from->wrong : &from->not_finite;
    placed_product of = place_product(last_product(&done->against->inputs), done->subject->work);
    float values[MOST_SPECIMENS][RELAUNCHES];
    inputs_load(&done->space->engine, &done->against->inputs, done->subject->work);
    for (int launch = 0; launch < RELAUNCHES; launch++) {
        launcher_run(done->subject);
        for (int i = 0; i < watched->count; i++)
            values[i][launch] = output_now(&done->space->engine, &of, watched->items[i].at);
    }
    variation seen = {.grows_steadily = from->epilogue.act == RL_ACT_NONE};
    for (int i = 0; i < watched->count; i++) {
        const specimen *one = &watched->items[i];
        int differing = 0;
        for (int launch = 0; launch < RELAUNCHES; launch++) {
            differing += differ(one, values[i][launch], one->got);
            double step = launch ? values[i][launch] - values[i][launch - 1] : NAN;
            seen.grows_steadily &= !launch || fabs(step - from->epilogue.alpha * one->whole.sum) <=
                                                  4 * (one->tolerance + ulp_of(from->out, values[i][launch]));
        }
        seen.varies |= differing > 0;
        seen.never_recurs |= differing == RELAUNCHES;
    }
    return seen;
}

static uint64_t result_after(const trial *done, uint64_t earlier_seed) {
    input_set earlier = done->against->inputs;
    earlier.seed ^= earlier_seed;
    inputs_load(&done->space->engine, &earlier, done->subject->work);
    launcher_run(done->subject);
    return launch_on(done, done->against, done->subject).result_hash;
}

/* A race can give several results too, but not the same ones again after the same launches. */
static bool follows_earlier_inputs(const trial *done) {
    static const uint64_t order[] = {2, 0, 0, 1, 2, 1, 1, 2, 0};
    const uint64_t results[] = {result_after(done, 1), result_after(done, 2), result_after(done, 3)};
    bool follows = results[0] != results[1] && results[1] != results[2] && results[0] != results[2];
    for (size_t i = 0; i < COUNT_OF(order) && follows; i++)
        follows = result_after(done, order[i] + 1) == results[order[i]];
    return follows;
}

/* What another stream writes too early is lost under the poison, and looks as if it was never written. */
static bool overtakes_stream(const evidence *from) {
    launcher *subject = from->done->subject;
    if (!subject->work->device->card || launcher_replays_graph(subject))
        return false;
    subject->starts_idle = true;
    variation when_idle = watch_outputs(from);
    subject->starts_idle = false;
    return when_idle.never_recurs && !watch_outputs(from).varies;
}

bool blame_variation(const evidence *from, cause *found) {
    variation seen = watch_outputs(from);
    if (!seen.varies)
        return overtakes_stream(from) &&
               blame(found, CAUSE_PLAIN,
                     "it works on another stream, which does not wait for the one that it was given");
    if (seen.grows_steadily)
        return blame(found, CAUSE_VARYING,
                     "an accumulator is not reset: each launch adds its sum to that of the last");
    if (follows_earlier_inputs(from->done))
        return blame(
            found, CAUSE_VARYING,
            "it uses values left by the previous launch: a buffer is read before it is written, or not cleared");
    return blame(
        found, CAUSE_VARYING,
        "the result changes between launches on the same inputs: a race, such as a missing barrier, or state kept between launches");
}

/* ---- Stale inputs ---- */

static bool is_input(const input_set *inputs, int tensor) {
    return inputs->tensors[tensor].kind != DRAW_NOTHING && inputs->tensors[tensor].scale != 0 &&
           !inputs->given[tensor];
}

static reference with_negated(const trial *done, int tensor) {
    reference changed = {.inputs = done->against->inputs};
    changed.inputs.tensors[tensor].scale *= -1;
    return changed;
}

typedef struct {
    char names[64];
    int count, inputs;
} tensor_names;

static void note_tensor(tensor_names *list, const trial *done, int tensor, bool belongs) {
    list->inputs++;
    if (belongs)
        TEXT_APPEND(list->names, "%s%s", list->count++ ? " and " : "",
                    done->subject->work->tensors[tensor].shape.name);
}

/* One that is prepared, and first launched, with the inputs in place. */
static launcher *open_on_inputs(const trial *done) {
    failure ignored;
    inputs_load(&done->space->engine, &done->against->inputs, done->subject->work);
    return launcher_open_twin(done->subject, done->subject->work, &ignored);
}

static bool reads_in_prepare(const trial *done, int tensor) {
    reference changed = with_negated(done, tensor);
    launcher *fresh = open_on_inputs(done);
    bool stale = fresh && !is_right(launch_on(done, &changed, fresh));
    launcher_close(fresh);
    return stale;
}

/* Right on the inputs that it met first, wrong when one of them changes, and right again when it changes
 * back. */
static bool blame_first_inputs(const trial *done, cause *found) {
    launcher *fresh = open_on_inputs(done);
    tensor_names stale = {0};
    int last = 0;
    bool works = fresh && is_right(launch_on(done, done->against, fresh));
    for (int i = 0; works && i < done->subject->work->count; i++) {
        if (!is_input(&done->against->inputs, i))
            continue;
        reference changed = with_negated(done, i);
        bool fails = !is_right(launch_on(done, &changed, fresh));
        note_tensor(&stale, done, i, fails);
        last = fails ? i : last;
        works = is_right(launch_on(done, done->against, fresh));
    }
    launcher_close(fresh);
    if (!works || !stale.count)
        return false;
    if (reads_in_prepare(done, last))
        return blame(
            found, CAUSE_PLAIN,
            "it reads %s in prepare and keeps using that copy, but the inputs are only there at each launch",
            stale.names);
    return stale.count == stale.inputs
               ? blame(found, CAUSE_PLAIN, "it caches its answer: new inputs give the earlier result")
               : blame(found, CAUSE_PLAIN, "it copies %s at its first launch and keeps using that copy",
                       stale.names);
}

/* For a copy that outlives the launcher. A result that is the same everywhere says nothing. */
static bool blame_ignored_inputs(const trial *done, cause *found) {
    tensor_names ignored = {0};
    uint64_t result = launch_on(done, done->against, done->subject).result_hash;
    for (int i = 0; i < done->subject->work->count; i++) {
        if (!is_input(&done->against->inputs, i))
            continue;
        reference changed = with_negated(done, i);
        note_tensor(&ignored, done, i, launch_on(done, &changed, done->subject).result_hash == result);
    }
    if (!ignored.count)
        return false;
    return ignored.count == ignored.inputs
               ? blame(found, CAUSE_PLAIN, "it caches its answer: new inputs give the earlier result")
               : blame(found, CAUSE_PLAIN, "the result does not change with %s: it uses an old copy, or none",
                       ignored.names);
}

static bool has_varied_values(const evidence *from) {
    FOR_EACH_SPECIMEN(one, &from->wrong)
    if (one->got != from->wrong.items[0].got)
        return true;
    return false;
}

bool blame_stale_inputs(const evidence *from, cause *found) {
    return blame_first_inputs(from->done, found) ||
           (has_varied_values(from) && blame_ignored_inputs(from->done, found));
}

/* ---- Stale offsets ---- */

/* Whether a launch with one grouping is wrong for that, and right for the `earlier` one. */
static bool keeps_offsets(const trial *done, launcher *subject, grouping now, grouping earlier) {
    reference changed = {.inputs = done->against->inputs};
    trial judged;
    failure ignored;
    changed.inputs.groups = now;
    if (is_right(launch_on(done, &changed, subject)))
        return false;
    workload_set_offsets(subject->work, &changed.inputs.problem, earlier, changed.inputs.seed);
    return trial_judge_launch(done->space, &changed, subject, 0, &judged, &ignored) && is_right(judged);
}

bool blame_stale_offsets(const evidence *from, cause *found) {
    const trial *done = from->done;
    grouping failed = done->against->inputs.groups;
    if (!from->offsets || done->subject->host_offsets || done->against->inputs.given[TENSOR_A])
        return false;
    bool stale = failed != GROUPS_OF_CASE && keeps_offsets(done, done->subject, failed, GROUPS_OF_CASE);
    if (!stale) {
        launcher *fresh = open_on_inputs(done);
        stale = fresh && is_right(launch_on(done, done->against, fresh)) &&
                keeps_offsets(done, fresh, failed == GROUPS_UNEVEN ? GROUPS_IN_FIRST : GROUPS_UNEVEN, failed);
        launcher_close(fresh);
    }
    return stale &&
           blame(
               found, CAUSE_PLAIN,
               "the offsets are read only once: new ones give the result for the earlier ones (a candidate that needs them on the host may declare RL_HOST_OFFSETS)");
}
