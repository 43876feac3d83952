#include "staging.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>

int upload(rl_call *call, const void *to, const void *from, size_t bytes) {
    cudaError_t error = cudaMemcpyAsync((void *)to, from, bytes, cudaMemcpyHostToDevice, call->stream);
    if (error == cudaSuccess)
        error = cudaStreamSynchronize(call->stream);
    return error == cudaSuccess ? 0 : rl_fail(call, "copying a table: %s", cudaGetErrorString(error));
}

static int write_item_pointers(rl_call *call, const matrix *staged, bool is_ours) {
    if (!is_ours || !staged->scattered)
        return 0;
    const size_t count = (size_t)staged->batch;
    void **items = calloc(count, sizeof *items);
    if (!items)
        return rl_fail(call, "out of host memory");
    for (size_t i = 0; i < count; i++)
        items[i] = (char *)staged->data + i * (size_t)staged->batch_stride * rl_type_bytes(staged->type);
    const int failed = upload(call, staged->items, items, count * sizeof *items);
    free(items);
    return failed;
}

int sequence_prepare(rl_call *call, const sequence *steps) {
    if (write_item_pointers(call, &steps->core.a, steps->a != AS_IT_IS) ||
        write_item_pointers(call, &steps->core.b, steps->b != AS_IT_IS))
        return -1;
    return write_item_pointers(call, &steps->core.d, steps->output.staged);
}

static int move(rl_call *call, staging how, const matrix *to, const matrix *from) {
    return how == COPIED ? pass_copy(call, to, from) : how == TRANSPOSED ? pass_transpose(call, to, from) : 0;
}

static int move_b(rl_call *call, const sequence *steps) {
    const product *whole = &steps->whole;
    if (steps->b != DEQUANTISED)
        return move(call, steps->b, &steps->core.b, &whole->b);
    const quantised weights = {
        whole->b,         whole->b_scale, whole->b_zero, whole->has_zero_points, whole->b_transposed,
        whole->group_size};
    return pass_dequantise(call, &steps->core.b, &weights);
}

int sequence_pack(rl_call *call, const sequence *steps) {
    if (steps->packs_b && move_b(call, steps))
        return -1;
    return move(call, steps->b_scale, &steps->core.b_scale, &steps->whole.b_scale);
}

int sequence_before(rl_call *call, const sequence *steps) {
    if (move(call, steps->a, &steps->core.a, &steps->whole.a) || (!steps->packs_b && move_b(call, steps)) ||
        move(call, steps->a_scale, &steps->core.a_scale, &steps->whole.a_scale))
        return -1;
    return output_before(call, &steps->output);
}

int finish_empty_sum(rl_call *call, const product *core) {
    finishing job = {.to = core->d, .from = core->d, .c = core->c, .epilogue = core->epilogue};
    job.from.rows = 0;
    if (core->d.type == RL_I32)
        return pass_copy(call, &core->d, core->epilogue.beta == 0 ? &job.from : &core->c);
    return pass_finish(call, &job);
}
