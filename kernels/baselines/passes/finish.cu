// The element-wise pass: copies, epilogues, scales and gates.
#include "baselines/passes.h"

#include <algorithm>
#include <type_traits>

#include "access.cuh"

namespace {

constexpr int64_t MANY_CHUNKS = 1 << 20;

enum class Work { copy, rectify_integers, epilogue, everything };

template <class From, class Scales>
__device__ void read_scaled(const finishing &job, int64_t item, int64_t row, int64_t first, Chunk &values) {
    const row_source source = job.sources ? job.sources[row] : row_source{int32_t(row), int32_t(item)};
    read_chunk<From>(job.from, item, source.row, first, values);
    if (!job.scaled)
        return;
    Chunk scales;
    read_chunk<Scales>(job.column_scales, source.group, 0, first, scales);
    const float row_scale =
        Scales::one(row_of<Scales>(job.row_scales, item, 0), job.row_scales.repeats_column ? 0 : row, RL_F32);
#pragma unroll
    for (int i = 0; i < CHUNK; i++)
        values[i] *= row_scale * scales[i];
}

template <Work work, class From, class To>
__device__ void compute(const finishing &job, int64_t item, int64_t row, int64_t first, Chunk &values) {
    if constexpr (work == Work::everything) {
        using Scales = std::conditional_t<From::has_edges, Common, Aligned<RL_F32>>;
        read_scaled<From, Scales>(job, item, row, first, values);
        if (job.gate != RL_ACT_NONE) {
            Chunk up;
            read_scaled<From, Scales>(job, item, row, job.to.columns + first, up);
            const float alpha = job.epilogue.alpha;
#pragma unroll
            for (int i = 0; i < CHUNK; i++)
                values[i] = rl::gated(job.gate, alpha * values[i], alpha * up[i]);
            return;
        }
    } else {
        read_chunk<From>(job.from, item, row, first, values);
    }
    if constexpr (work == Work::rectify_integers) {
        for (float &each : values)
            each = __int_as_float(max(__float_as_int(each), 0));
    } else if constexpr (work != Work::copy) {
        apply_epilogue<To>(job.epilogue, job.c, item, row, first, values);
    }
}

// Chunks start where the destination is aligned, since split stores cost more than split loads.
template <Work work, class From, class To>
__global__ void __launch_bounds__(THREADS) elementwise_pass(const finishing job) {
    const matrix &to = job.to, &from = job.from;
    const int64_t row = int64_t(blockIdx.x) * blockDim.y + threadIdx.y;
    if (row >= to.rows)
        return;
    const bool moves_bits = work == Work::copy && std::is_same_v<To, Common> && to.type == from.type &&
                            to.type != RL_F32 && !from.repeats_column;
    const int64_t whole_columns = min(to.columns, from.columns);
    for (int64_t item = blockIdx.z; item < to.batch; item += gridDim.z) {
        char *target = row_of<To>(to, item, row);
        const char *source = moves_bits && row < from.rows ? row_of<From>(from, item, row) : nullptr;
        const int bytes = To::bytes(to.type);
        const int skew =
            To::has_edges ? int(reinterpret_cast<uintptr_t>(target) & (bytes == 1 ? 7 : 15)) >> bytes / 2 : 0;
        for (int64_t first = int64_t(blockIdx.y * blockDim.x + threadIdx.x) * CHUNK - skew;
             first < to.columns; first += int64_t(gridDim.y) * blockDim.x * CHUNK) {
            if (source && first >= 0 && first + CHUNK <= whole_columns) {
                *reinterpret_cast<uint4 *>(target + 2 * first) = load_16_bytes(source + 2 * first);
                continue;
            }
            Chunk values;
            compute<work, From, To>(job, item, row, first, values);
            To::store(target, first, to.columns, to.type, values);
        }
    }
}

using Kernel = void (*)(finishing);

template <rl_type From, rl_type To>
Kernel kernel_if_aligned(const finishing &job) {
    const bool suits =
        Aligned<From>::suits(job.from) && Aligned<To>::suits(job.to) && job.from.rows >= job.to.rows &&
        job.from.columns >= job.to.columns &&
        (job.epilogue.beta == 0 || (Aligned<To>::suits(job.c) && job.c.columns == job.to.columns)) &&
        (!job.scaled || Aligned<RL_F32>::suits(job.column_scales));
    return suits ? elementwise_pass<Work::everything, Aligned<From>, Aligned<To>> : nullptr;
}

bool has_extras(const finishing &job) {
    return job.scaled || job.gate != RL_ACT_NONE || job.sources;
}

// May relabel the job's types.
Kernel choose_kernel(finishing &job) {
    const bool copies = !has_extras(job) && rl::changes_nothing(job.epilogue);
    const bool keeps_integers = job.to.type == RL_I32;
    if (copies || keeps_integers)
        relabel_for_copy(job.to, job.from);
    require_types(job.to, job.from);
    rl::require_activation(job.epilogue.act);
    const bool common = Common::suits(job.to) && Common::suits(job.from);
    if (copies)
        return common ? elementwise_pass<Work::copy, Common, Common> : elementwise_pass<Work::copy, Any, Any>;
    if (keeps_integers)
        return elementwise_pass<Work::rectify_integers, Common, Common>;
    for (const auto aligned : {kernel_if_aligned<RL_F16, RL_F16>, kernel_if_aligned<RL_BF16, RL_BF16>,
                               kernel_if_aligned<RL_I32, RL_F16>, kernel_if_aligned<RL_I32, RL_BF16>})
        if (const Kernel kernel = aligned(job))
            return kernel;
    return common && !has_extras(job) ? elementwise_pass<Work::epilogue, Common, Common>
                                      : elementwise_pass<Work::everything, Any, Any>;
}

int launch(rl_call *call, finishing job) {
    const Kernel kernel = choose_kernel(job);
    const matrix &to = job.to;
    const int64_t chunks = divide_up(to.columns, CHUNK) + (matrix_is_aligned(&to, 16) ? 0 : 1);
    unsigned width = 1;
    while (width < chunks && width < 32)
        width *= 2;
    if (chunks >= 4 * THREADS || to.rows < THREADS / width)
        width = THREADS;
    const dim3 block(width, THREADS / width);
    // Where there are threads to spare, each takes several chunks and finds its row only once.
    const int64_t each = to.batch * to.rows * chunks >= MANY_CHUNKS ? 4 : 1;
    const dim3 grid(divide_up(to.rows, block.y), std::min(divide_up(chunks, width * each), GRID_LIMIT),
                    std::min(to.batch, GRID_LIMIT));
    kernel<<<grid, block, 0, cudaStream_t(call->stream)>>>(job);
    return launch_status(call, "the element-wise pass");
}

bool is_one_run(const matrix &of, const matrix &shape) {
    return !of.scattered && !of.repeats_column && of.rows == shape.rows && of.columns == shape.columns &&
           of.ld == of.columns && (shape.batch == 1 || of.batch_stride == of.rows * of.columns);
}

} // namespace

int pass_finish(rl_call *call, const finishing *given) {
    finishing job = *given;
    job.to.batch = stored_items(job.to);
    const matrix shape = job.to;
    if (shape.rows == 0 || shape.columns == 0)
        return 0;
    if (!has_extras(job) && is_one_run(shape, shape) && is_one_run(job.from, shape) &&
        (job.epilogue.beta == 0 || is_one_run(job.c, shape))) {
        for (matrix *each : {&job.to, &job.from, &job.c}) {
            each->batch = each->rows = 1;
            each->columns = each->ld = shape.batch * shape.rows * shape.columns;
        }
    }
    return launch(call, job);
}

int pass_copy(rl_call *call, const matrix *to, const matrix *from) {
    const finishing job = plain_copy(*to, *from);
    return pass_finish(call, &job);
}
