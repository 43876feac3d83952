#include "engine.h"

#include <stdlib.h>

typedef cudnnBackendDescriptor_t descriptor;

/* ROOM exceeds the number of notes and of knobs in any cuDNN 9, whichever headers this was built with. */
enum { ROOM = 64, MOST_PICKS = 256 };

/* A bit for each of the engine's notes. */
static unsigned read_notes(builder *with, descriptor from, cudnnBackendAttributeName_t name,
                           cudnnBackendAttributeType_t type) {
    unsigned notes[ROOM], bits = 0;
    const int64_t count = builder_get(with, from, name, type, ROOM, notes);
    for (int64_t i = 0; i < count; i++)
        bits |= notes[i] < 32 ? 1U << notes[i] : 0;
    return bits;
}

static bool read_knobs(builder *with, descriptor configuration, engine_config *config) {
    descriptor choices[ROOM];
    for (int i = 0; i < ROOM; i++)
        choices[i] = builder_create(with, CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR);
    const int64_t count = builder_get(with, configuration, CUDNN_ATTR_ENGINECFG_KNOB_CHOICES,
                                      CUDNN_TYPE_BACKEND_DESCRIPTOR, ROOM, choices);
    for (; config->knob_count < count && config->knob_count < MOST_KNOBS; config->knob_count++) {
        cudnnBackendKnobType_t knob = CUDNN_KNOB_TYPE_COUNTS;
        int64_t value = 0;
        descriptor choice = choices[config->knob_count];
        builder_get(with, choice, CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, CUDNN_TYPE_KNOB_TYPE, 1, &knob);
        builder_get(with, choice, CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE, CUDNN_TYPE_INT64, 1, &value);
        /* In the order of their types, which cuDNN does not promise. */
        int at = config->knob_count;
        for (; at > 0 && config->knobs[at - 1] > knob; at--) {
            config->knobs[at] = config->knobs[at - 1];
            config->values[at] = config->values[at - 1];
        }
        config->knobs[at] = (uint8_t)knob;
        config->values[at] = (int32_t)value;
    }
    return count <= MOST_KNOBS;
}

/* All but the knobs. */
static void read_engine(builder *with, descriptor chosen, descriptor configuration, engine *found) {
    int64_t index = 0, workspace = 0;
    builder_get(with, chosen, CUDNN_ATTR_ENGINE_GLOBAL_INDEX, CUDNN_TYPE_INT64, 1, &index);
    builder_get(with, configuration, CUDNN_ATTR_ENGINECFG_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, &workspace);
    found->config.index = (int32_t)index;
    found->workspace_bytes = (size_t)workspace;
    found->notes = read_notes(with, chosen, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE);
    const unsigned behavior =
        read_notes(with, chosen, CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE);
    found->is_compiled_at_run_time = behavior >> CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION & 1;
}

