// Kernels that issue one instruction as fast as the card can. Their operands are random, because zeros
// draw less power and run at a higher clock.
#pragma once

#include "ptx/mma.cuh"
#include "ptx/mma_8bit.cuh"
#include "ptx/mma_m8n8k4.cuh"
#include "ptx/number.cuh"
#include "ptx/tensor_copy.cuh"
#include "ptx/wgmma_k_major.cuh"
#include "ptx/wgmma_tf32.cuh"

namespace roof {

constexpr int threads = 256;
constexpr int blocks_per_sm = 2;

PTX_DEVICE uint32_t scramble(uint32_t x) {
    x = (x ^ x >> 16) * 0x45d9f3bU;
    x = (x ^ x >> 16) * 0x45d9f3bU;
    return x ^ x >> 16;
}

PTX_DEVICE float uniform(uint32_t index) {
    return static_cast<float>(static_cast<int32_t>(scramble(index * 1021 + threadIdx.x + 1))) * 0x1p-31F;
}

template <rl_type Type>
PTX_DEVICE uint32_t operand(uint32_t index) {
    static_assert(Type == RL_F16 || Type == RL_BF16 || Type == RL_TF32 || Type == RL_E4M3 || Type == RL_I8,
                  "this type needs a branch");
    // Without the top bit of its exponent, an e4m3 is below 2.
    if constexpr (Type == RL_E4M3 || Type == RL_I8)
        return scramble(index * 1021 + threadIdx.x + 1) & (Type == RL_I8 ? ~0U : 0xbfbfbfbfU);
    else if constexpr (Type == RL_F16)
        return ptx::floats_to_f16x2(uniform(2 * index), uniform(2 * index + 1));
    else if constexpr (Type == RL_BF16)
        return ptx::floats_to_bf16x2(uniform(2 * index), uniform(2 * index + 1));
    else
        return ptx::float_to_tf32(uniform(index));
}

// Uses every accumulator, so that none is optimised away.
template <class T, int Count>
PTX_DEVICE void consume(const T (&values)[Count], float *sink) {
    float sum = 0;
    PTX_UNROLL
    for (int i = 0; i < Count; i++)
        sum += static_cast<float>(values[i]);
    if (sum == 12345.678F)
        *sink = sum;
}

static __global__ void randomise(uint32_t *words, size_t count) {
    for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count;
         i += size_t{gridDim.x} * blockDim.x)
        words[i] = scramble(static_cast<uint32_t>(i));
}

constexpr int ffma_chains = 32;

static PTX_KERNEL(threads, blocks_per_sm) void ffma(int steps, float *sink) {
    const float a = uniform(0), b = uniform(1);
    float sums[ffma_chains];
    PTX_UNROLL
    for (int i = 0; i < ffma_chains; i++)
        sums[i] = uniform(i + 2);
    PTX_UNROLL_BY(16)
    for (int step = 0; step < steps; step++) {
        PTX_UNROLL
        for (int i = 0; i < ffma_chains; i++)
            sums[i] = ptx::fma(sums[i], a, b);
    }
    consume(sums, sink);
}

constexpr int mma_side = 4;

constexpr double mma_flops(int k) {
    return 2.0 * 16 * 8 * k * mma_side * mma_side / 32;
}

// Where fp8 is not native, its conversions need more registers.
template <int K, rl_type Type, class Accumulator>
PTX_KERNEL(threads, Type == RL_E4M3 ? 1 : blocks_per_sm)
void mma(int steps, float *sink) {
    uint32_t a[4 * mma_side], b[4 * mma_side];
    PTX_UNROLL
    for (int i = 0; i < 4 * mma_side; i++) {
        a[i] = operand<Type>(2 * i);
        b[i] = operand<Type>(2 * i + 1);
    }
    Accumulator sums[4 * mma_side * mma_side] = {};
    PTX_UNROLL_BY(4)
    for (int step = 0; step < steps; step++) {
        PTX_UNROLL
        for (int i = 0; i < mma_side * mma_side; i++) {
            if constexpr (Type == RL_I8)
                ptx::mma_m16n8k32(sums + 4 * i, a + i / mma_side * 4, b + i % mma_side * 4);
            else if constexpr (K == 32)
                ptx::mma_m16n8k32<Type, Type>(sums + 4 * i, a + i / mma_side * 4, b + i % mma_side * 4);
            else if constexpr (K == 16)
                ptx::mma_m16n8k16<Type>(sums + 4 * i, a + i / mma_side * 4, b + i % mma_side * 4);
            else
                ptx::mma_m16n8k8<Type>(sums + 4 * i, a + i / mma_side * 4, b + i % mma_side * 4);
        }
    }
    consume(sums, sink);
}

