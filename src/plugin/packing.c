#include "plugin/packing.h"

static bool is_visible(const workload *work, const placed_tensor *tensor) {
    const rl_named_tensor *b = work->described[TENSOR_B], *asked = &tensor->described;
    bool is_weight = asked->role == RL_TENSOR_OPERAND && asked != work->described[TENSOR_A];
    return is_weight || asked == b->scale || asked == b->zero_point;
}

void packing_narrow_call(rl_call *call, const workload *work, narrowed_call *saved) {
    saved->whole = *call;
    call->tensors = saved->visible;
    call->tensor_count = 0;
    call->host_offsets = NULL;
    for (const placed_tensor *each = work->tensors; each < work->tensors + work->count; each++) {
        if (is_visible(work, each))
            saved->visible[call->tensor_count++] = &each->described;
        else if (each->shape.member)
            memset((char *)call + each->shape.member, 0, sizeof(rl_tensor));
    }
}

void packing_widen_call(rl_call *call, const narrowed_call *saved) {
    rl_call whole = saved->whole;
    whole.state = call->state;
    memcpy(whole.message, call->message, sizeof whole.message);
    *call = whole;
}

static size_t hidden_bytes(const workload *work, const placed_tensor *tensor) {
    return tensor == work->result || is_visible(work, tensor) ? 0 : tensor->block.payload_bytes;
}

char *packing_hide_inputs(const workload *work) {
    size_t total = 0;
    for (int i = 0; i < work->count; i++)
        total += hidden_bytes(work, &work->tensors[i]);
    char *copy = work->device->allocate(total), *next = copy;
    for (const placed_tensor *each = work->tensors; copy && each < work->tensors + work->count; each++) {
        size_t bytes = hidden_bytes(work, each);
        work->device->copy(next, each->block.payload, bytes);
        work->device->fill(each->block.payload, POISON_BYTE, bytes);
        next += bytes;
    }
    return copy;
}

void packing_restore_inputs(const workload *work, char *copy) {
    if (!copy)
        return;
    const char *next = copy;
    for (const placed_tensor *each = work->tensors; each < work->tensors + work->count; each++) {
        work->device->copy(each->block.payload, next, hidden_bytes(work, each));
        next += hidden_bytes(work, each);
    }
    work->device->release(copy);
}
