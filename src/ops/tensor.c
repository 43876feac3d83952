#include "ops/tensor.h"

#include "number/format.h"

void tensor_strides(const tensor_shape *shape, int64_t strides[RL_MOST_AXES]) {
    int64_t stride = 1;
    for (int i = shape->rank - 1; i >= 0; i--) {
        strides[shape->order[i]] = stride;
        stride *= i == shape->rank - 1 ? shape->row_stride : shape->sizes[shape->order[i]];
    }
}

rl_named_tensor tensor_described(const tensor_shape *shape) {
    int64_t item_elements =
        shape->rows && shape->columns ? (shape->rows - 1) * shape->row_stride + shape->columns : 0;
    rl_named_tensor described = {
        .name = shape->name,
        .role = shape->role,
        .type = shape->type,
        .rank = shape->rank,
        .memory = {.batch_stride = shape->shared || shape->scattered ? 0 : shape->rows * shape->row_stride,
                   .item_count = shape->items,
                   .item_bytes = (size_t)bytes_of(shape->type, item_elements)}};
    memcpy(described.sizes, shape->sizes, sizeof described.sizes);
    memcpy(described.scale_block, shape->scale_block, sizeof described.scale_block);
    tensor_strides(shape, described.strides);
    return described;
}

double tensor_element_bytes(const tensor_shape *shape) {
    double items = shape->shared ? 1 : (double)shape->items;
    return items * (double)shape->rows * (double)shape->columns * format_of(shape->type).bits / 8;
}

tensor_shape dense_tensor(const char *name, rl_type type, int64_t items, int rank, const int64_t *sizes,
                          const int *order) {
    tensor_shape shape = {.name = name, .type = type, .rank = rank, .items = items, .rows = 1};
    for (int i = 0; i < rank; i++) {
        shape.sizes[i] = sizes[i];
        shape.order[i] = order[i];
        /* Saturates, so that the limit on sizes can refuse it. */
        if (i + 1 < rank && __builtin_mul_overflow(shape.rows, sizes[order[i]], &shape.rows))
            shape.rows = INT64_MAX;
    }
    shape.columns = shape.row_stride = sizes[order[rank - 1]];
    return shape;
}

tensor_shape dense_matrix(const char *name, rl_type type, int64_t items, int64_t rows, int64_t columns,
                          bool transposed) {
    return dense_tensor(name, type, items, 2, (int64_t[]){rows, columns}, (int[]){transposed, !transposed});
}

tensor_shape addend_tensor(const char *name, tensor_shape result, rl_bias bias, int64_t length) {
    tensor_shape addend = result;
    if (bias == RL_BIAS_VECTOR) {
        addend = dense_tensor(name, result.type, result.items, 1, &length, (int[]){0});
        addend.offset = result.offset;
        addend.shared = true;
    }
    addend.name = name;
    addend.role = RL_TENSOR_ADDEND;
    return addend;
}

tensor_table tensor_table_start(tensor_shape a, tensor_shape b, tensor_shape c, tensor_shape d) {
    tensor_table table = {0};
    d.role = RL_TENSOR_RESULT;
    tensor_table_add(&table, a, CALL_MEMBER(a));
    tensor_table_add(&table, b, CALL_MEMBER(b));
    tensor_table_add(&table, c, CALL_MEMBER(c));
    tensor_table_add(&table, d, CALL_MEMBER(d));
    return table;
}

int tensor_table_add(tensor_table *table, tensor_shape shape, size_t member) {
    shape.member = member;
    table->rows[table->count] = shape;
    return table->count++;
}

tensor_shape scale_tensor(const char *name, rl_type type, const tensor_shape *scaled, const int64_t block[2],
                          bool transposed) {
    int64_t sizes[2];
    for (int i = 0; i < 2; i++)
        sizes[i] = block[i] == WHOLE_AXIS ? 1 : (scaled->sizes[i] + block[i] - 1) / block[i];
    tensor_shape scale = dense_matrix(name, type, scaled->items, sizes[0], sizes[1], transposed);
    scale.role = RL_TENSOR_SCALE;
    scale.offset = scaled->offset;
    scale.shared = scaled->shared;
    scale.scattered = scaled->scattered;
    return scale;
}

void tensor_table_add_scale(tensor_table *table, int operand, tensor_shape scale, const int64_t block[2],
                            size_t member) {
    tensor_shape *scaled = &table->rows[operand];
    for (int i = 0; i < 2; i++)
        scaled->scale_block[i] = block[i] != WHOLE_AXIS ? block[i] : scaled->sizes[i] ? scaled->sizes[i] : 1;
    scaled->scale = tensor_table_add(table, scale, member);
}
