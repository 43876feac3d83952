/* The engines that cuDNN's heuristics propose for a graph, and their plans. Both are costly to make, and the
 * harness asks for them again and again, so they are kept for the latest graphs. */
#ifndef RIDGELINE_BASELINES_CUDNN_CATALOG_H
#define RIDGELINE_BASELINES_CUDNN_CATALOG_H

#include "engine.h"
#include "graph.h"

typedef struct catalog catalog;

/* NULL, after rl_fail, if cuDNN cannot start or refuses the graph. */
catalog *catalog_open(rl_call *call, const graph_spec *spec);
void catalog_close(catalog *self);

cudnnBackendDescriptor_t catalog_graph(const catalog *self);

/* Best first, by the heuristics. */
const engine *catalog_engines(catalog *self, size_t *count);

/* Any configuration, proposed or not. False if cuDNN refuses it. */
bool catalog_find(catalog *self, const engine_config *config, engine *found);

/* Engines that are offered together are compiled together.  */
void catalogs_begin_listing(void);
void catalog_expect(catalog *self, const engine *offered);

/* Builds the plan at its first use. One that is cheap and that no heuristic proposed is not kept, and belongs
 * to `owner`. NULL after rl_fail. */
cudnnBackendDescriptor_t catalog_plan(rl_call *call, catalog *self, const engine_config *config,
                                      size_t workspace_bytes, builder *owner);

int execute_plan(rl_call *call, cudnnBackendDescriptor_t plan, cudnnBackendDescriptor_t tensors);

/* rl_fail with cuDNN's own account of the status. */
int fail_with_status(rl_call *call, const char *doing, cudnnStatus_t status);

#endif
