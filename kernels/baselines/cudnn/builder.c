#include "builder.h"

#include <stdlib.h>

typedef cudnnBackendDescriptor_t descriptor;

descriptor builder_create(builder *self, cudnnBackendDescriptorType_t type) {
    if (self->status)
        return NULL;
    descriptor *owned = realloc(self->owned, (self->count + 1) * sizeof *owned);
    if (!owned) {
        self->status = CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED;
        return NULL;
    }
    self->owned = owned;
    self->status = cudnnBackendCreateDescriptor(type, &owned[self->count]);
    return self->status ? NULL : owned[self->count++];
}

void builder_set(builder *self, descriptor on, cudnnBackendAttributeName_t name,
                 cudnnBackendAttributeType_t type, int64_t count, const void *values) {
    if (!self->status)
        self->status = cudnnBackendSetAttribute(on, name, type, count, values);
}

void builder_link(builder *self, descriptor on, cudnnBackendAttributeName_t name, descriptor other) {
    builder_set(self, on, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &other);
}

int64_t builder_get(builder *self, descriptor from, cudnnBackendAttributeName_t name,
                    cudnnBackendAttributeType_t type, int64_t capacity, void *values) {
    int64_t count = 0;
    if (!self->status)
        self->status = cudnnBackendGetAttribute(from, name, type, capacity, &count, values);
    return self->status ? 0 : count;
}

descriptor builder_finalize(builder *self, descriptor finished) {
    if (!self->status)
        self->status = cudnnBackendFinalize(finished);
    return finished;
}

void builder_destroy(builder *self) {
    while (self->count > 0)
        cudnnBackendDestroyDescriptor(self->owned[--self->count]);
    free(self->owned);
    *self = (builder){0};
}