constexpr int volta_rows = 4, volta_columns = 2;
constexpr double volta_flops = 2.0 * 4 * 8 * 8 * 4 * volta_rows * volta_columns / 32;

template <class Accumulator, int Registers>
PTX_KERNEL(threads, blocks_per_sm)
void volta([[maybe_unused]] int steps, [[maybe_unused]] float *sink) {
#if PTX_ARCHITECTURE >= 70 && PTX_ARCHITECTURE <= 75
    uint32_t a[2 * volta_rows], b[2 * volta_rows];
    PTX_UNROLL
    for (int i = 0; i < 2 * volta_rows; i++) {
        a[i] = operand<RL_F16>(2 * i);
        b[i] = operand<RL_F16>(2 * i + 1);
    }
    Accumulator sums[Registers * volta_rows * volta_columns] = {};
    PTX_UNROLL_BY(4)
    for (int step = 0; step < steps; step++) {
        PTX_UNROLL
        for (int i = 0; i < volta_rows * volta_columns; i++)
            ptx::mma_m8n8k4<true, true>(sums + Registers * i, a + i / volta_columns * 2,
                                        b + i % volta_columns * 2);
    }
    consume(sums, sink);
#else
    ptx::trap();
#endif
}

constexpr int wgmma_width = 256, wgmma_per_step = 4;

constexpr double wgmma_flops(int k) {
    return 2.0 * 64 * wgmma_width * k * wgmma_per_step / 128;
}

template <rl_type Type, class Accumulator, int Count>
PTX_KERNEL(threads, 1)
void wgmma([[maybe_unused]] int steps, [[maybe_unused]] float *sink) {
#if PTX_ARCHITECTURE == 90
    constexpr int row_words = 32, a_words = 64 * row_words, words = a_words + wgmma_width * row_words;
    __shared__ __align__(1024) uint32_t tiles[words];
    for (int i = static_cast<int>(threadIdx.x); i < words; i += threads)
        tiles[i] = operand<Type>(i);
    ptx::fence_async_proxy();
    __syncthreads();
    const auto address = static_cast<uint32_t>(__cvta_generic_to_shared(tiles));
    const uint64_t a = ptx::matrix_descriptor(address, 16, 1024);
    const uint64_t b = ptx::matrix_descriptor(address + 4 * a_words, 16, 1024);
    Accumulator sums[Count] = {};
    ptx::pin_registers(sums);
    PTX_NO_UNROLL
    for (int step = 0; step < steps; step++) {
        ptx::wgmma_fence();
        PTX_UNROLL
        for (int i = 0; i < wgmma_per_step; i++) {
            if constexpr (Type == RL_TF32)
                ptx::wgmma_m64n256k8_tf32(sums, a + 2 * i, b + 2 * i);
            else if constexpr (Type == RL_E4M3 || Type == RL_I8)
                ptx::wgmma_k_major<wgmma_width, Type>(sums, a + 2 * i, b + 2 * i, true);
            else
                ptx::wgmma<wgmma_width, Type, false, false>(sums, a + 2 * i, b + 2 * i, true);
        }
        ptx::wgmma_commit();
        ptx::wgmma_wait<1>();
    }
    ptx::wgmma_wait<0>();
    ptx::pin_registers(sums);
    consume(sums, sink);
#else
    ptx::trap();
#endif
}

} // namespace roof
