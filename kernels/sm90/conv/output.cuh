// Where the rows and columns of an implicit GEMM lie in the convolution's result.
#pragma once

#include "sm90/conv/window.cuh"
#include "sm90/epilogue/output.cuh"

namespace rl::sm90 {

enum class StoreRoute : int {
    boxes,   // 16-bit values of a row-major matrix, by TMA
    runs,    // 16-bit values in rows that may lie anywhere, 16 bytes a lane
    floats,  // fp32 values, straight from registers
    general, // any strides, type, activation and C
};

// Offsets and strides count elements. Columns come in groups, which are wgrad's taps.
struct ConvOutput {
    ptx::TensorMap map; // boxes of 16 x 64
    StoreRoute route;
    int m;
    bool is_plain;     // 16-bit values with nothing to scale or add
    bool adds_to_rows; // C is a vector along the rows
    bool clears_gaps;  // dgrad has one phase with taps, which also writes the zeros of the others
    const char *c;
    char *d;
    int64_t batch_stride, row_stride, image_stride, group_stride, column_stride;
    int columns;
    Divisor group_columns;
    int used_columns;                                       // of a group
    int depth, height, width, stride_d, stride_h, stride_w; // if rows are pixels
    bool rows_are_pixels;                                   // or else channels
    bool quads_aligned;
    rl_epilogue epilogue;
    rl_type type;
    Window window;

    // Negative if the row is dropped.
    template <bool Deep>
    PTX_DEVICE int64_t row_offset(int batch, int row) const {
        if (row >= m)
            return -1;
        if (!rows_are_pixels)
            return batch * batch_stride + row * row_stride;
        const Phase phase = window.phase<Deep>(batch);
        const auto [across, down, deep, image] = window.position<Deep>(row);
        const int z = deep * stride_d + phase.z.origin;
        const int y = down * stride_h + phase.y.origin, x = across * stride_w + phase.x.origin;
        return (!Deep || z < depth) && y < height && x < width
                   ? image * image_stride + ((z * height + y) * width + x) * row_stride
                   : -1;
    }

    struct Columns {
        int64_t offset;
        int count; // that follow in the group, this one included
    };

    PTX_DEVICE Columns columns_from(int column) const {
        const auto [group, in_group] = group_columns.divide(column);
        return {group * group_stride + in_group * column_stride,
                column < columns ? used_columns - in_group : 0};
    }

    PTX_DEVICE float load_c(int64_t at) const { return load_element(c, at, type); }

    // `column` is a multiple of 4.
    PTX_DEVICE void finish_quad(int batch, int row, int column, Quad quad) const {
        finish_in_row(row_offset<true>(batch, row), row, column, quad);
    }

    PTX_DEVICE void finish_in_row(int64_t row_at, int row, int column, Quad quad) const {
        const Columns run = columns_from(column);
        if (row_at < 0 || run.count <= 0)
            return;
        const int64_t at = row_at + run.offset;
        finish_four(epilogue, quad, [&] {
            const bool is_matrix = epilogue.bias == RL_BIAS_MATRIX;
            const int64_t first = is_matrix ? at : rows_are_pixels ? column : row;
            const int64_t stride = is_matrix ? column_stride : rows_are_pixels;
            PTX_UNROLL
            for (int j = 0; j < 4; j++)
                quad[j] = add_c(epilogue, quad[j], load_c(first + ptx::min(j, run.count - 1) * stride));
        });
        if (is<RL_F32>(type))
            return store(d + 4 * at, run.count, quad);
        const ptx::Vector<uint32_t, 2> pairs = {
            {floats_to_halves(quad[0], quad[1], type), floats_to_halves(quad[2], quad[3], type)}};
        store(d + 2 * at, run.count, ptx::bit_cast<ptx::Vector<uint16_t, 4>>(pairs));
    }

    template <class T>
    PTX_DEVICE void store(char *address, int count, const ptx::Vector<T, 4> &values) const {
        if (quads_aligned)
            return ptx::store_global(address, values);
        PTX_UNROLL
        for (int j = 0; j < 4; j++)
            if (j < count)
                ptx::store_global(address + j * column_stride * sizeof(T), values[j]);
    }
};

} // namespace rl::sm90
