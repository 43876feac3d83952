#include "listing.h"

#include "baselines/name_text.h"
#include "catalog.h"

_Static_assert(sizeof(cudnn_choice) <= sizeof((rl_candidate){0}).data, "a choice must fit in a candidate");

static bool is_transform(const engine *of) {
    return engine_has_note(of, CUDNN_NUMERICAL_NOTE_FFT) ||
           engine_has_note(of, CUDNN_NUMERICAL_NOTE_WINOGRAD);
}

/* On fp32 operands, tensor cores mean TF32. Engines that reduce in less precision stay: validation judges. */
static bool keeps_precision(const rl_problem *problem, cudnn_route way, const engine *of) {
    if (way.operands != RL_F32)
        return true;
    if (engine_has_note(of, CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS))
        return problem->mul == RL_F16;
    return problem->mul != RL_F32 || !engine_has_note(of, CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
}

/* cuDNN's guide wants the product among the inputs of every node, and C times beta has none. The engines on
 * tensor cores get it right all the same; the one on CUDA cores accepts it and does not. */
static bool misreads(const graph_spec *spec, const engine *of) {
    return spec->tensors[ID_BETA].rank && !engine_has_note(of, CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
}

static void describe(const engine *of, rl_candidate *candidate) {
    static const char *const words[] = {
        [CUDNN_NUMERICAL_NOTE_TENSOR_CORE] = "tensor cores",
        [CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS] = "down-converts inputs",
        [CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION] = "reduced-precision reduction",
        [CUDNN_NUMERICAL_NOTE_FFT] = "FFT",
        [CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC] = "nondeterministic",
        [CUDNN_NUMERICAL_NOTE_WINOGRAD] = "Winograd",
        [CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_4x4] = "4x4 tiles",
        [CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_6x6] = "6x6 tiles",
        [CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_13x13] = "13x13 tiles",
        [CUDNN_NUMERICAL_NOTE_STRICT_NAN_PROP] = "strict NaN propagation",
    };
    const engine_config *config = &of->config;
    char *notes = candidate->notes;

    append(notes, sizeof candidate->notes, "engine %d", config->index);
    for (unsigned note = 0; note < sizeof words / sizeof *words; note++)
        if (engine_has_note(of, note))
            append(notes, sizeof candidate->notes, ", %s", words[note]);
    if (of->is_compiled_at_run_time)
        append(notes, sizeof candidate->notes, ", compiled at run time");
    for (int i = 0; i < config->knob_count; i++)
        append(notes, sizeof candidate->notes, "%s%d=%d", i ? " " : "; knobs ", config->knobs[i],
               config->values[i]);
}

/* A route, with cuDNN's graph for it. */
typedef struct {
    rl_call *call;
    cudnn_route way;
    graph_spec spec;
    catalog *engines;
} opened_route;

static bool open_route(rl_call *call, cudnn_route way, opened_route *self) {
    *self = (opened_route){call, way, cudnn_sequence_plan(call, way, &(arena){0}).spec, NULL};
    self->engines = catalog_open(call, &self->spec);
    return self->engines != NULL;
}

/* Returns whether the case allows the engine. */
static bool offer(const opened_route *on, const engine *of) {
    rl_call *call = on->call;
    const cudnn_choice chosen = {on->way, graph_nodes(&on->spec), of->config, of->workspace_bytes};
    arena memory = {0};
    arena_take(&memory, of->workspace_bytes);
    const cudnn_sequence steps = cudnn_sequence_plan(call, on->way, &memory);
    rl_candidate candidate = {.flags = output_flags(&steps.output) | RL_ROUNDS_EARLY |
                                       (is_transform(of) ? RL_TRANSFORM : 0),
                              .scratch_bytes = memory.scratch_bytes};
    if (!keeps_precision(call->problem, on->way, of) || misreads(&on->spec, of) ||
        of->workspace_bytes > call->device->memory_bytes / 2 ||
        !cudnn_write_name(call->problem, &chosen, candidate.name, sizeof candidate.name))
        return false;
    describe(of, &candidate);
    memcpy(candidate.data, &chosen, sizeof chosen);
    catalog_expect(on->engines, of);
    rl_offer(call, &candidate);
    return true;
}

/* Here CUDA cores at their peak are several times slower than tensor cores, and the plainest engines take
 * most of a second a launch. */
static bool suits_tensor_cores(const rl_conv *conv) {
    const int64_t channels = conv->c / conv->groups;
    const double multiply_adds = (double)(conv->n * conv->k * conv->z * conv->p * conv->q) *
                                 (double)(channels * conv->t * conv->r * conv->s);
    return channels >= 64 && conv->k / conv->groups >= 64 && multiply_adds >= 5e8;
}

/* Returns how many candidates it offered, or fails if cuDNN refuses the graph. */
static int offer_route(rl_call *call, cudnn_route way) {
    opened_route on;
    if (!open_route(call, way, &on))
        return -1;
    size_t count = 0;
    const engine *engines = catalog_engines(on.engines, &count);
    int offered = 0, sound_on_tensor_cores = 0;
    for (const engine *each = engines; each < engines + count; each++) {
        const bool on_tensor_cores = engine_has_note(each, CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
        const bool is_outclassed = !on_tensor_cores && !is_transform(each) && sound_on_tensor_cores >= 4 &&
                                   call->problem->op == RL_OP_CONV &&
                                   suits_tensor_cores(&call->problem->conv);
        if (is_outclassed || !offer(&on, each))
            continue;
        offered++;
        sound_on_tensor_cores +=
            on_tensor_cores && !engine_has_note(each, CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION);
    }
    catalog_close(on.engines);
    return offered;
}

int cudnn_list(rl_call *call) {
    catalogs_begin_listing();
    cudnn_route routes[MOST_CUDNN_ROUTES];
    const int count = cudnn_routes(call->problem, routes);
    bool has_any = false;
    for (int i = 0; i < count; i++)
        has_any |= offer_route(call, routes[i]) > 0;
    if (has_any)
        return 0;
    const int widened = offer_route(call, cudnn_last_resort(call->problem));
    if (widened == 0)
        return rl_fail(call, "cuDNN's heuristics have no engine for this case");
    return widened < 0 ? -1 : 0;
}

/* A name has the values of the knobs alone. Their types are those that the heuristics give the engine, or
 * else all that it has. */
static bool find_knob_types(catalog *engines, engine_config *config) {
    size_t count = 0;
    const engine *proposed = catalog_engines(engines, &count);
    for (const engine *each = proposed; each < proposed + count; each++) {
        if (each->config.index == config->index && each->config.knob_count == config->knob_count) {
            memcpy(config->knobs, each->config.knobs, sizeof config->knobs);
            return true;
        }
    }
    knob_range ranges[MOST_KNOBS];
    const int all = engine_knobs(catalog_graph(engines), config->index, ranges);
    for (int i = 0; i < all; i++)
        config->knobs[i] = (uint8_t)ranges[i].type;
    return all == config->knob_count;
}

int cudnn_list_named(rl_call *call, const char *name) {
    cudnn_choice chosen;
    opened_route on;
    engine found;
    if (!cudnn_read_name(call->problem, name, &chosen))
        return rl_fail(call, "that is the name of no engine for this case");
    if (!open_route(call, chosen.way, &on))
        return -1;
    catalogs_begin_listing();
    const bool is_offered = find_knob_types(on.engines, &chosen.config) &&
                            catalog_find(on.engines, &chosen.config, &found) && offer(&on, &found);
    catalog_close(on.engines);
    return is_offered ? 0 : rl_fail(call, "cuDNN's engine %d does not take this case", chosen.config.index);
}

/* The values next to `value` first, and then ever further ones: all of a short range, and a sample of a long
 * one. */
static int64_t nearby_value(const knob_range *range, int64_t value, int rank) {
    enum { SHORT_RANGE = 64, FURTHEST = 1 << 20 };
    const int64_t step = range->step > 0 ? range->step : 1;
    const bool is_short = (range->most - range->least) / step <= SHORT_RANGE;
    int64_t steps = 1;
    for (int i = 0; i < rank / 2 && steps < FURTHEST; i++)
        steps += is_short ? 1 : divide_up(steps, 2);
    return value + (rank % 2 ? -steps : steps) * step;
}

/* The heuristics leave some knobs out. The configuration then gets all, with the least value for those. */
static engine_config with_all_knobs(const engine_config *config, const knob_range *ranges, int count) {
    engine_config all = {.index = config->index, .knob_count = count};
    for (int i = 0; i < count; i++) {
        const uint8_t *knob = memchr(config->knobs, ranges[i].type, (size_t)config->knob_count);
        all.knobs[i] = (uint8_t)ranges[i].type;
        all.values[i] = knob ? config->values[knob - config->knobs] : (int32_t)ranges[i].least;
    }
    return all;
}

static void offer_changed(const opened_route *on, engine_config config, const knob_range *range, int rank) {
    int32_t *value = &config.values[(uint8_t *)memchr(config.knobs, range->type, MOST_KNOBS) - config.knobs];
    const int64_t other = nearby_value(range, *value, rank);
    engine found;
    *value = (int32_t)other;
    if (other >= range->least && other <= range->most && other == *value &&
        catalog_find(on->engines, &config, &found))
        offer(on, &found);
}

int cudnn_list_neighbours(rl_call *call) {
    enum { RANKS = 128 };
    cudnn_choice centre;
    opened_route on;
    memcpy(&centre, call->candidate->data, sizeof centre);
    if (!open_route(call, centre.way, &on))
        return -1;
    catalogs_begin_listing();
    const engine_config *given = &centre.config;
    knob_range ranges[MOST_KNOBS];
    const int count = engine_knobs(catalog_graph(on.engines), given->index, ranges);
    const engine_config full = with_all_knobs(given, ranges, count);
    for (int rank = 0; rank < RANKS; rank++)
        for (const knob_range *range = ranges; range < ranges + count; range++)
            offer_changed(&on, memchr(given->knobs, range->type, (size_t)given->knob_count) ? *given : full,
                          range, rank);
    catalog_close(on.engines);
    return 0;
}
