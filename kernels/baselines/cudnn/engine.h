/* One configuration of one of cuDNN's engines: what it says of itself, and its plan. */
#ifndef RIDGELINE_BASELINES_CUDNN_ENGINE_H
#define RIDGELINE_BASELINES_CUDNN_ENGINE_H

#include "builder.h"
#include "choice.h"

typedef struct {
    engine_config config;
    size_t workspace_bytes;
    unsigned notes; /* a bit for each cudnnBackendNumericalNote_t */
    bool is_compiled_at_run_time;
} engine;

static inline bool engine_has_note(const engine *of, cudnnBackendNumericalNote_t note) {
    return of->notes >> note & 1;
}

/* Appends the picks of a heuristic that are new, and returns the new count. */
size_t engines_proposed(cudnnBackendDescriptor_t graph, cudnnBackendHeurMode_t mode, engine *known,
                        size_t count, size_t most);

/* False if the engine does not take the graph with these knobs. */
bool engine_with(cudnnBackendDescriptor_t graph, const engine_config *config, engine *found);

typedef struct {
    int type;
    int64_t least, most, step;
} knob_range;

/* In the order of their types. Returns how many there are. */
int engine_knobs(cudnnBackendDescriptor_t graph, int index, knob_range ranges[MOST_KNOBS]);

/* It is yet to be finalized, which is where cuDNN compiles. */
cudnnBackendDescriptor_t engine_start_plan(builder *with, cudnnHandle_t handle,
                                           cudnnBackendDescriptor_t graph, const engine_config *config);

#endif
