/* Describes an operation graph to cuDNN's backend interface. */
#ifndef RIDGELINE_BASELINES_CUDNN_GRAPH_H
#define RIDGELINE_BASELINES_CUDNN_GRAPH_H

#include "builder.h"
#include "spec.h"

cudnnBackendDescriptor_t graph_build(builder *with, cudnnHandle_t handle, const graph_spec *spec);

/* Binds the tensors that the graph has. `addresses` is indexed by id. */
cudnnBackendDescriptor_t graph_bind(builder *with, const graph_spec *spec,
                                    void *const addresses[ID_FIRST_VIRTUAL], void *workspace);

#endif
