// `direct`: fprop with a thread for each output and no reuse but the caches'. Where most people start.
#include "baselines/conv_tensors.h"
#include "baselines/passes/elements.cuh"

namespace {

constexpr int THREADS = 256;

struct position {
    int64_t n, k, p, q;
};

__device__ position locate(const rl_conv &conv, int64_t index) {
    const auto peel = [&index](int64_t size) {
        const int64_t digit = index % size;
        index /= size;
        return digit;
    };
    position at;
    if (conv.layout == RL_NHWC)
        at.k = peel(conv.k);
    at.q = peel(conv.q);
    at.p = peel(conv.p);
    if (conv.layout == RL_NCHW)
        at.k = peel(conv.k);
    at.n = index;
    return at;
}

// Adds one tap's products over the channels, which are `x_step` and `filter_step` elements apart.
template <rl_type X, rl_type FILTER>
__device__ float add_tap(float sum, const char *x, int64_t x_step, const char *filter, int64_t filter_step,
                         int64_t channels) {
    int64_t c = 0;
    for (; x_step == 1 && filter_step == 1 && c + CHUNK <= channels; c += CHUNK) {
        float inputs[CHUNK], weights[CHUNK];
        load_chunk(x, c, channels, X, inputs);
        load_chunk(filter, c, channels, FILTER, weights);
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            sum = fmaf(inputs[i], weights[i], sum);
    }
    for (; c < channels; c++)
        sum = fmaf(load_one(x, c * x_step, X), load_one(filter, c * filter_step, FILTER), sum);
    return sum;
}

template <rl_type X, rl_type FILTER>
__global__ void __launch_bounds__(THREADS) fprop(rl_conv conv, conv_tensors tensors, int64_t outputs) {
    const int64_t index = int64_t(blockIdx.x) * THREADS + threadIdx.x;
    if (index >= outputs)
        return;
    const position at = locate(conv, index);
    const bool nhwc = conv.layout == RL_NHWC;
    const int64_t channels = conv.c / conv.groups, first_channel = at.k / (conv.k / conv.groups) * channels;
    const int64_t x_step = nhwc ? 1 : conv.h * conv.w, filter_step = nhwc ? 1 : conv.r * conv.s;
    float sum = 0;
    for (int r = 0; r < conv.r; r++) {
        const int64_t h = at.p * conv.stride_h - conv.pad_h + r * conv.dilation_h;
        for (int s = 0; s < conv.s; s++) {
            const int64_t w = at.q * conv.stride_w - conv.pad_w + s * conv.dilation_w;
            if (h < 0 || h >= conv.h || w < 0 || w >= conv.w)
                continue;
            const int64_t x = at.n * tensors.a.batch_stride + (h * conv.w + w) * (nhwc ? conv.c : 1) +
                              first_channel * x_step;
            const int64_t tap = at.k * tensors.b.batch_stride + (r * conv.s + s) * (nhwc ? channels : 1);
            sum = add_tap<X, FILTER>(sum, static_cast<const char *>(tensors.a.data) + x * element_bytes(X),
                                     x_step,
                                     static_cast<const char *>(tensors.b.data) + tap * element_bytes(FILTER),
                                     filter_step, channels);
        }
    }
    const rl_epilogue &epilogue = conv.epilogue;
    sum *= epilogue.alpha;
    if (epilogue.beta != 0)
        sum += epilogue.beta *
               load_one(tensors.c.data, epilogue.bias == RL_BIAS_VECTOR ? at.k : index, tensors.c.type);
    store_one(tensors.d.data, index, tensors.d.type, activate(sum, epilogue.act));
}

const struct {
    rl_type x, filter;
    void (*kernel)(rl_conv, conv_tensors, int64_t);
} kernels[] = {
    {RL_F16, RL_F16, fprop<RL_F16, RL_F16>},     {RL_F32, RL_F16, fprop<RL_F32, RL_F16>},
    {RL_BF16, RL_BF16, fprop<RL_BF16, RL_BF16>}, {RL_F32, RL_BF16, fprop<RL_F32, RL_BF16>},
    {RL_F32, RL_F32, fprop<RL_F32, RL_F32>},
};

auto kernel_for(rl_type x, rl_type filter) {
    for (const auto &row : kernels)
        if (row.x == x && row.filter == filter)
            return row.kernel;
    missing_row("direct's kernels by the filter's type", filter);
}

int list(rl_call *call) {
    rl_candidate only = {};
    only.instruction = RL_INSTRUCTION_FFMA;
    snprintf(only.name, sizeof only.name, "default");
    rl_offer(call, &only);
    return 0;
}

int launch(rl_call *call) {
    const rl_conv &conv = call->problem->conv;
    const int64_t outputs = conv.n * conv.k * conv.p * conv.q;
    rl::require_runtime_type(call->problem->out);
    rl::require_activation(conv.epilogue.act);
    const auto kernel = kernel_for(call->problem->type, conv.filter_type);
    kernel<<<(outputs + THREADS - 1) / THREADS, THREADS, 0, cudaStream_t(call->stream)>>>(
        conv, conv_tensors_of(call), outputs);
    return launch_status(call, "the convolution");
}

} // namespace

RL_KERNEL = {
    RL_KERNEL_HEADER,          .name = "direct", .accepts = "conv pass=fprop " CONV_KEYS,
    .target = RL_TARGET_CUDA,  .list = list,     .launch = launch,
    .role = RL_ROLE_YARDSTICK,
};
