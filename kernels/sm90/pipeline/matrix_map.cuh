// A batch of row-major matrices as TMA sees it.
#pragma once

#include "core/tensor.cuh"
#include "sm90/pipeline/tile.cuh"

namespace rl::sm90 {

// One tensor map reaches every item of a pointer batch. It starts at the first, since TMA touches its base
// when it fills in zeros, and its outer two dimensions step so far that addresses wrap around.
constexpr int far_stride_log2 = 35;

// The third coordinate of an item, unless the batch is of pointers.
PTX_DEVICE int strided_origin(const Batched &items, int batch) {
    return items.stride_bytes == 0 ? 0 : batch;
}

// The outer two coordinates of an item.
PTX_DEVICE ptx::Coordinates item_origin(const Batched &items, int batch) {
    if (items.pointers == nullptr)
        return {0, 0, strided_origin(items, batch), 0};
    const uint64_t offset =
        ptx::load_read_only<uint64_t>(items.pointers + batch) - ptx::bit_cast<uint64_t>(items.first);
    return {0, 0, static_cast<int>(offset >> 4 & INT32_MAX), static_cast<int>(offset >> far_stride_log2)};
}

struct Matrices {
    Batched items;
    int64_t count, rows, columns, row_bytes;
};

// For boxes of `box_rows` x 64 16-bit values.
inline ptx::TensorShape matrix_shape(const Matrices &matrices, int box_rows) {
    ptx::TensorShape shape;
    shape.base = matrices.items.first;
    shape.rank = 4;
    shape.sizes[0] = matrices.columns;
    shape.sizes[1] = matrices.rows;
    shape.strides[1] = matrices.row_bytes;
    shape.box[0] = 64;
    shape.box[1] = box_rows;
    shape.box[2] = shape.box[3] = 1;
    if (matrices.items.pointers != nullptr) {

        shape.sizes[2] = uint64_t{1} << (far_stride_log2 - 4);
        shape.sizes[3] = uint64_t{1} << (64 - far_stride_log2);
        shape.strides[2] = 16;
        shape.strides[3] = uint64_t{1} << far_stride_log2;
        return shape;
    }
    const bool many = matrices.count > 1 && matrices.items.stride_bytes != 0;

    shape.sizes[2] = many ? matrices.count : 1;
    shape.sizes[3] = 1;
    shape.strides[2] = shape.strides[3] = many ? matrices.items.stride_bytes : shape.strides[1];
    return shape;
}

} // namespace rl::sm90