static bool read_pick(descriptor configuration, engine *found) {
    builder with = {0};
    *found = (engine){0};
    descriptor chosen = builder_create(&with, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
    builder_get(&with, configuration, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &chosen);
    read_engine(&with, chosen, configuration, found);
    const bool is_whole = read_knobs(&with, configuration, &found->config) && !with.status;
    builder_destroy(&with);
    return is_whole;
}

static bool repeats_earlier(const engine *known, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (memcmp(&known[i].config, &known[index].config, sizeof known->config) == 0)
            return true;
    return false;
}

size_t engines_proposed(descriptor graph, cudnnBackendHeurMode_t mode, engine *known, size_t count,
                        size_t most) {
    builder with = {0};
    descriptor heuristic = builder_create(&with, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR), results[MOST_PICKS];
    builder_link(&with, heuristic, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph);
    builder_set(&with, heuristic, CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, 1, &mode);
    builder_finalize(&with, heuristic);
    int64_t picks =
        builder_get(&with, heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, NULL);
    picks = picks < MOST_PICKS ? picks : MOST_PICKS;
    for (int64_t i = 0; i < picks; i++)
        results[i] = builder_create(&with, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    const int64_t filled = picks == 0 ? 0
                                      : builder_get(&with, heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                                    CUDNN_TYPE_BACKEND_DESCRIPTOR, picks, results);
    for (int64_t i = 0; i < filled && i < picks && count < most; i++)
        count += read_pick(results[i], &known[count]) && !repeats_earlier(known, count);
    builder_destroy(&with);
    return count;
}

static descriptor choose(builder *with, descriptor graph, int64_t index) {
    descriptor chosen = builder_create(with, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
    builder_link(with, chosen, CUDNN_ATTR_ENGINE_OPERATION_GRAPH, graph);
    builder_set(with, chosen, CUDNN_ATTR_ENGINE_GLOBAL_INDEX, CUDNN_TYPE_INT64, 1, &index);
    return builder_finalize(with, chosen);
}

static descriptor configure(builder *with, descriptor chosen, const engine_config *config) {
    descriptor choices[MOST_KNOBS];
    for (int i = 0; i < config->knob_count; i++) {
        const cudnnBackendKnobType_t knob = config->knobs[i];
        const int64_t value = config->values[i];
        choices[i] = builder_create(with, CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR);
        builder_set(with, choices[i], CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, CUDNN_TYPE_KNOB_TYPE, 1, &knob);
        builder_set(with, choices[i], CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE, CUDNN_TYPE_INT64, 1, &value);
        builder_finalize(with, choices[i]);
    }
    descriptor made = builder_create(with, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    builder_link(with, made, CUDNN_ATTR_ENGINECFG_ENGINE, chosen);
    if (config->knob_count > 0)
        builder_set(with, made, CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, CUDNN_TYPE_BACKEND_DESCRIPTOR,
                    config->knob_count, choices);
    return builder_finalize(with, made);
}

bool engine_with(descriptor graph, const engine_config *config, engine *found) {
    builder with = {0};
    *found = (engine){.config = *config};
    descriptor chosen = choose(&with, graph, config->index);
    read_engine(&with, chosen, configure(&with, chosen, config), found);
    const bool is_valid = !with.status;
    builder_destroy(&with);
    return is_valid;
}

static int by_type(const void *one, const void *other) {
    return ((const knob_range *)one)->type - ((const knob_range *)other)->type;
}

int engine_knobs(descriptor graph, int index, knob_range ranges[MOST_KNOBS]) {
    builder with = {0};
    descriptor chosen = choose(&with, graph, index), knobs[ROOM];
    for (int i = 0; i < ROOM; i++)
        knobs[i] = builder_create(&with, CUDNN_BACKEND_KNOB_INFO_DESCRIPTOR);
    const int64_t all =
        builder_get(&with, chosen, CUDNN_ATTR_ENGINE_KNOB_INFO, CUDNN_TYPE_BACKEND_DESCRIPTOR, ROOM, knobs);
    int count = 0;
    for (; count < all && count < MOST_KNOBS; count++) {
        knob_range *range = &ranges[count];
        builder_get(&with, knobs[count], CUDNN_ATTR_KNOB_INFO_TYPE, CUDNN_TYPE_KNOB_TYPE, 1, &range->type);
        builder_get(&with, knobs[count], CUDNN_ATTR_KNOB_INFO_MINIMUM_VALUE, CUDNN_TYPE_INT64, 1,
                    &range->least);
        builder_get(&with, knobs[count], CUDNN_ATTR_KNOB_INFO_MAXIMUM_VALUE, CUDNN_TYPE_INT64, 1,
                    &range->most);
        builder_get(&with, knobs[count], CUDNN_ATTR_KNOB_INFO_STRIDE, CUDNN_TYPE_INT64, 1, &range->step);
    }
    count = with.status ? 0 : count;
    builder_destroy(&with);
    qsort(ranges, (size_t)count, sizeof *ranges, by_type);
    return count;
}

descriptor engine_start_plan(builder *with, cudnnHandle_t handle, descriptor graph,
                             const engine_config *config) {
    descriptor plan = builder_create(with, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    builder_set(with, plan, CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, 1, &handle);
    builder_link(with, plan, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG,
                 configure(with, choose(with, graph, config->index), config));
    return plan;
}
