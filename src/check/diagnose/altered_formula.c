#include "check/diagnose/altered_formula.h"

formula_test formula_test_begin(const evidence *from) {
    formula_test self = {.from = from};
    const workload *work = from->done->subject->work;
    for (int i = 0; i < work->count; i++)
        self.maps[i] = memory_map_of(work, i);
    return self;
}

void formula_test_end(formula_test *self) {
    for (int i = 0; i < MOST_TENSORS; i++)
        memory_map_free(&self->maps[i]);
}

/* Whether the access stays in its block. `fixed` has the index along each axis, or -1 for all of them. */
static bool stays_inside(const formula_test *self, const product *of, const tensor_access *access,
                         int64_t item, const int64_t fixed[AXES]) {
    const memory_map *map = &self->maps[access->tensor];
    int64_t low = memory_map_item(map, of, access, item) + access->origin.offset, high = low;
    for (int axis = 0; axis < AXES; axis++) {
        int64_t counters[LOOPS] = {0};
        if (fixed[axis] >= 0)
            loop_counters(&of->axes[axis], fixed[axis], counters);
        for (int i = 0; i < LOOPS; i++) {
            int64_t moved = access->steps[axis][i].offset *
                            (fixed[axis] >= 0 ? counters[i] : larger(0, of->axes[axis].sizes[i] - 1));
            low += fixed[axis] >= 0 ? moved : smaller(moved, 0);
            high += fixed[axis] >= 0 ? moved : larger(moved, 0);
        }
    }
    if (access->windowed)
        high += (access->z.extent - 1) * access->z.stride + (access->y.extent - 1) * access->y.stride +
                (access->x.extent - 1) * access->x.stride;
    return low >= 0 && high < map->size;
}

static bool scales_stay_inside(const formula_test *self, const product *of, const tensor_access *access,
                               int tensor, int64_t item, const int64_t fixed[AXES]) {
    const memory_map *map = &self->maps[tensor];
    int64_t low = memory_map_item(map, of, access, item) + access->origin.x, high = low;
    for (int axis = 0; axis < AXES && tensor; axis++) {
        int64_t first = access->scale.axes[axis].first, block = access->scale.axes[axis].block,
                step = access->scale.axes[axis].step;
        low += step ? (first + larger(fixed[axis], 0)) / block * step : 0;
        high += step ? (first + (fixed[axis] < 0 ? larger(0, product_extent(of, axis) - 1) : fixed[axis])) /
                           block * step
                     : 0;
    }
    return !tensor || (low >= 0 && high < map->size);
}

static bool operand_stays_inside(const formula_test *self, const product *of, const tensor_access *access,
                                 int64_t item, const int64_t fixed[AXES]) {
    return stays_inside(self, of, access, item, fixed) &&
           scales_stay_inside(self, of, access, access->scale.tensor, item, fixed) &&
           scales_stay_inside(self, of, access, access->scale.zero_tensor, item, fixed);
}

int64_t b_item_of(const formula_test *self, position at) {
    ragged_axis ragged = judged_product(self->from)->ragged;
    return ragged.groups && ragged.axis == AXIS_ROW ? group_at(self->from->offsets, ragged.groups, at.row)
                                                    : at.item;
}

void move_to_item(const formula_test *self, const product *of, tensor_access *access, int64_t from,
                  int64_t to) {
    const memory_map *map = &self->maps[access->tensor];
    access->origin.offset += memory_map_item(map, of, access, to) - memory_map_item(map, of, access, from);
}

void move_scales_to_item(const formula_test *self, const product *of, tensor_access *access, int64_t from,
                         int64_t to) {
    const memory_map *map = &self->maps[access->scale.tensor];
    if (access->scale.tensor)
        access->origin.x += memory_map_item(map, of, access, to) - memory_map_item(map, of, access, from);
}

static bool can_compute(const formula_test *self, const formula *altered, position at) {
    for (int i = 0; i < altered->count; i++) {
        const product *of = &altered->products[i];
        bool last = i + 1 == altered->count;
        const int64_t fixed[AXES] = {at.row, last ? at.column : -1, -1};
        for (int half = 0; half < HALVES; half++) {
            product one = half_of(of, (gate_half)half);
            if (!operand_stays_inside(self, &one, &one.b, b_item_of(self, at), fixed))
                return false;
        }
        if ((i == 0 && !operand_stays_inside(self, of, &of->a, at.item, fixed)) ||
            (of->epilogue.beta != 0 && !stays_inside(self, of, &of->c, at.item, fixed)) ||
            (last && !stays_inside(self, of, &of->d, at.item, fixed)))
            return false;
    }
    return true;
}

