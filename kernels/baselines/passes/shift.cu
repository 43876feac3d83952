// Writes out a convolution's padding, or cuts it off again.
#include "baselines/passes.h"

#include "access.cuh"

namespace {

__global__ void __launch_bounds__(THREADS) shift_pass(const shifting job, int64_t rows) {
    const int64_t row = int64_t(blockIdx.x) * blockDim.y + threadIdx.y;
    if (row >= rows)
        return;
    const box &to = job.to_size, &from = job.from_size;
    const int64_t plane = row / to.height, volume = plane / to.depth;
    const int64_t h = row - plane * to.height - job.shift.height,
                  d = plane - volume * to.depth - job.shift.depth;
    const bool is_inside = h >= 0 && h < from.height && d >= 0 && d < from.depth;
    const rl_type type = job.to.type;
    const char *source = static_cast<const char *>(job.from.data) +
                         ((volume * from.depth + d) * from.height + h) * from.width * element_bytes(type);
    char *target = static_cast<char *>(job.to.data) + row * to.width * element_bytes(type);
    const int skew = int(reinterpret_cast<uintptr_t>(target) % 16) / element_bytes(type);
    for (int64_t first = int64_t(threadIdx.x) * CHUNK - skew; first < to.width; first += blockDim.x * CHUNK) {
        Chunk values = {};
        if (is_inside)
            load_chunk(source, first - job.shift.width, from.width, type, values);
        store_chunk(target, first, to.width, type, values);
    }
}

} // namespace

int pass_shift(rl_call *call, const shifting *job) {
    rl::require_runtime_type(job->to.type);
    const int64_t rows = job->to.batch * job->to.rows * job->to.columns / job->to_size.width;
    unsigned width = 1;
    while (width < THREADS && 2 * width * CHUNK <= job->to_size.width)
        width *= 2;
    const dim3 block(width, THREADS / width);
    shift_pass<<<divide_up(rows, block.y), block, 0, cudaStream_t(call->stream)>>>(*job, rows);
    return launch_status(call, "the padding");
}
