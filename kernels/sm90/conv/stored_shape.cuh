// A convolution's dense tensors as TMA sees them.
#pragma once

#include "ptx/tensor_shape.cuh"

namespace rl::sm90 {

// The contiguous dimension comes first.
template <int Rank>
ptx::TensorShape stored_shape(const void *data, int64_t element_bytes, const int64_t (&sizes)[Rank]) {
    ptx::TensorShape shape;
    shape.base = data;
    shape.element_bytes = static_cast<int>(element_bytes);
    shape.rank = Rank;
    for (int i = 0; i < Rank; i++) {
        shape.sizes[i] = sizes[i];
        shape.strides[i] = i == 0 ? element_bytes : shape.strides[i - 1] * sizes[i - 1];
    }
    return shape;
}

inline void set_box(ptx::TensorShape &shape, int64_t x, int64_t y, int64_t z) {
    shape.box[0] = static_cast<uint32_t>(x);
    shape.box[1] = static_cast<uint32_t>(y);
    shape.box[2] = static_cast<uint32_t>(z);
    shape.box[3] = 1;
}

} // namespace rl::sm90
