/* The jobs on the GPU: lib/modules/check.so. Launches stay short enough for a T4 that drives a display. */
#include <cuda_runtime.h>

#include "check/reference/steps.h"
#include "ptx/compiler.cuh"

namespace {

constexpr int THREADS = 256;

const char *last_error() {
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

__host__ __device__ int64_t pieces(int64_t size, int64_t piece) {
    return (size + piece - 1) / piece;
}

/* ---- Jobs that go element by element ---- */

/* The sum is in lane 0. */
__device__ void merge_lanes(tally &found, int lanes) {
    for (int distance = lanes / 2; distance; distance /= 2) {
        for (uint64_t &count : found.counts)
            count += __shfl_down_sync(~0u, count, distance);
        for (double &total : found.totals)
            total += __shfl_down_sync(~0u, total, distance);
        for (uint64_t &peak : found.peaks)
            raise_peak(&peak, __shfl_down_sync(~0u, peak, distance));
    }
}

/* Atomics on one address take turns, so each block makes only one of each. */
__device__ void merge(tally found, tally *into) {
    constexpr int WARPS = THREADS / 32;
    __shared__ tally of_warps[WARPS];
    merge_lanes(found, 32);
    if (threadIdx.x % 32 == 0)
        of_warps[threadIdx.x / 32] = found;
    __syncthreads();
    if (threadIdx.x >= 32)
        return;
    found = of_warps[threadIdx.x % WARPS];
    merge_lanes(found, WARPS);
    if (threadIdx.x)
        return;
    for (int i = 0; i < COUNTS; i++)
        if (found.counts[i])
            atomicAdd(reinterpret_cast<unsigned long long *>(&into->counts[i]), found.counts[i]);
    for (int i = 0; i < TOTALS; i++)
        if (found.totals[i] != 0)
            atomicAdd(&into->totals[i], found.totals[i]);
    for (int i = 0; i < PEAKS; i++)
        if (found.peaks[i])
            atomicMax(reinterpret_cast<unsigned long long *>(&into->peaks[i]), found.peaks[i]);
}

#define DEFINE_STEP(name)                                                                                    \
    __device__ void step(const name##_job &job, int64_t index, tally *found) {                               \
        name##_step(&job, index, found);                                                                     \
    }
FOR_EACH_JOB(DEFINE_STEP)

// Left to itself, ptxas spills some jobs to fit one more block.
template <typename Job>
__global__ void __launch_bounds__(THREADS, 2)
    each_kernel(PTX_PARAMETERS(Job) job, int64_t begin, int64_t end, tally *into) {
    tally found = {};
    for (int64_t i = begin + blockIdx.x * THREADS + threadIdx.x; i < end; i += gridDim.x * THREADS)
        step(job, i, &found);
    if (into)
        merge(found, into);
}

template <typename Job>
void launch_each(const Job &job, int64_t steps, tally *into, cudaStream_t stream) {
    constexpr int64_t STEPS_PER_LAUNCH = 1 << 27, MOST_BLOCKS = 1024;
    for (int64_t begin = 0; begin < steps; begin += STEPS_PER_LAUNCH) {
        int64_t count = min(STEPS_PER_LAUNCH, steps - begin);
        each_kernel<<<min(MOST_BLOCKS, pieces(count, THREADS)), THREADS, 0, stream>>>(job, begin,
                                                                                      begin + count, into);
    }
}

const char *run_each(job_kind kind, const void *job, int64_t steps, tally *into, void *stream) {
    switch (kind) {
#define LAUNCH(name)                                                                                         \
    case JOB_##name:                                                                                         \
        launch_each(*static_cast<const name##_job *>(job), steps, into, static_cast<cudaStream_t>(stream));  \
        break;
        FOR_EACH_JOB(LAUNCH)
    }
    return last_error();
}

/* ---- The sums: a block takes a tile of outputs and a slice of k, and a thread a patch of the tile ---- */

constexpr int TILE = 64, PATCH = 4, DEPTH = 16, LOADS = TILE * DEPTH / THREADS, PADDED = TILE + 4;

/* One operand's share of shared memory. `Sum` is a second copy, since converting is as slow as multiplying.
 */
template <typename Sum>
struct panel {
    place lines[TILE], moves[THREADS];
    alignas(16) float narrow[DEPTH][PADDED];
    alignas(16) Sum wide[DEPTH][PADDED];
};

/* Threads load along whichever axis is adjacent in memory. */
template <bool Scaled>
struct loader {
    const operand &tensor;
    int64_t item_index;
    const char *item;
    int lines;
    bool along_k;

    __device__ loader(const operand &from, int64_t index, int64_t lines_left)
        : tensor(from), item_index(index), item(item_start(&from.stored, index)),
          lines(min(lines_left, int64_t{TILE})), along_k(from.access.steps[AXIS_SUM][0].offset == 1) {}

    __device__ int line(int i) const {
        return along_k ? threadIdx.x / DEPTH + i * (THREADS / DEPTH) : threadIdx.x % TILE;
    }
    __device__ int k(int i) const {
        return along_k ? threadIdx.x % DEPTH : threadIdx.x / TILE + i * (THREADS / TILE);
    }

    __device__ uint32_t load(place at) const {
        return Scaled ? bits_of_float(value_at(&tensor, item_index, at)) : bits_at(&tensor, item, at);
    }

    template <typename Sum>
    __device__ void fetch(const panel<Sum> &from, int first_k, int depth, uint32_t (&bits)[LOADS]) const {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            bool inside = line(i) < lines && first_k + k(i) < depth;
            bits[i] = inside ? load(add_places(from.lines[line(i)], from.moves[first_k + k(i)])) : 0;
        }
    }

    template <typename Sum>
    __device__ void store(panel<Sum> &into, const uint32_t (&bits)[LOADS]) const {
#pragma unroll
        for (int i = 0; i < LOADS; i++) {
            float value = Scaled ? float_of_bits(bits[i]) : decode(tensor.stored.type, bits[i]);
            into.narrow[k(i)][line(i)] = value;
            into.wide[k(i)][line(i)] = value;
        }
    }
};

template <typename Sum>
struct patch {
    Sum sum[PATCH][PATCH];
    float magnitudes[PATCH][PATCH], squares[PATCH][PATCH];

    __device__ void add(const panel<Sum> &a, const panel<Sum> &b, int row, int column) {
#pragma unroll 4
        for (int k = 0; k < DEPTH; k++)
#pragma unroll
            for (int i = 0; i < PATCH; i++)
#pragma unroll
                for (int j = 0; j < PATCH; j++) {
                    float x = a.narrow[k][row + i], y = b.narrow[k][column + j];
                    magnitudes[i][j] += fabsf(x) * fabsf(y);
                    if constexpr (sizeof(Sum) == sizeof(float)) {
                        sum[i][j] += x * y;
                    } else {
                        sum[i][j] += a.wide[k][row + i] * b.wide[k][column + j];
                        squares[i][j] += (x * x) * (y * y);
                    }
                }
    }

    __device__ void flush(cell *first, int64_t row_stride, int rows, int columns) const {
#pragma unroll
        for (int i = 0; i < PATCH; i++)
#pragma unroll
            for (int j = 0; j < PATCH; j++)
                if (i < rows && j < columns) {
                    sums *into = &first[i * row_stride + j].summed;
                    atomicAdd(&into->sum, sum[i][j]);
                    atomicAdd(&into->magnitudes, magnitudes[i][j]);
                    if (squares[i][j] != 0)
                        atomicAdd(&into->squares, squares[i][j]);
                }
    }
};

// Ragged rows are cut where a group begins too, so each group adds a row of tiles, which is often empty.
__host__ __device__ region tiles_of(const sum_job &job) {
    int64_t cuts = is_ragged_along(&job.product, AXIS_ROW) ? job.product.ragged.groups : 0;
    return {{}, job.box.items, pieces(job.box.rows, TILE) + cuts, pieces(job.box.columns, TILE)};
}

struct row_span {
    int64_t first, count; // within the box
};

__device__ row_span rows_of(const sum_job &job, int64_t tile_row) {
    const placed_product &of = job.product;
    int64_t first = tile_row * TILE, group = tile_row - pieces(job.box.rows, TILE), top = job.box.first.row;
    if (!is_ragged_along(&of, AXIS_ROW))
        return {first, job.box.rows - first};
    if (group < 0) {
        group = group_at(of.offsets, of.ragged.groups, top + first);
    } else {
        first = of.offsets[group] - top;
        if (first < 0 || first % TILE == 0)
            return {0, 0};
    }
    return {first, min(min(job.box.rows, of.offsets[group + 1] - top), (first / TILE + 1) * TILE) - first};
}

// Before Turing and after Hopper, the registers that two blocks on an SM leave each thread are too few.
template <typename Sum, bool Scaled>
__global__ void __launch_bounds__(THREADS, Scaled || PTX_ARCHITECTURE < 75 || PTX_ARCHITECTURE >= 100 ? 1 : 2)
    sum_kernel(PTX_PARAMETERS(sum_job) job, int64_t first_block, int64_t slice) {
    __shared__ panel<Sum> a, b;
    const placed_product *of = &job.product;
    const region &box = job.box;
    region tiles = tiles_of(job);
    int64_t block = first_block + blockIdx.x;
    position tile = position_in(&tiles, block % region_cells(&tiles));
    row_span rows = rows_of(job, tile.row);
    if (rows.count <= 0)
        return;
    row_terms terms = terms_of_row(of, box.first.item + tile.item, box.first.row + rows.first);
    int64_t begin = terms.begin + block / region_cells(&tiles) * slice, end = min(begin + slice, terms.end);
    if (begin >= end)
        return;
    cell *cells = job.cells + (tile.item * box.rows + rows.first) * box.columns + tile.column * TILE;
    loader<Scaled> a_loader(of->a, box.first.item + tile.item, rows.count);
    loader<Scaled> b_loader(of->b, terms.b_item, box.columns - tile.column * TILE);
    if (threadIdx.x < TILE) {
        a.lines[threadIdx.x] = line_start(of, &of->a, AXIS_ROW, box.first.row + rows.first + threadIdx.x);
        b.lines[threadIdx.x] =
            line_start(of, &of->b, AXIS_COLUMN, box.first.column + tile.column * TILE + threadIdx.x);
    }

    /* A warp covers 32 rows by 16 columns, so that most have nothing to do in a narrow tile. */
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    int row = (warp % 2 * 8 + lane / 4) * PATCH, column = (warp / 2 * 4 + lane % 4) * PATCH;
    bool has_outputs = row < a_loader.lines && column < b_loader.lines;
    patch<Sum> own = {};
    for (int64_t k = begin; k < end; k += THREADS) {
        a.moves[threadIdx.x] = moved_by(of, &of->a, AXIS_SUM, k + threadIdx.x);
        b.moves[threadIdx.x] = moved_by(of, &of->b, AXIS_SUM, k + threadIdx.x);
        __syncthreads();
        for (int done = 0, depth = min(end - k, int64_t{THREADS}); done < depth; done += DEPTH) {
            uint32_t a_bits[LOADS], b_bits[LOADS];
            a_loader.fetch(a, done, depth, a_bits);
            b_loader.fetch(b, done, depth, b_bits);
            a_loader.store(a, a_bits);
            b_loader.store(b, b_bits);
            __syncthreads();
            if (has_outputs)
                own.add(a, b, row, column);
            __syncthreads();
        }
    }
    own.flush(cells + row * box.columns + column, box.columns, a_loader.lines - row, b_loader.lines - column);
}

const char *run_sum(const sum_job *job, void *stream) {
    constexpr int64_t PRODUCTS_PER_LAUNCH = int64_t{1} << 33; /* 70 ms of a T4's fp64 */
    constexpr int64_t ENOUGH_BLOCKS = 1024, LONGEST_SLICE = 2048;
    region grid = tiles_of(*job);
    int64_t tiles = region_cells(&grid), length = job->product.length;
    if (length == 0)
        return nullptr;
    int64_t slice = min(pieces(length, pieces(ENOUGH_BLOCKS, tiles) * THREADS) * THREADS, LONGEST_SLICE);
    int64_t blocks = tiles * pieces(length, slice), most = PRODUCTS_PER_LAUNCH / (TILE * TILE * slice);
    bool scaled = job->product.a.access.scale.tensor || job->product.b.access.scale.tensor;
    auto kernel = scaled         ? sum_kernel<double, true>
                  : job->in_fp32 ? sum_kernel<float, false>
                                 : sum_kernel<double, false>;
    for (int64_t first = 0; first < blocks; first += most)
        kernel<<<min(most, blocks - first), THREADS, 0, static_cast<cudaStream_t>(stream)>>>(*job, first,
                                                                                             slice);
    return last_error();
}

const char *open_device(int index) {
    cudaFuncAttributes attributes;
    if (cudaSetDevice(index) == cudaSuccess)
        cudaFuncGetAttributes(&attributes, sum_kernel<double, false>);
    return last_error();
}

} // namespace

extern "C" __attribute__((visibility("default")))
const backend ridgeline_check_backend = {BACKEND_LAYOUT, open_device, run_each, run_sum};
