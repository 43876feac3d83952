// im2col proper. A thread writes eight neighbouring elements of the unfolded matrix.
#include "baselines/passes.h"
#include "elements.cuh"

namespace {

constexpr int THREADS = 256;

struct image {
    const char *data;
    rl_type type;
};

// A row is a patch: a run of channels for each tap.
template <typename Index>
__device__ void gather_nhwc(const rl_conv &conv, image x, Index group, Index row, Index first,
                            float (&values)[CHUNK]) {
    const Index channels = Index(conv.c) / Index(conv.groups), line = row / Index(conv.q);
    const Index n = line / Index(conv.p);
    const int64_t top = (line - n * conv.p) * conv.stride_h - conv.pad_h;
    const int64_t left = (row - line * conv.q) * conv.stride_w - conv.pad_w;
    const auto source = [&](Index column) -> int64_t {
        const Index tap = column / channels, r = tap / Index(conv.s);
        const int64_t h = top + r * conv.dilation_h, w = left + (tap - r * conv.s) * conv.dilation_w;
        if (r >= conv.r || h < 0 || h >= conv.h || w < 0 || w >= conv.w)
            return -1;
        return ((n * conv.h + h) * conv.w + w) * conv.c + group * channels + (column - tap * channels);
    };
    if (channels % CHUNK == 0) {
        if (const int64_t at = source(first); at >= 0)
            load_chunk(x.data + at * element_bytes(x.type), 0, CHUNK, x.type, values);
        return;
    }
#pragma unroll
    for (int i = 0; i < CHUNK; i++)
        if (const int64_t at = source(first + i); at >= 0)
            values[i] = load_one(x.data, at, x.type);
}

// A row is one tap of one channel, at every output position.
template <typename Index>
__device__ void gather_nchw(const rl_conv &conv, image x, Index item, Index row, Index first,
                            float (&values)[CHUNK]) {
    const Index channels = Index(conv.c) / Index(conv.groups), line = row / Index(conv.s);
    const Index channel = line / Index(conv.r);
    if (channel >= channels)
        return;
    const int64_t top = (line - channel * conv.r) * conv.dilation_h - conv.pad_h;
    const int64_t left = (row - line * conv.s) * conv.dilation_w - conv.pad_w;
    const char *plane =
        x.data + (int64_t(item) * channels + channel) * conv.h * conv.w * element_bytes(x.type);
    int64_t p = first / Index(conv.q), q = first - p * conv.q;
    if (conv.stride_w == 1 && q + CHUNK <= conv.q) {
        if (const int64_t h = top + p * conv.stride_h; h >= 0 && h < conv.h)
            load_chunk(plane + h * conv.w * element_bytes(x.type), left + q, conv.w, x.type, values);
        return;
    }
#pragma unroll
    for (int i = 0; i < CHUNK; i++) {
        const int64_t h = top + p * conv.stride_h, w = left + q * conv.stride_w;
        if (h >= 0 && h < conv.h && w >= 0 && w < conv.w)
            values[i] = load_one(plane, h * conv.w + w, x.type);
        if (++q == conv.q) {
            q = 0;
            p++;
        }
    }
}

template <typename Index>
__global__ void __launch_bounds__(THREADS) unfold(matrix to, rl_conv conv, image x, Index chunks) {
    const Index chunk = Index(blockIdx.x) * THREADS + threadIdx.x;
    if (chunk >= chunks)
        return;
    const Index per_row = Index(to.ld / CHUNK), line = chunk / per_row, item = line / Index(to.rows);
    const Index row = line - item * Index(to.rows), first = (chunk - line * per_row) * CHUNK;
    float values[CHUNK] = {};
    if (conv.layout == RL_NHWC)
        gather_nhwc(conv, x, item, row, first, values);
    else
        gather_nchw(conv, x, item, row, first, values);
    store_chunk(static_cast<char *>(to.data) + int64_t(chunk) * CHUNK * element_bytes(to.type), 0, CHUNK,
                to.type, values);
}

} // namespace

int pass_unfold(rl_call *call, const matrix *to, const rl_conv *conv, const void *x, rl_type x_type) {
    const int64_t chunks = to->batch * to->rows * (to->ld / CHUNK);
    const unsigned blocks = (chunks + THREADS - 1) / THREADS;
    rl::require_runtime_type(x_type);
    rl::require_runtime_type(to->type);
    const image source = {static_cast<const char *>(x), x_type};
    // Dividing in 32 bits is several times faster.
    if (chunks <= INT32_MAX && to->ld <= INT32_MAX)
        unfold<uint32_t><<<blocks, THREADS, 0, cudaStream_t(call->stream)>>>(*to, *conv, source, chunks);
    else
        unfold<int64_t><<<blocks, THREADS, 0, cudaStream_t(call->stream)>>>(*to, *conv, source, chunks);
    return launch_status(call, "the unfolding");
}
