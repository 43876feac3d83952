/* The half of plugin.h that finds candidates. */
#include "plugin.h"

#include "baselines/name_text.h"
#include "neighbours.h"
#include "step.h"

_Static_assert(sizeof(lt_choices) <= sizeof((rl_candidate){0}).data, "the choices must fit in a candidate");

enum {
    PAIRED = 8, /* b2b offers all pairs of so many picks; later ones meet the other product's first */
    USUAL_STREAMS = 32,
    MOST_ITEM_CALLS = 4096,
    MOST_NEIGHBOURS = 512,
};

typedef struct {
    rl_call *call;
    product wholes[MOST_PRODUCTS];
    int count;
    arena memory; /* what the products themselves take */
} listing;

/* A product on one route, with the call that is tuned. */
typedef struct {
    lt_choice start; /* lacks only the algorithm */
    lt_matmul typical;
    size_t most_workspace;
} tuned_call;

typedef struct {
    lt_choice choice;
    bool on_tensor_cores;
} pick;

static int begin(rl_call *call, listing *self) {
    *self = (listing){.call = call};
    self->count = products_of(call, &self->memory, self->wholes);
    return self->count < 0 ? -1 : 0;
}

/* Close its matmul even if this fails. */
static int tuned_call_open(const listing *from, int part, lt_choice start, tuned_call *self) {
    *self = (tuned_call){.start = start};
    const sequence steps = sequence_plan(&from->wholes[part], start.way, &(arena){0});
    const bool has_many = lt_needs_many_calls(&steps.core);
    if (has_many && steps.core.groups == 0 && steps.core.d.batch > MOST_ITEM_CALLS)
        return rl_fail(from->call, "cuBLASLt would need a call for each item of this batch");
    self->start.streams = !has_many ? 0 : start.streams ? start.streams : USUAL_STREAMS;
    self->most_workspace = lt_most_workspace(self->start.streams);
    const product typical = lt_typical_call(from->call->problem, &steps);
    return lt_matmul_open(from->call, &self->typical, &typical);
}

static pick pick_of(const tuned_call *tuned, const lt_algorithm *algorithm) {
    pick made = {tuned->start, lt_arithmetic(algorithm) & CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK};
    made.choice.asks_heuristic = false;
    made.choice.settings = lt_settings_of(algorithm);
    made.choice.workspace_bytes = algorithm->workspace_bytes;
    return made;
}

static const char *sums_of(const product *core) {
    return core->acc == RL_F16    ? "fp16"
           : core->acc == RL_I32  ? "i32"
           : core->acc == RL_FAST ? "fast"
                                  : "fp32";
}

static void describe(const pick *part, const product *whole, char *notes, size_t size) {
    route way = part->choice.way;
    way.groups_aligned = true;
    const sequence steps = sequence_plan(whole, way, &(arena){0});
    const product *core = &steps.core;
    const bool fused = product_adds_vector(core) || core->epilogue.act != RL_ACT_NONE;
    /* Without the flag the unit is unknown: Hopper's tf32 kernels lack it. */
    append(notes, size, "%s%s sums%s", part->on_tensor_cores ? "tensor cores, " : "", sums_of(core),
           fused ? ", fused epilogue" : "");
    if (part->choice.streams)
        append(notes, size, "; a call for each %s",
               core->groups == 0              ? "item"
               : core->scale == RL_SCALE_NONE ? "run of equal groups"
                                              : "group");
    sequence_describe(&steps, notes, size);
    if (steps.cuts_scales && steps.row_step > 1 && !output_has_last_pass(&steps.output))
        append(notes, size, "; a pass over D unless every size is a multiple of %d", (int)steps.row_step);
}

static void offer(const listing *from, const pick parts[MOST_PRODUCTS]) {
    rl_candidate candidate = {.flags = RL_ROUNDS_EARLY | (from->wholes[0].groups > 0 ? RL_HOST_OFFSETS : 0)};
    lt_choices chosen = {.count = from->count};
    arena memory = from->memory;
    for (int i = 0; i < from->count; i++) {
        char *workspace = NULL;
        chosen.parts[i] = parts[i].choice;
        lt_step_plan(&from->wholes[i], &parts[i].choice, &memory, &workspace);
        append(candidate.notes, sizeof candidate.notes, "%s", i ? ", then " : "");
        describe(&parts[i], &from->wholes[i], candidate.notes, sizeof candidate.notes);
    }
    const lt_choice *first = &chosen.parts[0];
    if (from->count == 1 && !first->streams && first->settings.of[LT_SPLIT] > 1)
        candidate.split_k = first->settings.of[LT_SPLIT];
    arena_request(&memory, &candidate);
    memcpy(candidate.data, &chosen, sizeof chosen);
    if (lt_write_name(&chosen, candidate.name, sizeof candidate.name))
        rl_offer(from->call, &candidate);
}

