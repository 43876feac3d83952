#include "ops/formula.h"

int64_t product_extent(const product *of, axis_kind axis) {
    const int64_t *sizes = of->axes[axis].sizes;
    return sizes[0] * sizes[1] * sizes[2] * sizes[3];
}

product half_of(const product *of, gate_half half) {
    product one = *of;
    if (!is_gated(of))
        return one;
    int64_t *step = &one.b.steps[AXIS_COLUMN][0].offset;
    one.b.origin.offset += of->gate.first_columns[half] * *step;
    one.b.scale.axes[AXIS_COLUMN].first += of->gate.first_columns[half];
    *step *= of->gate.spacing;
    return one;
}

tensor_access matrix_access(const tensor_table *table, int tensor, axis_kind rows, axis_kind columns) {
    const tensor_shape *shape = &table->rows[tensor];
    const axis_kind axes[] = {rows, columns};
    tensor_access access = {.tensor = tensor,
                            .scale = {.tensor = shape->scale, .zero_tensor = shape->zero_point}};
    int64_t strides[RL_MOST_AXES] = {0}, scale_strides[RL_MOST_AXES] = {0};
    tensor_strides(shape, strides);
    if (shape->scale)
        tensor_strides(&table->rows[shape->scale], scale_strides);
    for (int i = 0; i < 2; i++) {
        access.steps[axes[i]][0].offset = strides[i];
        access.scale.axes[axes[i]].block = shape->scale_block[i];
        access.scale.axes[axes[i]].step = scale_strides[i];
    }
    return access;
}

static tensor_access matrix(int tensor, axis_kind outer, int64_t row_stride, axis_kind inner) {
    tensor_access access = {.tensor = tensor};
    access.steps[outer][0].offset = row_stride;
    access.steps[inner][0].offset = 1;
    return access;
}

product matrix_product(int64_t items, int64_t m, int64_t n, int64_t k, rl_epilogue epilogue) {
    return (product){
        .items = items,
        .axes = {{{m, 1, 1, 1}, {"row"}}, {{n, 1, 1, 1}, {"column"}}, {{k, 1, 1, 1}, {"k"}}},
        .a = matrix(TENSOR_A, AXIS_ROW, k, AXIS_SUM),
        .b = matrix(TENSOR_B, AXIS_COLUMN, k, AXIS_SUM),
        .c = matrix(TENSOR_C, AXIS_ROW, epilogue.bias == RL_BIAS_VECTOR ? 0 : n, AXIS_COLUMN),
        .d = matrix(TENSOR_D, AXIS_ROW, n, AXIS_COLUMN),
        .epilogue = epilogue,
    };
}

void transpose_operand(const product *of, tensor_access *operand, axis_kind outer) {
    bool k_adjacent = operand->steps[AXIS_SUM][0].offset == 1;
    axis_kind across = k_adjacent ? outer : AXIS_SUM, along = k_adjacent ? AXIS_SUM : outer;
    bool square = product_extent(of, across) == product_extent(of, along);
    /* Only a square matrix can keep its leading dimension and stay within its memory. */
    operand->steps[along][0].offset = square ? operand->steps[across][0].offset : product_extent(of, across);
    operand->steps[across][0].offset = 1;
}
