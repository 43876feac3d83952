// Where an operand's element finds its scale and its zero point, in every mode of kernel.h.
#pragma once

#include "core/byte_element.cuh"
#include "core/integers.cuh"
#include "core/tensor.cuh"

namespace rl {

// Like `batched`, but it knows RL_I4, and any index finds a tensor's only item. So one index, the batch item
// or the group, serves all the tensors of a call.
inline Batched items_of(const rl_tensor &tensor, rl_type type) {
    char *const first = static_cast<char *>(tensor.data);
    if (tensor.item_count == 1)
        return {first, 0, nullptr};
    return {first, tensor.batch_stride * static_cast<int64_t>(rl_type_bits(type)) / 8, tensor.items};
}

// One value for each block of an operand. `mn` is a row of A or a column of B, among all 2n under a gate.
struct Scales {
    Batched items;                       // `first` is null if there are none
    int64_t mn_stride = 0, k_stride = 0; // in values, from block to block
    int mn_shift = 0;                    // a block has 2^this rows or columns
    Divisor k_block;
    rl_type type = RL_F32;

    PTX_HOST_DEVICE bool exist() const { return items.first != nullptr; }
    PTX_HOST_DEVICE bool vary_along_k() const { return k_stride != 0; }

    // `block` counts along k.
    PTX_DEVICE int64_t index(int mn, int block) const {
        return (mn >> mn_shift) * mn_stride + block * k_stride;
    }
    PTX_DEVICE int block_of(int k) const { return k_block.divide(k).quotient; }

    // These take items.item(batch), which may itself be a load.
    PTX_DEVICE float load_f32(const char *item, int mn, int block = 0) const {
        return ptx::load_read_only<float>(item + index(mn, block) * 4);
    }

    PTX_DEVICE float load(const char *item, int mn, int block) const {
        if (type == RL_I8)
            return Element<RL_I8>::widen(ptx::load_byte(item + index(mn, block)));
        if (is<RL_F32>(type))
            return load_f32(item, mn, block);
        return half_to_float(ptx::load_read_only<uint16_t>(item + index(mn, block) * 2), type);
    }

    // That of element (mn, k), or `otherwise` if there are none.
    PTX_DEVICE float at(int batch, int mn, int k, float otherwise = 1.0f) const {
        return exist() ? load(items.item(batch), mn, block_of(k)) : otherwise;
    }
};

namespace detail {

inline Scales int4_values(const rl_gemm &gemm, const rl_tensor &tensor, rl_type type) {
    return {items_of(tensor, type),
            1,
            rl_b_columns(&gemm),
            0,
            Divisor(ptx::min<int64_t>(gemm.group_size, INT32_MAX)),
            type};
}

// The strides and the shift count only for block scales.
inline Scales eight_bit_scales(const rl_gemm &gemm, const rl_tensor &tensor, int64_t mn_stride,
                               int64_t k_stride, int mn_shift) {
    const Batched items = items_of(tensor, RL_F32);
    const Divisor block(RL_SCALE_BLOCK_SIZE);
    switch (gemm.scale) {
    case RL_SCALE_NONE:
        return {};
    case RL_SCALE_TENSOR:
        return {items, 0, 0, 0, block};
    case RL_SCALE_ROW:
        return {items, 1, 0, 0, block};
    case RL_SCALE_BLOCK:
        return {items, mn_stride, k_stride, mn_shift, block};
    }
    missing_row("scale modes", gemm.scale);
}

} // namespace detail

// These three serve `gemm` and `grouped`.
inline Scales a_scales_of(const rl_call &call) {
    const rl_gemm &gemm = call.problem->gemm;
    return detail::eight_bit_scales(gemm, call.a_scale, 1, round_up<int64_t>(gemm.m, 4), 0);
}

inline Scales b_scales_of(const rl_call &call) {
    const rl_gemm &gemm = call.problem->gemm;
    if (gemm.b_type == RL_I4)
        return detail::int4_values(gemm, call.b_scale, call.problem->type);
    constexpr int shift = 7;
    static_assert(1 << shift == RL_SCALE_BLOCK_SIZE);
    const int64_t down = divide_up<int64_t>(gemm.k, RL_SCALE_BLOCK_SIZE),
                  across = divide_up<int64_t>(rl_b_columns(&gemm), RL_SCALE_BLOCK_SIZE);
    return rl_b_transposed(gemm.layout) ? detail::eight_bit_scales(gemm, call.b_scale, down, 1, shift)
                                        : detail::eight_bit_scales(gemm, call.b_scale, 1, across, shift);
}

// Ask them with at(batch, column, k, RL_DEFAULT_ZERO_POINT).
inline Scales zero_points_of(const rl_call &call) {
    const rl_gemm &gemm = call.problem->gemm;
    return gemm.b_type == RL_I4 && gemm.zero_points == RL_ZERO_POINTS_YES
               ? detail::int4_values(gemm, call.b_zero, RL_I8)
               : Scales{};
}

} // namespace rl