/* Several calls start from the heuristic's own pick for each, on a few numbers of streams. */
static int add_plain_loops(pick first, pick *picks) {
    static const int counts[] = {USUAL_STREAMS, 8, 1};
    first.choice.asks_heuristic = true;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        picks[i] = first;
        picks[i].choice.streams = counts[i];
    }
    return sizeof counts / sizeof *counts;
}

static int add_new(const tuned_call *tuned, const lt_matmul *asked, pick picks[LT_MOST_PICKS], int count) {
    lt_algorithm proposed[LT_MOST_PICKS], rebuilt;
    const int proposals = lt_matmul_suggest(asked, tuned->most_workspace, LT_MOST_PICKS, proposed);
    for (int i = 0; i < proposals && count < LT_MOST_PICKS; i++) {
        const lt_settings settings = lt_settings_of(&proposed[i]);
        bool is_new = lt_matmul_accepts(&tuned->typical, &settings, tuned->most_workspace, &rebuilt);
        for (int earlier = 0; is_new && earlier < count; earlier++)
            is_new = picks[earlier].choice.asks_heuristic ||
                     memcmp(&picks[earlier].choice.settings, &settings, sizeof settings) != 0;
        if (is_new && count == 0 && tuned->start.streams)
            count = add_plain_loops(pick_of(tuned, &rebuilt), picks);
        if (is_new)
            picks[count++] = pick_of(tuned, &rebuilt);
    }
    return count;
}

/* Calls that run side by side fill the card together, so they may gain from the larger tiles of the whole. */
static int add_picks_for_whole(const listing *from, const tuned_call *tuned, pick picks[LT_MOST_PICKS],
                               int count) {
    product tall = tuned->typical.core;
    if (tall.d.batch > 1 || tall.a_transposed)
        return count;
    tall.a.rows = tall.c.rows = tall.d.rows = tall.m *= tuned->start.streams;
    lt_matmul asked;
    if (!lt_matmul_open(from->call, &asked, &tall))
        count = add_new(tuned, &asked, picks, count);
    lt_matmul_close(&asked);
    return count;
}

static int ask_heuristic(const listing *from, int part, route way, pick picks[LT_MOST_PICKS]) {
    tuned_call tuned;
    int count = 0;
    if (!tuned_call_open(from, part, (lt_choice){.way = way}, &tuned)) {
        count = add_new(&tuned, &tuned.typical, picks, 0);
        if (count == 0)
            rl_fail(from->call, "cuBLASLt's heuristic has no algorithm for this case");
        else if (tuned.start.streams)
            count = add_picks_for_whole(from, &tuned, picks, count);
    }
    lt_matmul_close(&tuned.typical);
    return count;
}

static bool serves(const listing *from, route way) {
    for (int i = 0; i < from->count; i++)
        if (!route_serves(way, &from->wholes[i]))
            return false;
    return true;
}

/* Fused epilogues are used wherever cuBLASLt has an algorithm with them. Returns whether it offered any. */
static bool offer_route(const listing *from, route way) {
    pick picks[MOST_PRODUCTS][LT_MOST_PICKS];
    int counts[MOST_PRODUCTS] = {1, 1};
    if (!serves(from, way))
        return false;
    for (int i = 0; i < from->count; i++) {
        route unfused = way;
        unfused.unfused = true;
        counts[i] = ask_heuristic(from, i, way, picks[i]);
        if (counts[i] == 0)
            counts[i] = ask_heuristic(from, i, unfused, picks[i]);
    }
    for (int first = 0; first < counts[0]; first++)
        for (int second = 0; second < counts[1]; second++)
            if ((first < PAIRED && second < PAIRED) || first == 0 || second == 0)
                offer(from, (pick[]){picks[0][first], picks[from->count - 1][second]});
    return counts[0] > 0 && counts[1] > 0;
}

/* Where a case allows narrow sums, fp32 ones are offered too: they are more precise, and can be faster. */
static bool offer_precisions(const listing *from, route way) {
    const product *first = &from->wholes[0];
    bool has_any = offer_route(from, way);
    route converting = way, widening = way;
    converting.converts = widening.widens = true;
    if (from->count == 1)
        has_any |= offer_route(from, converting);
    if (product_sums_in_half(first) || product_sums_in_half(&from->wholes[from->count - 1]) ||
        (first->acc == RL_FAST && !way.expands))
        has_any |= offer_route(from, widening);
    return has_any;
}

