/* Makes the descriptors of cuDNN's backend interface. */
#ifndef RIDGELINE_BASELINES_CUDNN_BUILDER_H
#define RIDGELINE_BASELINES_CUDNN_BUILDER_H

#include <cudnn.h>

/* Owns descriptors, and remembers the first failure so that a run of calls needs one check. */
typedef struct {
    cudnnBackendDescriptor_t *owned;
    size_t count;
    cudnnStatus_t status;
} builder;

cudnnBackendDescriptor_t builder_create(builder *self, cudnnBackendDescriptorType_t type);
void builder_set(builder *self, cudnnBackendDescriptor_t on, cudnnBackendAttributeName_t name,
                 cudnnBackendAttributeType_t type, int64_t count, const void *values);
void builder_link(builder *self, cudnnBackendDescriptor_t on, cudnnBackendAttributeName_t name,
                  cudnnBackendDescriptor_t other);
/* Returns how many values there are. */
int64_t builder_get(builder *self, cudnnBackendDescriptor_t from, cudnnBackendAttributeName_t name,
                    cudnnBackendAttributeType_t type, int64_t capacity, void *values);
cudnnBackendDescriptor_t builder_finalize(builder *self, cudnnBackendDescriptor_t finished);
void builder_destroy(builder *self);

#endif
