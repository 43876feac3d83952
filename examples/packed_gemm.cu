/* A GEMM plug-in that rearranges its weights beforehand, outside its time:
 *
 *     ridgeline run 'gemm m=16 n=4096 k=4096' --plugin packed_gemm.cu
 */
#include <cuda_fp16.h>
#include <ridgeline/kernel.h>

constexpr int threads = 256;

// B is stored n x k. With n adjacent instead, a warp's loads fall together.
static __global__ void transpose(rl_gemm gemm, const half *b, half *packed) {
    const int64_t index = int64_t(blockIdx.x) * threads + threadIdx.x;
    if (index < gemm.n * gemm.k)
        packed[index] = b[index % gemm.n * gemm.k + index / gemm.n];
}

static __global__ void multiply(rl_gemm gemm, const half *a, const half *packed, half *d) {
    const int64_t index = int64_t(blockIdx.x) * threads + threadIdx.x;
    if (index >= gemm.m * gemm.n)
        return;
    float sum = 0;
    for (int64_t k = 0; k < gemm.k; k++)
        sum += float(a[index / gemm.n * gemm.k + k]) * float(packed[k * gemm.n + index % gemm.n]);
    d[index] = half(sum);
}

static int list(rl_call *call) {
    const rl_gemm &gemm = call->problem->gemm;
    rl_candidate only = {};
    only.packed_bytes = gemm.n * gemm.k * sizeof(half);
    rl_offer(call, &only);
    return 0;
}

static int pack(rl_call *call) {
    const rl_gemm &gemm = call->problem->gemm;
    transpose<<<(gemm.n * gemm.k + threads - 1) / threads, threads, 0, cudaStream_t(call->stream)>>>(
        gemm, (const half *)call->b.data, (half *)call->packed);
    return 0;
}

static int launch(rl_call *call) {
    const rl_gemm &gemm = call->problem->gemm;
    multiply<<<(gemm.m * gemm.n + threads - 1) / threads, threads, 0, cudaStream_t(call->stream)>>>(
        gemm, (const half *)call->a.data, (const half *)call->packed, (half *)call->d.data);
    return 0;
}

RL_KERNEL = {RL_KERNEL_HEADER, .name = "packed_gemm", .accepts = "gemm",
             .list = list,     .launch = launch,      .pack = pack};
