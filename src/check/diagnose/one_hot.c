#include "check/diagnose/one_hot.h"

#include <stdlib.h>

#include "check/diagnose/evidence.h"
#include "util/clock.h"
#include "util/memory.h"

enum { MOST_ELEMENTS = 1 << 21 };

/* Brings a result to between 8 and 16, where every activation leaves it as it is. */
static float lifting(float factor) {
    return copysignf(exp2f(3 - floorf(log2f(fabsf(factor)))), factor);
}

bool one_hot_open(one_hot *self, engine *on, launcher *subject, double seconds) {
    const rl_problem *problem = &subject->problem;
    formula computes = operation_of(problem)->reference(problem);
    const product *of = &computes.products[0];
    float alpha = of->epilogue.alpha, beta = of->epilogue.beta == 0 ? 1 : of->epilogue.beta;
    *self = (one_hot){.on = on,
                      .subject = subject,
                      .computes = *of,
                      .placed = place_product(of, subject->work),
                      .hot = {lifting(alpha), 1, lifting(beta)},
                      .unit = (double)alpha * lifting(alpha),
                      .deadline = seconds_now() + seconds};
    const int tensors[SIDES] = {of->a.tensor, of->b.tensor, of->c.tensor};
    size_t most_bytes = 0;
    bool fits = computes.count == 1 && !is_gated(of) && !is_ragged_along(&self->placed, AXIS_SUM) &&
                !is_fp8(problem->out) && round_to(problem->type, self->hot[SIDE_A]) == self->hot[SIDE_A];
    for (int i = 0; i < SIDES; i++) {
        self->maps[i] = memory_map_of(subject->work, tensors[i]);
        fits &= self->maps[i].size <= MOST_ELEMENTS && fabsf(self->hot[i]) <= 0x1p14f &&
                fabsf(self->hot[i]) >= 0x1p-10f;
        most_bytes = (size_t)larger((int64_t)most_bytes, (int64_t)self->maps[i].tensor->block.bytes);
    }
    self->staging = fits ? allocate_zeroed(most_bytes, 1) : NULL;
    if (!fits)
        one_hot_close(self);
    return fits;
}

void one_hot_close(one_hot *self) {
    for (int i = 0; i < SIDES; i++)
        memory_map_free(&self->maps[i]);
    free(self->staging);
}

element_set all_elements(const one_hot *self, side of) {
    return (element_set){.end = self->maps[of].size};
}

element_set one_element(int64_t address) {
    return (element_set){.begin = larger(address, 0), .end = address + 1};
}

static void load(const one_hot *self, side of, const element_set *chosen) {
    const placed_tensor *tensor = self->maps[of].tensor;
    int width = format_of(tensor->shape.type).bits;
    uint32_t zero = tensor->shape.type == RL_I4 ? RL_DEFAULT_ZERO_POINT : 0,
             hot = zero + encode(tensor->shape.type, self->hot[of]);
    memset(self->staging, (int)(zero << 4 | zero), tensor->block.bytes);
    for (int64_t address = chosen->begin; address < chosen->end && chosen->which != ONLY_LISTED; address++)
        store_bits(width, self->staging, address, hot);
    for (int64_t i = 0; i < chosen->listed_count; i++)
        if (chosen->listed[i] >= chosen->begin && chosen->listed[i] < chosen->end)
            store_bits(width, self->staging, chosen->listed[i], chosen->which == ONLY_LISTED ? hot : zero);
    self->on->device->copy(tensor->block.start, self->staging, tensor->block.bytes);
}

double one_hot_launch(one_hot *self, const element_set chosen[SIDES]) {
    if (seconds_now() > self->deadline)
        return NAN;
    for (side of = SIDE_A; of < SIDES; of++)
        load(self, of, &chosen[of]);
    launcher_run(self->subject);
    return output_now(self->on, &self->placed, self->at) / self->unit;
}

int64_t one_hot_find(one_hot *self, const element_set chosen[SIDES], side of) {
    element_set sets[SIDES] = {chosen[SIDE_A], chosen[SIDE_B], chosen[SIDE_C]}, *left = &sets[of];
    while (left->end - left->begin > 1) {
        int64_t end = left->end, middle = left->begin + (end - left->begin) / 2;
        left->end = middle;
        double result = one_hot_launch(self, sets);
        if (isnan(result))
            return NO_ADDRESS;
        if (result == 0) {
            left->begin = middle;
            left->end = end;
        }
    }
    return fabs(one_hot_launch(self, sets)) > 0 ? left->begin : NO_ADDRESS;
}
