#include "device/workload.h"

#include <stdlib.h>

#include "number/format.h"
#include "util/memory.h"
#include "util/random.h"

enum { ALIGNMENT = 256, GUARD_BYTES = 16 << 10 };

static size_t aligned(size_t bytes) {
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static bool refuse_memory(const device *on, double bytes, failure *why) {
    return refuse(why, EXIT_ENVIRONMENT, "too little memory: %.1f MiB more are needed and %.1f MiB are free",
                  bytes / (1 << 20), (double)on->available_bytes() / (1 << 20));
}

bool guarded_block_allocate(const device *on, size_t payload_bytes, guarded_block *block, failure *why) {
    *block = (guarded_block){0};
    size_t bytes = aligned(payload_bytes) + 2 * (size_t)GUARD_BYTES;
    char *start = payload_bytes < SIZE_MAX / 2 ? on->allocate(bytes) : NULL;
    if (!start)
        return refuse_memory(on, (double)payload_bytes, why);
    on->fill(start, POISON_BYTE, bytes);
    *block = (guarded_block){start, bytes, start + GUARD_BYTES, payload_bytes};
    return true;
}

void guarded_block_release(const device *on, guarded_block *block) {
    if (block->start)
        on->release(block->start);
    *block = (guarded_block){0};
}

/* Items go to shuffled slots with a gap between them, so that no stride leads from one to the next. */
static bool scatter_items(const device *on, placed_tensor *tensor, size_t slot_bytes, uint64_t seed,
                          failure *why) {
    size_t count = (size_t)tensor->shape.items;
    void **table = on->allocate(count * sizeof *table);
    if (!table)
        return refuse_memory(on, (double)(count * sizeof *table), why);
    size_t *slots = allocate_zeroed(count, sizeof *slots);
    void **items = allocate_zeroed(count, sizeof *items);
    random_permutation(&seed, slots, count);
    for (size_t i = 0; i < count; i++)
        items[i] = (char *)tensor->described.memory.data + slots[i] * slot_bytes;
    on->copy(table, items, count * sizeof *table);
    tensor->described.memory.data = items[0];
    tensor->described.memory.items = table;
    free(items);
    free(slots);
    return true;
}

static bool place_tensor(const device *on, placed_tensor *tensor, uint64_t seed, failure *why) {
    const tensor_shape *shape = &tensor->shape;
    size_t stored_items = shape->shared ? 1 : (size_t)shape->items;
    bool scattered = shape->scattered && !shape->shared;
    size_t item_bytes = tensor->described.memory.item_bytes;
    size_t stride_bytes = (size_t)bytes_of(shape->type, shape->rows * shape->row_stride);
    if (scattered)
        stride_bytes = aligned(stride_bytes) + ALIGNMENT;
    size_t offset_bytes = (size_t)bytes_of(shape->type, shape->offset);
    if (!guarded_block_allocate(on, offset_bytes + (stored_items - 1) * stride_bytes + item_bytes,
                                &tensor->block, why))
        return false;
    tensor->described.memory.data = tensor->block.payload + offset_bytes;
    return !scattered || scatter_items(on, tensor, stride_bytes, seed, why);
}

static void describe(workload *work, int index) {
    const tensor_shape *shape = &work->tensors[index].shape;
    rl_named_tensor *described = &work->tensors[index].described;
    *described = tensor_described(shape);
    described->scale = shape->scale ? &work->tensors[shape->scale].described : NULL;
    described->zero_point = shape->zero_point ? &work->tensors[shape->zero_point].described : NULL;
    work->described[index] = described;
}

static bool place_tensors(const device *on, const tensor_table *table, const product *last, uint64_t seed,
                          workload *work, failure *why) {
    *work = (workload){.device = on,
                       .count = table->count,
                       .result = &work->tensors[last->d.tensor],
                       .addend = &work->tensors[last->c.tensor]};
    for (int i = 0; i < table->count; i++) {
        work->tensors[i].shape = table->rows[i];
        describe(work, i);
        uint64_t placement = seed * MOST_TENSORS + (uint64_t)(i == last->c.tensor ? last->d.tensor : i);
        if (!place_tensor(on, &work->tensors[i], placement, why)) {
            workload_destroy(work);
            return false;
        }
    }
    return true;
}

bool workload_create(const device *on, const rl_problem *problem, uint64_t seed, workload *work,
                     failure *why) {
    tensor_table table = operation_of(problem)->tensors(problem);
    formula computes = operation_of(problem)->reference(problem);
    if (!place_tensors(on, &table, &computes.products[computes.count - 1], seed, work, why))
        return false;
    workload_set_offsets(work, problem, GROUPS_OF_CASE, 0);
    return true;
}

void workload_set_offsets(const workload *work, const rl_problem *problem, grouping how, uint64_t seed) {
    for (const placed_tensor *each = work->tensors; each < work->tensors + work->count; each++) {
        if (each->shape.role != RL_TENSOR_OFFSETS)
            continue;
        int32_t *offsets = group_offsets(&problem->grouped, how, seed);
        work->device->copy(each->described.memory.data, offsets, each->described.memory.item_bytes);
        free(offsets);
    }
}

void workload_destroy(workload *work) {
    for (placed_tensor *tensor = work->tensors; tensor < work->tensors + work->count; tensor++) {
        guarded_block_release(work->device, &tensor->block);
        if (tensor->described.memory.items)
            work->device->release((void *)tensor->described.memory.items);
        tensor->described.memory = (rl_tensor){0};
    }
}
