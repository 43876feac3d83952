/* The half of plugin.h that runs a candidate: its products, one after the other. */
#include "plugin.h"

#include <stdlib.h>

#include "step.h"

typedef struct {
    lt_step *steps[MOST_PRODUCTS];
    int count;
} chain;

int lt_prepare(rl_call *call) {
    arena memory = arena_of(call);
    product wholes[MOST_PRODUCTS];
    lt_choices chosen;
    memcpy(&chosen, call->candidate->data, sizeof chosen);
    if (products_of(call, &memory, wholes) != chosen.count)
        return -1;
    chain *self = call->state = calloc(1, sizeof *self);
    if (!self)
        return rl_fail(call, "out of host memory");
    for (; self->count < chosen.count; self->count++) {
        self->steps[self->count] =
            lt_step_open(call, &wholes[self->count], &chosen.parts[self->count], &memory);
        if (!self->steps[self->count]) {
            lt_release(call);
            return -1;
        }
    }
    return 0;
}

static int on_each_step(rl_call *call, int (*function)(rl_call *, const lt_step *)) {
    const chain *self = call->state;
    for (int i = 0; i < self->count; i++)
        if (function(call, self->steps[i]))
            return -1;
    return 0;
}

int lt_pack(rl_call *call) {
    return on_each_step(call, lt_step_pack);
}

int lt_launch(rl_call *call) {
    return on_each_step(call, lt_step_launch);
}

void lt_release(rl_call *call) {
    chain *self = call->state;
    for (int i = 0; self && i < self->count; i++)
        lt_step_close(self->steps[i]);
    free(self);
    call->state = NULL;
}
