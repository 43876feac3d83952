#include "engines.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef cudnnBackendDescriptor_t descriptor;

/* ROOM exceeds the number of notes and of knobs in any cuDNN 9, whichever headers this was built with. */
enum { KEPT_CATALOGS = 16, MOST_COMPILERS = 16, MOST_ENGINES = 256, ROOM = 64 };

typedef struct built_plan {
    struct built_plan *next;
    engine_config config;
    builder descriptors;
    descriptor plan;
    int64_t workspace_bytes;
    int device;
} built_plan;

struct catalog {
    catalog *next; /* the most recently opened first */
    int users;
    graph_spec spec;
    builder descriptors;
    descriptor graph;
    unsigned listing;
    engine engines[MOST_ENGINES];
    size_t engine_count;
    built_plan *plans;
};

static cudnnHandle_t handle;
static catalog *catalogs;

int fail_with_status(rl_call *call, const char *doing, cudnnStatus_t status) {
    char detail[320] = "";
    cudnnGetLastErrorString(detail, sizeof detail);
    detail[strcspn(detail, "\n")] = '\0';
    return rl_fail(call, "%s: %s%s%s", doing, cudnnGetErrorString(status), *detail ? ": " : "", detail);
}

static bool same_spec(const graph_spec *one, const graph_spec *other) {
    const rl_conv *a = &one->conv, *b = &other->conv;
    return memcmp(a, b, offsetof(rl_conv, filter_type)) == 0 && a->epilogue.alpha == b->epilogue.alpha &&
           a->epilogue.beta == b->epilogue.beta && a->epilogue.bias == b->epilogue.bias &&
           a->epilogue.act == b->epilogue.act && one->operands == other->operands && one->acc == other->acc &&
           one->result == other->result && one->fused == other->fused;
}

static void destroy(catalog *self) {
    while (self->plans) {
        built_plan *first = self->plans;
        self->plans = first->next;
        builder_destroy(&first->descriptors);
        free(first);
    }
    builder_destroy(&self->descriptors);
    free(self);
}

/* Unlinks the catalog for `spec`, if there is one, and drops old ones that nobody uses. */
static catalog *take_kept(const graph_spec *spec) {
    catalog *found = NULL;
    int age = 0;
    for (catalog **link = &catalogs; *link; age++) {
        catalog *each = *link;
        if (same_spec(&each->spec, spec)) {
            found = each;
            *link = each->next;
        } else if (age >= KEPT_CATALOGS && each->users == 0) {
            *link = each->next;
            destroy(each);
        } else {
            link = &each->next;
        }
    }
    return found;
}

static catalog *create(rl_call *call, const graph_spec *spec) {
    const cudnnStatus_t status = handle ? CUDNN_STATUS_SUCCESS : cudnnCreate(&handle);
    if (status) {
        handle = NULL;
        fail_with_status(call, "starting cuDNN", status);
        return NULL;
    }
    catalog *self = calloc(1, sizeof *self);
    if (!self) {
        rl_fail(call, "out of host memory");
        return NULL;
    }
    self->spec = *spec;
    self->graph = graph_build(&self->descriptors, handle, spec);
    if (!self->descriptors.status)
        return self;
    fail_with_status(call, "describing the convolution to cuDNN", self->descriptors.status);
    destroy(self);
    return NULL;
}

catalog *catalog_open(rl_call *call, const graph_spec *spec) {
    catalog *self = take_kept(spec);
    if (!self)
        self = create(call, spec);
    if (!self)
        return NULL;
    self->users++;
    self->next = catalogs;
    catalogs = self;
    return self;
}

void catalog_close(catalog *self) {
    if (self)
        self->users--;
}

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

static bool read_engine(descriptor configuration, engine *found) {
    builder with = {0};
    int64_t index = 0, workspace = 0;
    *found = (engine){0};
    descriptor chosen = builder_create(&with, CUDNN_BACKEND_ENGINE_DESCRIPTOR);
    builder_get(&with, configuration, CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &chosen);
    builder_get(&with, chosen, CUDNN_ATTR_ENGINE_GLOBAL_INDEX, CUDNN_TYPE_INT64, 1, &index);
    builder_get(&with, configuration, CUDNN_ATTR_ENGINECFG_WORKSPACE_SIZE, CUDNN_TYPE_INT64, 1, &workspace);
    found->config.index = (int32_t)index;
    found->workspace_bytes = (size_t)workspace;
    found->notes = read_notes(&with, chosen, CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE);
    const unsigned behavior =
        read_notes(&with, chosen, CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE);
    found->is_compiled_at_run_time = behavior >> CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION & 1;
    const bool is_whole = read_knobs(&with, configuration, &found->config) && !with.status;
    builder_destroy(&with);
    return is_whole;
}

static bool is_known(const catalog *self, const engine_config *config) {
    for (size_t i = 0; i < self->engine_count; i++)
        if (memcmp(&self->engines[i].config, config, sizeof *config) == 0)
            return true;
    return false;
}

/* cuDNN 9 does not declare its Winograd wgrad, which would then be thrown out for being inexact. */
static void add_missing_notes(const graph_spec *spec, engine *of) {
    enum { WINOGRAD_WGRAD_ENGINE = 17 };
    if (spec->conv.pass == RL_WGRAD && of->config.index == WINOGRAD_WGRAD_ENGINE)
        of->notes |= 1U << CUDNN_NUMERICAL_NOTE_WINOGRAD;
}