static route fitted(route base, const listing *to) {
    base.packs_weights &= to->wholes[0].b.type == RL_I4;
    return base;
}

int lt_list(rl_call *call, route base) {
    listing self;
    if (begin(call, &self))
        return -1;
    const product *whole = &self.wholes[0];
    route way = fitted(base, &self), folded = way, late = way, expanded = way;
    folded.folds = late.scales_late = expanded.expands = true;
    rl_fail(call, "cuBLASLt has no kernel that can take these block scales");
    bool has_any = offer_precisions(&self, folded);
    has_any |= offer_precisions(&self, way);
    if (!has_any || (whole->scale != RL_SCALE_NONE && (whole->d.batch > 1 || whole->groups > 0)))
        has_any |= offer_precisions(&self, late);
    return has_any || offer_precisions(&self, expanded) ? 0 : -1;
}

/* Finds what a name leaves out, and whether the choice serves this case. */
static bool resolve(const listing *from, int part, const lt_choice *choice, pick *found) {
    tuned_call tuned;
    lt_algorithm algorithm;
    const bool is_valid =
        !tuned_call_open(from, part, *choice, &tuned) && tuned.start.streams == choice->streams &&
        (choice->asks_heuristic
             ? lt_matmul_suggest(&tuned.typical, tuned.most_workspace, 1, &algorithm) > 0
             : lt_matmul_accepts(&tuned.typical, &choice->settings, tuned.most_workspace, &algorithm));
    lt_matmul_close(&tuned.typical);
    if (!is_valid)
        return false;
    *found = pick_of(&tuned, &algorithm);
    found->choice.asks_heuristic = choice->asks_heuristic;
    return true;
}

int lt_list_named(rl_call *call, route base, const char *name) {
    listing self;
    lt_choices chosen;
    pick parts[MOST_PRODUCTS];
    if (begin(call, &self))
        return -1;
    base = fitted(base, &self);
    bool is_valid = lt_read_name(name, &chosen) && chosen.count == self.count &&
                    chosen.parts[0].way.packs_weights == base.packs_weights &&
                    serves(&self, chosen.parts[0].way);
    for (int i = 0; is_valid && i < self.count; i++) {
        chosen.parts[i].way.pads = base.pads;
        is_valid = resolve(&self, i, &chosen.parts[i], &parts[i]);
    }
    if (!is_valid)
        return rl_fail(call, "cuBLASLt has no algorithm of that name for this case");
    offer(&self, parts);
    return 0;
}

static int find_neighbours(const listing *from, int part, const pick *centre, pick near[MOST_NEIGHBOURS]) {
    static lt_algorithm algorithms[MOST_NEIGHBOURS];
    const int streams = centre->choice.streams;
    int count = 0;
    for (int doubles = 0; doubles < 2; doubles++) {
        lt_choice changed = centre->choice;
        changed.streams = doubles ? 2 * streams : streams / 2;
        count += changed.streams > 0 && changed.streams <= LT_MOST_STREAMS &&
                 resolve(from, part, &changed, &near[count]);
    }
    tuned_call tuned;
    if (!tuned_call_open(from, part, centre->choice, &tuned)) {
        const lt_surroundings around = {&tuned.typical, centre->choice.settings, tuned.most_workspace,
                                        (int)divide_up(from->call->device->sm_count, streams ? streams : 1)};
        const int found = lt_neighbours(&around, MOST_NEIGHBOURS - count, algorithms);
        for (int i = 0; i < found; i++)
            near[count++] = pick_of(&tuned, &algorithms[i]);
    }
    lt_matmul_close(&tuned.typical);
    return count;
}

int lt_list_neighbours(rl_call *call) {
    static pick near[MOST_PRODUCTS][MOST_NEIGHBOURS];
    listing self;
    lt_choices chosen;
    pick centres[MOST_PRODUCTS] = {0};
    int counts[MOST_PRODUCTS] = {0};
    memcpy(&chosen, call->candidate->data, sizeof chosen);
    if (begin(call, &self))
        return -1;
    for (int i = 0; i < self.count; i++) {
        if (!resolve(&self, i, &chosen.parts[i], &centres[i]))
            return rl_fail(call, "cuBLASLt no longer takes this algorithm");
        counts[i] = find_neighbours(&self, i, &centres[i], near[i]);
    }
    for (int rank = 0; rank < MOST_NEIGHBOURS; rank++) {
        for (int i = 0; i < self.count; i++) {
            pick parts[MOST_PRODUCTS] = {centres[0], centres[1]};
            parts[i] = near[i][rank];
            if (rank < counts[i])
                offer(&self, parts);
        }
    }
    return 0;
}
