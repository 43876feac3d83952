#include "check/reference/flips.h"

static bool moves_along(const tensor_access *access, axis_kind axis) {
    for (int i = 0; i < LOOPS; i++)
        if (access->steps[axis][i].offset)
            return true;
    return false;
}

/* An element of a sliding window belongs to several lines, and one of a bias vector to all rows. */
static bool can_negate(const product *of, const tensor_access *factor, axis_kind axis) {
    return !factor->windowed && (of->epilogue.beta == 0 || moves_along(&of->c, axis));
}

static int64_t stored_items(const product *of, const tensor_access *access, const workload *work) {
    const tensor_shape *shape = &work->tensors[access->tensor].shape;
    return of->grouped ? of->items : shape->shared ? 1 : shape->items;
}

static bool shares_nothing(const product *of, const workload *work) {
    return stored_items(of, &of->a, work) == of->items && stored_items(of, &of->b, work) == of->items &&
           stored_items(of, &of->c, work) == of->items;
}

/* Codes have no sign, so their scales are negated instead, which serves whole columns alone. */
static bool has_codes(const product *of, const workload *work) {
    return format_of(work->tensors[of->b.tensor].shape.type).kind == FORMAT_UNSIGNED;
}

static sign_flips no_flips(const product *of) {
    enum { LONG_AXIS = 256, RUN_BITS = 3 };
    sign_flips flips = {0};
    for (int axis = 0; axis < AXES; axis++)
        flips.run_bits[axis] = product_extent(of, axis) >= LONG_AXIS ? RUN_BITS : 0;
    return flips;
}

sign_flips flips_of_result(const formula *computes, const workload *work, uint64_t signs) {
    const product *last = &computes->products[computes->count - 1];
    sign_flips flips = no_flips(last);
    flips.by_item = shares_nothing(last, work);
    flips.masks[AXIS_ROW] =
        computes->count == 1 && !is_gated(last) && can_negate(last, &last->a, AXIS_ROW) ? signs : 0;
    flips.masks[AXIS_COLUMN] = can_negate(last, &last->b, AXIS_COLUMN) ? signs : 0;
    return flips;
}

static void flip(engine *on, const placed_product *of, const operand *tensor, int64_t items, axis_kind one,
                 axis_kind other, sign_flips flips) {
    const int64_t extents[AXES] = {of->rows, of->columns, of->length};
    bool one_is_adjacent = tensor->access.steps[one][0].offset == 1;
    flip_job job = {
        *of, *tensor, flips, one_is_adjacent ? other : one, one_is_adjacent ? one : other, {{0}, items, 1, 1},
        1};
    if (moves_along(&tensor->access, job.outer))
        job.runs.rows = extents[job.outer];
    if (moves_along(&tensor->access, job.inner))
        job.inner_length = extents[job.inner];
    job.runs.columns = (job.inner_length + (1 << flips.run_bits[job.inner]) - 1) >> flips.run_bits[job.inner];
    if (!tensor->access.windowed)
        engine_each(on, JOB_flip, &job, region_cells(&job.runs), NO_TALLY);
}

static void flip_scales_of_b(engine *on, placed_product of, int64_t items, sign_flips flips) {
    const scale_access *scale = &of.b.access.scale;
    operand scales = {.stored = of.b.scales};
    scales.access.origin.offset = scale->axes[AXIS_COLUMN].first * scale->axes[AXIS_COLUMN].step;
    scales.access.steps[AXIS_COLUMN][0].offset = scale->axes[AXIS_COLUMN].step;
    scales.access.steps[AXIS_SUM][0].offset = scale->axes[AXIS_SUM].step;
    of.length = of.axes[AXIS_SUM].sizes[0] =
        (of.length + scale->axes[AXIS_SUM].block - 1) / scale->axes[AXIS_SUM].block;
    flip(on, &of, &scales, items, AXIS_COLUMN, AXIS_SUM, flips);
}

/* Under a gate, only the second half's columns negate the result. */
static void flip_b(engine *on, const product *described, const workload *work, sign_flips flips) {
    for (int half = is_gated(described) ? UP_HALF : GATE_HALF; half >= GATE_HALF; half--) {
        product one = half_of(described, (gate_half)half);
        placed_product of = place_product(&one, work);
        int64_t items = stored_items(described, &described->b, work);
        if (has_codes(described, work))
            flip_scales_of_b(on, of, items, flips);
        else
            flip(on, &of, &of.b, items, AXIS_COLUMN, AXIS_SUM, flips);
        flips.masks[AXIS_COLUMN] = 0;
    }
}

void flips_apply(engine *on, const formula *computes, const workload *work, uint64_t signs) {
    for (int i = 0; i < computes->count; i++) {
        const product *described = &computes->products[i];
        placed_product of = place_product(described, work);
        bool last = i + 1 == computes->count;
        bool has_terms =
            i == 0 && !described->a.windowed && !described->b.windowed && !has_codes(described, work);
        sign_flips flips = last ? flips_of_result(computes, work, signs) : no_flips(described);
        flips.masks[AXIS_SUM] = has_terms ? signs : 0;
        if (i == 0)
            flip(on, &of, &of.a, stored_items(described, &described->a, work), AXIS_ROW, AXIS_SUM, flips);
        flip_b(on, described, work, flips);
        if (last && of.epilogue.beta != 0)
            flip(on, &of, &of.c, stored_items(described, &described->c, work), AXIS_ROW, AXIS_COLUMN, flips);
    }
}