static void ask_heuristic(catalog *self, cudnnBackendHeurMode_t mode) {
    builder with = {0};
    descriptor heuristic = builder_create(&with, CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR), results[MOST_ENGINES];
    builder_link(&with, heuristic, CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, self->graph);
    builder_set(&with, heuristic, CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, 1, &mode);
    builder_finalize(&with, heuristic);
    int64_t count =
        builder_get(&with, heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, NULL);
    count = count < MOST_ENGINES ? count : MOST_ENGINES;
    for (int64_t i = 0; i < count; i++)
        results[i] = builder_create(&with, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
    const int64_t filled = count == 0 ? 0
                                      : builder_get(&with, heuristic, CUDNN_ATTR_ENGINEHEUR_RESULTS,
                                                    CUDNN_TYPE_BACKEND_DESCRIPTOR, count, results);
    for (int64_t i = 0; i < filled && i < count && self->engine_count < MOST_ENGINES; i++) {
        engine *next = &self->engines[self->engine_count];
        if (!read_engine(results[i], next) || is_known(self, &next->config))
            continue;
        add_missing_notes(&self->spec, next);
        self->engine_count++;
    }
    builder_destroy(&with);
}

const engine *catalog_engines(catalog *self, unsigned listing, size_t *count) {
    if (!self->listing) {
        ask_heuristic(self, CUDNN_HEUR_MODE_A);
        ask_heuristic(self, CUDNN_HEUR_MODE_B);
        ask_heuristic(self, CUDNN_HEUR_MODE_FALLBACK);
    }
    self->listing = listing;
    *count = self->engine_count;
    return self->engines;
}

static descriptor configure(builder *with, descriptor graph, const engine_config *config) {
    const int64_t index = config->index;
    descriptor chosen = builder_create(with, CUDNN_BACKEND_ENGINE_DESCRIPTOR), choices[MOST_KNOBS];
    builder_link(with, chosen, CUDNN_ATTR_ENGINE_OPERATION_GRAPH, graph);
    builder_set(with, chosen, CUDNN_ATTR_ENGINE_GLOBAL_INDEX, CUDNN_TYPE_INT64, 1, &index);
    builder_finalize(with, chosen);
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

static built_plan *find_plan(const catalog *self, const engine_config *config) {
    built_plan *built = self->plans;
    while (built && memcmp(&built->config, config, sizeof *config) != 0)
        built = built->next;
    return built;
}

static built_plan *start_plan(catalog *self, const engine_config *config) {
    built_plan *built = calloc(1, sizeof *built);
    if (!built)
        return NULL;
    builder *with = &built->descriptors;
    built->config = *config;
    built->plan = builder_create(with, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    builder_set(with, built->plan, CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, 1, &handle);
    builder_link(with, built->plan, CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG,
                 configure(with, self->graph, config));
    cudaGetDevice(&built->device);
    built->next = self->plans;
    self->plans = built;
    return built;
}

/* This is where cuDNN compiles. It may run on any thread. */
static void *finish_plan(void *started) {
    built_plan *built = started;
    cudaSetDevice(built->device);
    builder_finalize(&built->descriptors, built->plan);
    builder_get(&built->descriptors, built->plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64,
                1, &built->workspace_bytes);
    return NULL;
}

static void compile_side_by_side(unsigned listing) {
    pthread_t threads[MOST_COMPILERS];
    size_t running = 0;
    for (catalog *each = catalogs; each; each = each->next) {
        for (size_t i = 0; each->listing == listing && i < each->engine_count && running < MOST_COMPILERS;
             i++) {
            const engine *wanted = &each->engines[i];
            if (!wanted->is_compiled_at_run_time || find_plan(each, &wanted->config))
                continue;
            built_plan *started = start_plan(each, &wanted->config);
            if (started && pthread_create(&threads[running], NULL, finish_plan, started) == 0)
                running++;
            else if (started)
                finish_plan(started);
        }
    }
    while (running > 0)
        pthread_join(threads[--running], NULL);
}

/* Compiling takes a second an engine. A request for one after other plans means that all will be tried. */
static bool starts_compiling_all(const catalog *self, const engine_config *config) {
    bool is_compiled = false, has_plans = false;
    for (size_t i = 0; i < self->engine_count; i++)
        if (memcmp(&self->engines[i].config, config, sizeof *config) == 0)
            is_compiled = self->engines[i].is_compiled_at_run_time;
    for (const catalog *each = catalogs; each; each = each->next)
        has_plans |= each->listing == self->listing && each->plans;
    return is_compiled && has_plans && !find_plan(self, config);
}

descriptor catalog_plan(rl_call *call, catalog *self, const engine_config *config, size_t workspace_bytes) {
    if (starts_compiling_all(self, config))
        compile_side_by_side(self->listing);
    built_plan *built = find_plan(self, config);
    if (!built && (built = start_plan(self, config)))
        finish_plan(built);
    if (!built)
        rl_fail(call, "out of host memory");
    else if (built->descriptors.status)
        fail_with_status(call, "building the engine's plan", built->descriptors.status);
    else if ((size_t)built->workspace_bytes > workspace_bytes)
        rl_fail(call, "the plan needs %lld bytes of workspace, but its engine announced %zu",
                (long long)built->workspace_bytes, workspace_bytes);
    else
        return built->plan;
    return NULL;
}

int execute_plan(rl_call *call, descriptor plan, descriptor tensors) {
    cudaStream_t current = NULL;
    cudnnStatus_t status = cudnnGetStream(handle, &current);
    if (!status && current != call->stream)
        status = cudnnSetStream(handle, call->stream);
    if (!status)
        status = cudnnBackendExecute(handle, plan, tensors);
    return status ? fail_with_status(call, "cudnnBackendExecute", status) : 0;
}
