/* A formula placed in memory, and the arithmetic that finds its elements. */
#ifndef RIDGELINE_CHECK_REFERENCE_ADDRESS_H
#define RIDGELINE_CHECK_REFERENCE_ADDRESS_H

#include "number/codec.h"
#include "ops/formula.h"
#include "util/random.h"

typedef struct {
    char *data;
    void *const *items; /* if set, used in place of `data` and `item_stride` */
    int64_t item_stride;
    rl_type type;
} storage;

typedef struct {
    storage stored, scales, zero_points; /* the last two where the access has them */
    tensor_access access;
} operand;

typedef struct {
    loop_nest axes[AXES];
    int64_t items, rows, columns, length;
    operand a, b, c, d;
    rl_epilogue epilogue;
    ragged_axis ragged;
    const int32_t *offsets;
} placed_product;

typedef struct {
    int64_t item, row, column;
} position;

/* A box of outputs. Its cells are dense, in the order item, row, column. */
typedef struct {
    position first;
    int64_t items, rows, columns;
} region;

PORTABLE int64_t region_cells(const region *box) {
    return box->items * box->rows * box->columns;
}

PORTABLE position position_in(const region *box, int64_t index) {
    int64_t line = index / box->columns;
    position at = {box->first.item + line / box->rows, box->first.row + line % box->rows,
                   box->first.column + index % box->columns};
    return at;
}

PORTABLE int64_t output_index(const placed_product *of, position at) {
    return (at.item * of->rows + at.row) * of->columns + at.column;
}

PORTABLE void loop_counters(const loop_nest *nest, int64_t index, int64_t counters[LOOPS]) {
    for (int i = 0; i < LOOPS - 1; i++) {
        int64_t outer = index < nest->sizes[i] ? 0 : index / nest->sizes[i];
        counters[i] = index - outer * nest->sizes[i];
        index = outer;
    }
    counters[LOOPS - 1] = index;
}

PORTABLE bool is_ragged_along(const placed_product *of, axis_kind axis) {
    return of->ragged.groups && of->ragged.axis == axis;
}

/* The group that holds an index of the ragged axis, which is never an empty one. */
PORTABLE int64_t group_at(const int32_t *offsets, int64_t groups, int64_t index) {
    int64_t low = 0, high = groups - 1;
    while (low < high) {
        int64_t middle = (low + high) / 2;
        if (offsets[middle + 1] > index)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* What a row of outputs sums: that item of B, from term `begin` to before `end`. */
typedef struct {
    int64_t b_item, begin, end;
} row_terms;

PORTABLE row_terms terms_of_row(const placed_product *of, int64_t item, int64_t row) {
    row_terms terms = {item, 0, of->length};
    if (is_ragged_along(of, AXIS_ROW))
        terms.b_item = group_at(of->offsets, of->ragged.groups, row);
    if (is_ragged_along(of, AXIS_SUM)) {
        terms.begin = of->offsets[item];
        terms.end = of->offsets[item + 1];
    }
    return terms;
}

/* How far an index along one axis moves within a tensor. */
PORTABLE place moved_by(const placed_product *of, const operand *tensor, axis_kind axis, int64_t index) {
    int64_t counters[LOOPS];
    loop_counters(&of->axes[axis], index, counters);
    place moved = {0, 0, 0, 0};
    if (tensor->access.scale.axes[axis].step)
        moved.x = (tensor->access.scale.axes[axis].first + index) / tensor->access.scale.axes[axis].block *
                  tensor->access.scale.axes[axis].step;
    for (int i = 0; i < LOOPS; i++) {
        const place *step = &tensor->access.steps[axis][i];
        moved.offset += counters[i] * step->offset;
        moved.z += counters[i] * step->z;
        moved.y += counters[i] * step->y;
        moved.x += counters[i] * step->x;
    }
    return moved;
}

PORTABLE place add_places(place one, place other) {
    place sum = {one.offset + other.offset, one.z + other.z, one.y + other.y, one.x + other.x};
    return sum;
}

/* Where a row of A, C or D, or a column of B, starts. */
PORTABLE place line_start(const placed_product *of, const operand *tensor, axis_kind axis, int64_t index) {
    return add_places(tensor->access.origin, moved_by(of, tensor, axis, index));
}

PORTABLE bool enter_window(const window *along, int64_t coordinate, int64_t *offset) {
    if (coordinate < 0)
        return false;
    int64_t index = along->divisor == 1 ? coordinate : coordinate / along->divisor;
    *offset += index * along->stride;
    return index * along->divisor == coordinate && index < along->extent;
}

/* False where the element is a zero of the padding. */
PORTABLE bool resolve(const tensor_access *access, place at, int64_t *offset) {
    *offset = at.offset;
    return !access->windowed ||
           (enter_window(&access->z, at.z, offset) && enter_window(&access->y, at.y, offset) &&
            enter_window(&access->x, at.x, offset));
}

PORTABLE char *item_start(const storage *stored, int64_t item) {
    return stored->items ? (char *)stored->items[item]
                         : stored->data + bytes_of(stored->type, item * stored->item_stride);
}

PORTABLE float stored_value(const storage *stored, int64_t item, int64_t offset) {
    return load_value(stored->type, item_start(stored, item), offset);
}

PORTABLE float scale_at(const operand *tensor, int64_t item, place at) {
    return tensor->access.scale.tensor ? stored_value(&tensor->scales, item, at.x) : 1;
}

PORTABLE float zero_point_at(const operand *tensor, int64_t item, place at) {
    if (tensor->access.scale.zero_tensor)
        return stored_value(&tensor->zero_points, item, at.x);
    return tensor->stored.type == RL_I4 ? (float)RL_DEFAULT_ZERO_POINT : 0;
}

/* As stored, without its scale. */
PORTABLE uint32_t bits_at(const operand *tensor, const char *item, place at) {
    int64_t offset;
    return resolve(&tensor->access, at, &offset)
               ? load_bits(format_of(tensor->stored.type).bits, item, offset)
               : 0;
}

PORTABLE float value_at(const operand *tensor, int64_t item, place at) {
    int64_t offset;
    if (!resolve(&tensor->access, at, &offset))
        return 0;
    float value = stored_value(&tensor->stored, item, offset);
    return tensor->access.scale.tensor
               ? (value - zero_point_at(tensor, item, at)) * scale_at(tensor, item, at)
               : value;
}

/* Of C or D. */
PORTABLE int64_t output_offset(const placed_product *of, const operand *tensor, position at) {
    return line_start(of, tensor, AXIS_ROW, at.row).offset +
           moved_by(of, tensor, AXIS_COLUMN, at.column).offset;
}

PORTABLE uint32_t output_bits(const placed_product *of, const operand *tensor, position at) {
    return load_bits(format_of(tensor->stored.type).bits, item_start(&tensor->stored, at.item),
                     output_offset(of, tensor, at));
}

/* With beta = 0, C holds NaN. */
PORTABLE float addend_at(const placed_product *of, position at) {
    return of->epilogue.beta == 0 ? 0 : decode(of->c.stored.type, output_bits(of, &of->c, at));
}

#endif
