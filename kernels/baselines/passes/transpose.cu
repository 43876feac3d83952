// The transposition, which may convert, pad and apply an epilogue on its way.
#include "baselines/passes.h"

#include <algorithm>

#include "access.cuh"

namespace {

constexpr int TILE = 64;

// A filter of 16 bits, which the first blocks of each row of the grid turn. A launch of its own would take
// longer.
struct Filter {
    const uint16_t *from;
    uint4 *to;
    unsigned channels, taps, chunks;
    unsigned blocks;
};

__device__ void transpose_filter(const Filter &filter) {
    const unsigned chunk = (blockIdx.y * filter.blocks + blockIdx.x) * THREADS + threadIdx.x;
    if (chunk >= filter.chunks)
        return;
    const unsigned per_tap = filter.channels / CHUNK, line = chunk / per_tap, item = line / filter.taps;
    const unsigned channel = item * filter.channels + (chunk - line * per_tap) * CHUNK;
    const uint16_t *source = filter.from + size_t(channel) * filter.taps + (line - item * filter.taps);
    const auto pair = [&](int at) {
        return source[at * filter.taps] | uint32_t(source[(at + 1) * filter.taps]) << 16;
    };
    filter.to[chunk] = make_uint4(pair(0), pair(2), pair(4), pair(6));
}

template <class Access, bool FINISHES>
__global__ void __launch_bounds__(THREADS)
    transpose_in_tiles(const finishing job, unsigned row_tiles, Filter filter) {
    if (blockIdx.x < filter.blocks)
        return transpose_filter(filter);
    const unsigned block = blockIdx.x - filter.blocks;
    __shared__ float tile[TILE][TILE + 1];
    const matrix &to = job.to;
    const int64_t row = int64_t(block % row_tiles) * TILE, column = int64_t(block / row_tiles) * TILE;
    constexpr int LINES = THREADS * CHUNK / TILE;
    const int line = threadIdx.x / (TILE / CHUNK), start = threadIdx.x % (TILE / CHUNK) * CHUNK;
    for (int64_t item = blockIdx.y; item < to.batch; item += gridDim.y) {
        Chunk values[TILE / LINES];
#pragma unroll
        for (int part = 0; part < TILE / LINES; part++)
            read_chunk<Access>(job.from, item, row + part * LINES + line, column + start, values[part]);
#pragma unroll
        for (int i = 0; i < TILE / LINES * CHUNK; i++)
            tile[i / CHUNK * LINES + line][start + i % CHUNK] = values[i / CHUNK][i % CHUNK];
        __syncthreads();
        for (int at = line; at < TILE && column + at < to.rows; at += LINES) {
#pragma unroll
            for (int i = 0; i < CHUNK; i++)
                values[0][i] = tile[start + i][at];
            if (FINISHES)
                apply_epilogue<Access>(job.epilogue, job.c, item, column + at, row + start, values[0]);
            Access::store(row_of<Access>(to, item, column + at), row + start, to.columns, to.type, values[0]);
        }
        __syncthreads();
    }
}

// A thread turns 8 x 8 elements of 16 bits in its registers, and 64 threads a tile.
template <rl_type Type, bool FINISHES>
__global__ void __launch_bounds__(THREADS)
    transpose_in_registers(const finishing job, unsigned row_tiles, Filter filter) {
    if (blockIdx.x < filter.blocks)
        return transpose_filter(filter);
    using Access = Aligned<Type>;
    const unsigned tile = (blockIdx.x - filter.blocks) * (THREADS / TILE) + threadIdx.x / TILE;
    const int64_t row = int64_t(tile % row_tiles) * TILE + threadIdx.x % 8 * CHUNK,
                  column = int64_t(tile / row_tiles) * TILE + threadIdx.x / 8 % 8 * CHUNK;
    if (row >= job.from.rows || column >= job.from.columns)
        return;
    for (int64_t item = blockIdx.y; item < job.to.batch; item += gridDim.y) {
        uint32_t words[CHUNK][CHUNK / 2];
#pragma unroll
        for (int i = 0; i < CHUNK; i++) {
            const uint4 line =
                *reinterpret_cast<const uint4 *>(row_of<Access>(job.from, item, row + i) + 2 * column);
            memcpy(words[i], &line, sizeof line);
        }
#pragma unroll
        for (int i = 0; i < CHUNK; i++) {
            const auto pair = [&](int at) {
                return __byte_perm(words[at][i / 2], words[at + 1][i / 2], i % 2 ? 0x7632 : 0x5410);
            };
            const uint4 line = make_uint4(pair(0), pair(2), pair(4), pair(6));
            char *target = row_of<Access>(job.to, item, column + i);
            if constexpr (FINISHES) {
                Chunk values;
                Access::widen(line, values);
                apply_epilogue<Access>(job.epilogue, job.c, item, column + i, row, values);
                Access::store(target, row, 0, Type, values);
            } else {
                *reinterpret_cast<uint4 *>(target + 2 * row) = line;
            }
        }
    }
}

template <rl_type Type>
bool fits_registers(const finishing &job) {
    return Aligned<Type>::suits(job.to) && Aligned<Type>::suits(job.from) &&
           job.to.rows == job.from.columns && job.to.columns == job.from.rows &&
           (job.epilogue.beta == 0 || Aligned<Type>::suits(job.c));
}

using Kernel = void (*)(finishing, unsigned, Filter);

Kernel register_kernel(const finishing &job, bool finishes) {
    const bool halves = fits_registers<RL_F16>(job);
    if (!halves && !fits_registers<RL_BF16>(job))
        return nullptr;
    if (!finishes)
        return transpose_in_registers<RL_F16, false>;
    return halves ? transpose_in_registers<RL_F16, true> : transpose_in_registers<RL_BF16, true>;
}

Kernel tile_kernel(const finishing &job, bool finishes) {
    if (!finishes && !(Common::suits(job.to) && Common::suits(job.from)))
        return transpose_in_tiles<Any, false>;
    rl::require_runtime_type(job.to.type);
    rl::require_runtime_type(job.from.type);
    return finishes ? transpose_in_tiles<Common, true> : transpose_in_tiles<Common, false>;
}

bool is_dense(const matrix &of) {
    return !of.scattered && of.ld == of.columns && of.batch_stride == of.rows * of.columns;
}

// A single row or column reads the same either way.
bool is_mere_copy(const matrix &to, const matrix &from) {
    return (to.rows == 1 || to.columns == 1) && to.rows == from.columns && to.columns == from.rows &&
           is_dense(from);
}

int launch(rl_call *call, finishing job, Filter filter) {
    const matrix &to = job.to, &from = job.from;
    job.to.batch = stored_items(to);
    if (to.rows == 0 || to.columns == 0)
        return 0;
    if (is_mere_copy(to, from)) {
        job.from.rows = to.rows;
        job.from.columns = job.from.ld = to.columns;
        return pass_finish(call, &job);
    }
    const bool finishes = !rl::changes_nothing(job.epilogue);
    if (!finishes)
        relabel_for_copy(job.to, job.from);
    require_types(to, from);
    rl::require_activation(job.epilogue.act);
    const Kernel quick = register_kernel(job, finishes), kernel = quick ? quick : tile_kernel(job, finishes);
    const int64_t row_tiles = divide_up(to.columns, TILE), tiles = row_tiles * divide_up(to.rows, TILE);
    const int64_t grid_rows = std::min(to.batch, GRID_LIMIT);
    filter.blocks = divide_up(filter.chunks, THREADS * grid_rows);
    const dim3 grid(filter.blocks + (quick ? divide_up(tiles, THREADS / TILE) : tiles), grid_rows);
    kernel<<<grid, THREADS, 0, cudaStream_t(call->stream)>>>(job, row_tiles, filter);
    return launch_status(call, "the transposition");
}

} // namespace

int pass_transpose_and_finish(rl_call *call, const finishing *job) {
    return launch(call, *job, {});
}

int pass_transpose(rl_call *call, const matrix *to, const matrix *from) {
    return launch(call, plain_copy(*to, *from), {});
}

int pass_transpose_with_filter(rl_call *call, const matrix *to, const matrix *from, const matrix *filter_to,
                               const matrix *filter) {
    const int64_t chunks = filter->batch * filter->rows * filter->columns / CHUNK;
    if (filter_to->type != filter->type || rl_type_bytes(filter->type) != 2 || filter->rows % CHUNK != 0 ||
        chunks > INT32_MAX / CHUNK || is_mere_copy(*to, *from))
        return pass_transpose(call, filter_to, filter) ? -1 : pass_transpose(call, to, from);
    return launch(call, plain_copy(*to, *from),
                  {static_cast<const uint16_t *>(filter->data), static_cast<uint4 *>(filter_to->data),
                   unsigned(filter->rows), unsigned(filter->columns), unsigned(chunks), 0});
}
