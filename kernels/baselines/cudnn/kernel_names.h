/* Looks at the kernels that a plan would launch, without running them. */
#ifndef RIDGELINE_BASELINES_CUDNN_KERNEL_NAMES_H
#define RIDGELINE_BASELINES_CUDNN_KERNEL_NAMES_H

#include "graph.h"

/* Whether one has `word` in its name, in any case. False too if the driver cannot tell. */
bool plan_runs_kernel_named(cudnnHandle_t handle, cudnnBackendDescriptor_t plan, const graph_spec *spec,
                            const char *word);

#endif
