#include "check/diagnose/memory_map.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/memory.h"
#include "util/text.h"

static int64_t elements_in(const placed_tensor *tensor, int64_t bytes) {
    return bytes * 8 / format_of(tensor->shape.type).bits;
}

memory_map memory_map_of(const workload *work, int tensor) {
    const placed_tensor *placed = &work->tensors[tensor];
    const rl_tensor *memory = &placed->described.memory;
    memory_map map = {placed, elements_in(placed, (int64_t)placed->block.bytes), NULL,
                      placed->shape.shared ? 1 : placed->shape.items,
                      work->tensors[work->count - 1].shape.role == RL_TENSOR_OFFSETS};
    map.items = allocate_zeroed((size_t)map.item_count, sizeof *map.items);
    char **pointers = allocate_zeroed((size_t)map.item_count, sizeof *pointers);
    if (memory->items)
        work->device->copy(pointers, memory->items, (size_t)map.item_count * sizeof *pointers);
    for (int64_t i = 0; i < map.item_count; i++)
        map.items[i] =
            elements_in(placed, (memory->items ? pointers[i] : (char *)memory->data) - placed->block.start) +
            i * memory->batch_stride;
    free(pointers);
    return map;
}

void memory_map_free(memory_map *self) {
    free(self->items);
}

int64_t memory_map_item(const memory_map *self, const product *of, const tensor_access *access,
                        int64_t item) {
    return of->grouped ? self->items[0] + item * access->group_stride
                       : self->items[self->item_count > 1 ? item : 0];
}

coordinates memory_map_locate(const memory_map *self, int64_t address) {
    const rl_named_tensor *described = &self->tensor->described;
    int64_t extent = elements_in(self->tensor, (int64_t)described->memory.item_bytes);
    coordinates found = {0};
    while (found.item < self->item_count &&
           (address < self->items[found.item] || address >= self->items[found.item] + extent))
        found.item++;
    if (found.item == self->item_count)
        return found;
    int64_t offset = address - self->items[found.item];
    found.inside = true;
    for (int i = 0; i < described->rank; i++) {
        int axis = self->tensor->shape.order[i];
        found.index[axis] = offset / described->strides[axis];
        offset %= described->strides[axis];
        found.inside &= found.index[axis] < described->sizes[axis];
    }
    return found;
}

void memory_map_name(const memory_map *self, int64_t address, char name[ELEMENT_NAME_SIZE]) {
    const rl_named_tensor *described = &self->tensor->described;
    coordinates at = memory_map_locate(self, address);
    if (!at.inside) {
        text_set(name, ELEMENT_NAME_SIZE, "memory outside %s (offset %" PRId64 ")", described->name,
                 address - self->items[0]);
        return;
    }
    text_set(name, ELEMENT_NAME_SIZE, "%s[", described->name);
    for (int axis = 0; axis < described->rank; axis++)
        text_append(name, ELEMENT_NAME_SIZE, "%" PRId64 "%s", at.index[axis],
                    axis + 1 < described->rank ? ", " : "]");
    if (self->item_count > 1)
        text_append(name, ELEMENT_NAME_SIZE, " of %s %" PRId64, self->has_groups ? "group" : "batch item",
                    at.item);
}
