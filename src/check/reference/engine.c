#include "check/reference/engine.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "check/reference/host_backend.h"
#include "check/reference/steps.h"
#include "util/own_files.h"

static bool load_module(int device_index, const backend **loaded, failure *why) {
    char *path = library_path("modules/check.so");
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    const backend *found = module ? dlsym(module, "ridgeline_check_backend") : NULL;
    if (!found)
        return refuse(why, EXIT_ENVIRONMENT, "cannot load the GPU reference: %s", dlerror());
    if (found->layout_check != BACKEND_LAYOUT)
        return refuse(why, EXIT_ENVIRONMENT, "modules/check.so is from another build: run make");
    const char *error = found->open(device_index);
    if (error)
        return refuse(why, EXIT_ENVIRONMENT, "the GPU reference cannot run on this card: %s", error);
    *loaded = found;
    return true;
}

bool engine_open(const device *on, engine *opened, failure *why) {
    static const backend *module;
    if (on->index != DEVICE_HOST && !module && !load_module(on->index, &module, why))
        return false;
    *opened = (engine){.device = on, .backend = on->index == DEVICE_HOST ? &host_backend : module};
    buffer memory = {0};
    if (!buffer_reserve(opened, &memory, sizeof(mailbox), why))
        return false;
    opened->mail = memory.memory;
    return true;
}

void engine_close(engine *self) {
    self->device->release(self->mail);
}

static void note(engine *self, const char *error) {
    if (!self->error)
        self->error = error;
}

void engine_clear_tallies(engine *self) {
    self->device->fill(self->mail->tallies, 0, sizeof self->mail->tallies);
}

void engine_each(engine *self, job_kind kind, const void *job, int64_t steps, int slot) {
    tally *into = slot == NO_TALLY ? NULL : &self->mail->tallies[slot];
    note(self, self->backend->each(kind, job, steps, into, self->device->stream));
}

void engine_sum(engine *self, const sum_job *job) {
    self->device->fill(job->cells, 0, (size_t)region_cells(&job->box) * sizeof(cell));
    note(self, self->backend->sum(job, self->device->stream));
}

void engine_digest(engine *self, const char *start, size_t bytes, int slot) {
    digest_job job = {start, (int64_t)bytes};
    if (bytes)
        engine_each(self, JOB_digest, &job, digest_steps(&job), slot);
}

bool engine_wait(engine *self, failure *why) {
    if (self->error)
        return refuse(why, EXIT_ENVIRONMENT, "the GPU reference failed: %s", self->error);
    return self->device->wait(why);
}

bool engine_read(engine *self, void *to, const void *from, size_t bytes, failure *why) {
    self->device->copy(to, from, bytes);
    return engine_wait(self, why);
}

bool buffer_reserve(const engine *on, buffer *memory, size_t bytes, failure *why) {
    if (memory->memory && bytes <= memory->bytes)
        return true;
    buffer_release(on, memory);
    memory->memory = on->device->allocate(bytes);
    if (!memory->memory)
        return refuse(why, EXIT_ENVIRONMENT, "too little memory: validation needs %zu MiB more",
                      (bytes >> 20) + 1);
    memory->bytes = bytes;
    return true;
}

void buffer_release(const engine *on, buffer *memory) {
    if (memory->memory)
        on->device->release(memory->memory);
    *memory = (buffer){0};
}

static storage storage_of(const placed_tensor *placed) {
    const rl_tensor *memory = &placed->described.memory;
    return (storage){memory->data, memory->items, memory->batch_stride, placed->shape.type};
}

stored_tensor stored_tensor_of(const placed_tensor *placed) {
    const tensor_shape *shape = &placed->shape;
    return (stored_tensor){storage_of(placed), shape->shared ? 1 : shape->items, shape->rows, shape->columns,
                           shape->row_stride};
}

int64_t stored_elements(const stored_tensor *tensor) {
    return tensor->items * tensor->rows * tensor->columns;
}

/* A tensor of one item serves every group. */
static storage storage_by_item(const placed_tensor *placed) {
    storage stored = storage_of(placed);
    if (placed->shape.items == 1)
        stored.item_stride = 0;
    return stored;
}

static operand place_operand(const product *described, const tensor_access *access, const workload *work) {
    operand placed = {storage_by_item(&work->tensors[access->tensor]),
                      storage_by_item(&work->tensors[access->scale.tensor]),
                      storage_by_item(&work->tensors[access->scale.zero_tensor]), *access};
    if (described->grouped)
        placed.stored.item_stride = access->group_stride;
    return placed;
}

placed_product place_product(const product *described, const workload *work) {
    placed_product placed = {
        .items = described->items,
        .rows = product_extent(described, AXIS_ROW),
        .columns = product_extent(described, AXIS_COLUMN),
        .length = product_extent(described, AXIS_SUM),
        .a = place_operand(described, &described->a, work),
        .b = place_operand(described, &described->b, work),
        .c = place_operand(described, &described->c, work),
        .d = place_operand(described, &described->d, work),
        .epilogue = described->epilogue,
        .ragged = described->ragged,
        .offsets = described->ragged.groups
                       ? work->tensors[described->ragged.offsets_tensor].described.memory.data
                       : NULL,
    };
    memcpy(placed.axes, described->axes, sizeof placed.axes);
    return placed;
}