/* False also where it would leave the tensors' blocks. */
static bool compute(const formula_test *self, alteration *alter, const void *mistake, position at,
                    single_output *output) {
    const trial *done = self->from->done;
    input_set inputs = done->against->inputs;
    failure ignored; /* the device's failures come back at its next use */
    alter(self, mistake, at, &inputs);
    return can_compute(self, &inputs.computes, at) &&
           reference_at(done->space, &inputs, done->subject->work, at, output, &ignored);
}

static bool gives(const formula_test *self, const single_output *output, float got) {
    return excess(self->from->out, got, output->expected.value, output->expected.bound) <=
           fmaxf(1, self->from->done->threshold);
}

/* Whether the mistake gives an ordinary number where the kernel gave NaN or infinity. ReLU makes 0 of NaN. */
static bool lacks_nan(const formula_test *self, alteration *alter, const void *mistake) {
    FOR_EACH_SPECIMEN(one, &self->from->not_finite) {
        single_output output;
        if (compute(self, alter, mistake, one->at, &output) && output.expected.value != 0 &&
            fabs(output.expected.value) + output.expected.bound < largest_of(self->from->out))
            return true;
    }
    return false;
}

bool misreading_fits(const formula_test *self, alteration *alter, const void *mistake, double tried) {
    double bits = 0;
    if (!bits_convince(self->from->bits, tried))
        return false;
    FOR_EACH_SPECIMEN(one, &self->from->wrong) {
        single_output output;
        if (!compute(self, alter, mistake, one->at, &output))
            continue;
        if (!gives(self, &output, one->got))
            return false;
        bits += specimen_bits(one);
    }
    return bits_convince(bits, tried) && !lacks_nan(self, alter, mistake);
}

enum { LOOKS = 32 };

/* Output number `look` of a sample of the whole result. */
static position looked_at(const region *all, int look) {
    int64_t cells = region_cells(all);
    return position_in(all,
                       cells <= LOOKS ? look : (int64_t)(random_at(1, (uint64_t)look) % (uint64_t)cells));
}

bool misreading_fits_others(const formula_test *self, alteration *alter, const void *mistake) {
    const trial *done = self->from->done;
    region all = judged_outputs(&done->against->inputs);
    for (int i = 0; i < smaller(LOOKS, region_cells(&all)); i++) {
        position at = looked_at(&all, i);
        single_output output;
        if (compute(self, alter, mistake, at, &output) &&
            !gives(self, &output, output_now(&done->space->engine, &output.last, at)))
            return false;
    }
    FOR_EACH_SPECIMEN(one, &self->from->neighbours) {
        single_output output;
        if (compute(self, alter, mistake, one->at, &output) && !gives(self, &output, one->got))
            return false;
    }
    return true;
}

/* Misplaced outputs may overwrite each other, so a few are allowed to be missing. */
bool misplacing_fits(const formula_test *self, alteration *alter, const void *mistake, double tried) {
    enum { MOST_MISSING = 4 };
    const trial *done = self->from->done;
    region all = all_outputs(&done->against->inputs);
    placed_product right = place_product(last_product(&done->against->inputs), done->subject->work);
    double bits = 0;
    int found = 0, missing = 0;
    for (int i = 0; i < smaller(LOOKS, region_cells(&all)) && missing <= MOST_MISSING; i++) {
        position at = looked_at(&all, i);
        single_output output;
        if (!compute(self, alter, mistake, at, &output) || output.expected.value == 0 ||
            output_offset(&output.last, &output.last.d, at) == output_offset(&right, &right.d, at))
            continue;
        float got = output_now(&done->space->engine, &output.last, at);
        if (!gives(self, &output, got)) {
            missing++;
            continue;
        }
        found++;
        bits += fmin(8, fmax(0, log2(fabsf(got) / (output.expected.bound + ulp_of(self->from->out, got)))));
    }
    return missing <= MOST_MISSING && found > 4 * missing && bits_convince(bits, tried);
}
