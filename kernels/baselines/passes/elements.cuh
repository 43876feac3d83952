// Loads and stores of fp32 and the 16-bit types as fp32, singly or eight at a time. Whoever launches them
// calls rl::require_runtime_type on each type first.
#pragma once

#include "core/epilogue.cuh"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <ridgeline/kernel.h>

constexpr int CHUNK = 8;

using rl::element_bytes;

__device__ inline float load_one(const void *base, int64_t index, rl_type type) {
    if (type == RL_F16)
        return __half2float(static_cast<const __half *>(base)[index]);
    if (type == RL_BF16)
        return __bfloat162float(static_cast<const __nv_bfloat16 *>(base)[index]);
    return static_cast<const float *>(base)[index];
}

__device__ inline void store_one(void *base, int64_t index, rl_type type, float value) {
    if (type == RL_F16)
        static_cast<__half *>(base)[index] = __float2half_rn(value);
    else if (type == RL_BF16)
        static_cast<__nv_bfloat16 *>(base)[index] = __float2bfloat16_rn(value);
    else
        static_cast<float *>(base)[index] = value;
}

__device__ inline float2 unpack(uint32_t word, rl_type type) {
    if (type == RL_F16)
        return __half22float2(__half2(__ushort_as_half(word & 0xffff), __ushort_as_half(word >> 16)));
    return make_float2(__uint_as_float(word << 16), __uint_as_float(word & 0xffff0000));
}

__device__ inline uint32_t pack(float low, float high, rl_type type) {
    if (type == RL_F16) {
        const __half2_raw pair = __floats2half2_rn(low, high);
        return pair.x | uint32_t(pair.y) << 16;
    }
    const __nv_bfloat162_raw pair = __floats2bfloat162_rn(low, high);
    return pair.x | uint32_t(pair.y) << 16;
}

// Sixteen bytes from any even address, in as few loads as it allows.
__device__ inline uint4 load_16_bytes(const char *address) {
    const auto bits = reinterpret_cast<uintptr_t>(address);
    if (bits % 16 == 0)
        return *reinterpret_cast<const uint4 *>(address);
    if (bits % 4 == 0) {
        const auto *words = reinterpret_cast<const uint32_t *>(address);
        return make_uint4(words[0], words[1], words[2], words[3]);
    }
    const auto *halves = reinterpret_cast<const uint16_t *>(address);
    const auto *words = reinterpret_cast<const uint32_t *>(address + 2);
    return make_uint4(halves[0] | words[0] << 16, __funnelshift_r(words[0], words[1], 16),
                      __funnelshift_r(words[1], words[2], 16), words[2] >> 16 | uint32_t(halves[7]) << 16);
}

// Elements [first, first + CHUNK) of a row of `length`; those outside it read as zero.
__device__ inline void load_chunk(const char *row, int64_t first, int64_t length, rl_type type,
                                  float (&values)[CHUNK]) {
    if (first < 0 || first + CHUNK > length) {
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            values[i] = first + i >= 0 && first + i < length ? load_one(row, first + i, type) : 0.0f;
    } else if (type == RL_F32) {
        const uint4 halves[2] = {load_16_bytes(row + first * 4), load_16_bytes(row + first * 4 + 16)};
        memcpy(values, halves, sizeof halves);
    } else {
        const uint4 words = load_16_bytes(row + first * 2);
        const float2 pairs[4] = {unpack(words.x, type), unpack(words.y, type), unpack(words.z, type),
                                 unpack(words.w, type)};
        memcpy(values, pairs, sizeof pairs);
    }
}

__device__ inline void store_chunk(char *row, int64_t first, int64_t length, rl_type type,
                                   const float (&values)[CHUNK]) {
    char *address = row + first * element_bytes(type);
    if (first < 0 || first + CHUNK > length || reinterpret_cast<uintptr_t>(address) % 16 != 0) {
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            if (first + i >= 0 && first + i < length)
                store_one(row, first + i, type, values[i]);
    } else if (type == RL_F32) {
        reinterpret_cast<float4 *>(address)[0] = make_float4(values[0], values[1], values[2], values[3]);
        reinterpret_cast<float4 *>(address)[1] = make_float4(values[4], values[5], values[6], values[7]);
    } else {
        *reinterpret_cast<uint4 *>(address) =
            make_uint4(pack(values[0], values[1], type), pack(values[2], values[3], type),
                       pack(values[4], values[5], type), pack(values[6], values[7], type));
    }
}

__device__ inline float activate(float x, rl_act act) {
    if (rl::rectifies(act))
        return fmaxf(x, 0.0f);
    if (rl::is_curve(act))
        return rl::curve(act, x);
    return x;
}

inline int launch_status(rl_call *call, const char *kernel) {
    const cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? 0 : rl_fail(call, "launching %s: %s", kernel, cudaGetErrorString(error));
}
