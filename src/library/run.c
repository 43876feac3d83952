/* Running a plan.  On a card it takes no lock, and changes nothing but its own stack. */
#include <pthread.h>

#include "library/plan.h"

typedef struct {
    rl_call call;
    rl_named_tensor tensors[MOST_TENSORS];
    const rl_named_tensor *pointers[MOST_TENSORS];
} bound_call;

static int bind_buffer(rl_call *call, const char *name, void *given, size_t bytes, void **into) {
    *into = given;
    if (bytes && (!given || (uintptr_t)given % 256))
        return rl_fail(call, "%s must be %zu bytes at a multiple of 256", name, bytes);
    return 0;
}

static int bind_tensor(rl_call *call, const tensor_slot *slot, const rl_buffer *given, rl_tensor *memory) {
    if (!given->data)
        return rl_fail(call, "%s.data is NULL, and this problem needs it", slot->member);
    if ((uintptr_t)given->data % 16 != slot->misalignment)
        return rl_fail(call, "%s.data is %zu bytes past a multiple of 16, and the problem's offset says %zu",
                       slot->member, (size_t)((uintptr_t)given->data % 16), slot->misalignment);
    if (slot->is_scattered && (!given->items || (uintptr_t)given->items % 16))
        return rl_fail(call, "with batching=pointers, %s.items must be an array at a multiple of 16",
                       slot->member);
    memory->data = (void *)given->data;
    memory->items = slot->is_scattered ? given->items : NULL;
    return 0;
}

static int bind(const rl_plan *plan, const rl_arguments *arguments, bool packs, bound_call *bound) {
    rl_call *call = &bound->call;
    *call = plan->call;
    call->tensors = bound->pointers;
    call->tensor_count = 0;
    for (int i = 0; i < plan->tensor_count; i++) {
        const tensor_slot *slot = &plan->slots[i];
        rl_named_tensor *tensor = &bound->tensors[i];
        *tensor = plan->tensors[i];
        if (slot->is_used && (!packs || slot->is_packed) &&
            bind_tensor(call, slot, (const rl_buffer *)((const char *)arguments + slot->in_arguments),
                        &tensor->memory))
            return -1;
        if (!tensor->memory.data)
            tensor->memory.item_bytes = 0;
        bound->pointers[call->tensor_count++] = tensor;
        memcpy((char *)call + slot->in_call, &tensor->memory, sizeof tensor->memory);
    }
    return bind_buffer(call, "workspace", arguments->workspace, plan->candidate.scratch_bytes,
                       &call->scratch) ||
           bind_buffer(call, "packed", arguments->packed, plan->candidate.packed_bytes, &call->packed);
}

static int launch(const rl_kernel *family, bool packs, rl_call *call) {
    static pthread_mutex_t one_emulation = PTHREAD_MUTEX_INITIALIZER;
    bool is_emulated = family->target == RL_TARGET_EMULATED;
    if (is_emulated)
        pthread_mutex_lock(&one_emulation);
    int failed = (packs ? family->pack : family->launch)(call);
    if (is_emulated)
        pthread_mutex_unlock(&one_emulation);
    return failed;
}

static int queue(const rl_plan *plan, const rl_arguments *arguments, bool packs, void *stream,
                 rl_error *error) {
    bound_call bound;
    int failed = plan && arguments ? bind(plan, arguments, packs, &bound)
                                   : rl_fail(&bound.call, "the plan or the arguments are NULL");
    bound.call.stream = stream;
    if (!failed && launch(plan->family, packs, &bound.call) == 0)
        return 0;
    if (error)
        snprintf(error->text, sizeof error->text, "%s", bound.call.message);
    return -1;
}

int rl_pack(const rl_plan *plan, const rl_arguments *arguments, void *stream, rl_error *error) {
    return plan && !plan->candidate.packed_bytes ? 0 : queue(plan, arguments, true, stream, error);
}

int rl_run(const rl_plan *plan, const rl_arguments *arguments, void *stream, rl_error *error) {
    return queue(plan, arguments, false, stream, error);
}
