// The passes that only quantised operands need.
#include "baselines/passes.h"

#include <algorithm>

#include "access.cuh"

namespace {

__global__ void __launch_bounds__(THREADS)
    cut_scales(float *to, const matrix scales, const row_window *windows) {
    const row_window window = windows[blockIdx.x];
    for (int64_t block = blockIdx.y; block < scales.rows; block += gridDim.y) {
        const float *source = static_cast<const float *>(scales.data) + block * scales.ld;
        float *target = to + window.staged_row * scales.rows + block * window.rows;
        for (int i = threadIdx.x; i < window.rows; i += THREADS)
            target[i] = window.first_row + i < scales.columns ? source[window.first_row + i] : 0.0f;
    }
}

__device__ uint32_t load_nibbles(const char *address, int64_t count) {
    if (count >= CHUNK && reinterpret_cast<uintptr_t>(address) % 4 == 0)
        return *reinterpret_cast<const uint32_t *>(address);
    uint32_t bits = 0;
    for (int i = 0; i < CHUNK / 2 && 2 * i < count; i++)
        bits |= uint32_t(uint8_t(address[i])) << 8 * i;
    return bits;
}

// With ONE_SCALE the chunk is whole, and lies in one group.
template <rl_type Type, bool ONE_SCALE>
__device__ void expand(const quantised &from, int64_t item, uint32_t row, uint32_t first, Chunk &values) {
    const matrix &weights = from.weights;
    const int64_t count = ONE_SCALE ? CHUNK : weights.columns - first;
    const uint32_t bits = load_nibbles(item_of(weights, item, 4) + (row * weights.ld + first) / 2, count);
    const char *scales = item_of(from.scales, item, 16);
    const char *zero_points = from.has_zero_points ? item_of(from.zero_points, item, 8) : nullptr;
    const uint32_t group_size = from.group_size;

    const uint32_t group = (from.rows_run_along_k ? first : row) / group_size;
    float scale = 0, zero = RL_DEFAULT_ZERO_POINT;
#pragma unroll
    for (int i = 0; i < CHUNK; i++) {
        if (i == 0 || (!ONE_SCALE && i < count)) {
            const int64_t at = !from.rows_run_along_k
                                   ? group * from.scales.ld + first + i
                                   : (i ? (first + i) / group_size : group) * from.scales.ld + row;
            scale = load_one(scales, at, Type);
            zero = zero_points ? float(zero_points[at]) : zero;
        }
        // 2^23 + q, without an instruction that converts.
        const float q = __uint_as_float(0x4b000000 | (bits >> 4 * i & 15));
        values[i] = i < count ? (q - (0x1p23f + zero)) * scale : 0.0f;
    }
}

template <rl_type Type>
__global__ void __launch_bounds__(THREADS) dequantise(const matrix to, const quantised from) {
    const uint32_t row = blockIdx.x * blockDim.y + threadIdx.y;
    if (row >= to.rows)
        return;
    const bool chunks_fit_groups = from.rows_run_along_k && from.group_size % CHUNK == 0;
    for (int64_t item = blockIdx.z; item < to.batch; item += gridDim.z) {
        char *target = row_of<Aligned<Type>>(to, item, row);
        for (uint32_t first = (blockIdx.y * blockDim.x + threadIdx.x) * CHUNK; first < to.columns;
             first += gridDim.y * blockDim.x * CHUNK) {
            Chunk values = {};
            if (row < from.weights.rows && chunks_fit_groups && first + CHUNK <= from.weights.columns)
                expand<Type, true>(from, item, row, first, values);
            else if (row < from.weights.rows && first < from.weights.columns)
                expand<Type, false>(from, item, row, first, values);
            Aligned<Type>::store(target, first, 0, Type, values);
        }
    }
}

} // namespace

int pass_cut_scales(rl_call *call, float *to, const matrix *scales, const row_window *windows, int count) {
    if (count == 0 || scales->rows == 0)
        return 0;
    const dim3 grid(count, std::min(scales->rows, GRID_LIMIT));
    cut_scales<<<grid, THREADS, 0, cudaStream_t(call->stream)>>>(to, *scales, windows);
    return launch_status(call, "the cutting of scales");
}

int pass_dequantise(rl_call *call, const matrix *given, const quantised *from) {
    matrix to = *given;
    to.batch = stored_items(to);
    if (to.rows == 0 || to.columns == 0)
        return 0;
    if (to.type != RL_F16 && to.type != RL_BF16)
        missing_row("types of dequantised weights", to.type);
    constexpr int WIDTH = 32, CHUNKS_EACH = 4;
    const dim3 block(WIDTH, THREADS / WIDTH);
    const dim3 grid(divide_up(to.rows, block.y),
                    std::min(divide_up(to.columns, WIDTH * CHUNK * CHUNKS_EACH), GRID_LIMIT),
                    std::min(to.batch, GRID_LIMIT));
    const auto kernel = to.type == RL_F16 ? dequantise<RL_F16> : dequantise<RL_BF16>;
    kernel<<<grid, block, 0, cudaStream_t(call->stream)>>>(to, *from);
    return launch_status(call, "the dequantisation");
}
