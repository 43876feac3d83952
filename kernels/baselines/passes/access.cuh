// How a pass reads and writes eight neighbours of a matrix as fp32. The three ways trade generality for
// speed.
#pragma once

#include "baselines/passes.h"
#include "elements.cuh"

#include <cuda_fp8.h>

constexpr int THREADS = 256;
constexpr int64_t GRID_LIMIT = 65535;

using Chunk = float[CHUNK];

inline int64_t stored_items(const matrix &of) {
    return of.shared ? 1 : of.batch;
}

__device__ inline char *item_of(const matrix &of, int64_t item, int bits) {
    return of.scattered ? static_cast<char *>(of.items[item])
                        : static_cast<char *>(of.data) + (item * of.batch_stride * bits >> 3);
}

// fp32 and the 16-bit types, at any address.
struct Common {
    static constexpr bool has_edges = true;

    static bool suits(const matrix &of) { return rl::is_runtime_type(of.type); }
    static __device__ int bytes(rl_type type) { return element_bytes(type); }
    static __device__ float one(const char *row, int64_t index, rl_type type) {
        return load_one(row, index, type);
    }
    static __device__ void load(const char *row, int64_t first, int64_t length, rl_type type, Chunk &values) {
        load_chunk(row, first, length, type, values);
    }
    static __device__ void store(char *row, int64_t first, int64_t length, rl_type type,
                                 const Chunk &values) {
        store_chunk(row, first, length, type, values);
    }
};

// One type, in whole and aligned chunks.
template <rl_type Type>
struct Aligned {
    static constexpr bool has_edges = false;

    static bool suits(const matrix &of) {
        return of.type == Type &&
               (of.repeats_column || (matrix_is_aligned(&of, 16) && of.columns % CHUNK == 0));
    }
    static __device__ int bytes(rl_type) { return Type == RL_F32 || Type == RL_I32 ? 4 : 2; }
    static __device__ float one(const char *row, int64_t index, rl_type) {
        return Type == RL_I32 ? float(reinterpret_cast<const int32_t *>(row)[index])
                              : load_one(row, index, Type);
    }
    static __device__ void load(const char *row, int64_t first, int64_t, rl_type, Chunk &values) {
        const uint4 *words = reinterpret_cast<const uint4 *>(row + first * bytes(Type));
        if constexpr (Type == RL_F32 || Type == RL_I32) {
            const uint4 halves[2] = {words[0], words[1]};
            memcpy(values, halves, sizeof halves);
            if constexpr (Type == RL_I32)
                for (float &each : values)
                    each = float(__float_as_int(each));
        } else {
            widen(*words, values);
        }
    }
    static __device__ void widen(uint4 words, Chunk &values) {
        const float2 pairs[4] = {unpack(words.x, Type), unpack(words.y, Type), unpack(words.z, Type),
                                 unpack(words.w, Type)};
        memcpy(values, pairs, sizeof pairs);
    }
    static __device__ void store(char *row, int64_t first, int64_t, rl_type, const Chunk &values) {
        static_assert(Type == RL_F16 || Type == RL_BF16);
        *reinterpret_cast<uint4 *>(row + first * 2) =
            make_uint4(pack(values[0], values[1], Type), pack(values[2], values[3], Type),
                       pack(values[4], values[5], Type), pack(values[6], values[7], Type));
    }
};

// Every type of whole bytes. It stores no e5m2 and no i32, and an i8 only as it was loaded.
struct Any {
    static constexpr bool has_edges = true;

    static __device__ int bytes(rl_type type) {
        return type == RL_F16 || type == RL_BF16 ? 2 : type == RL_F32 || type == RL_I32 ? 4 : 1;
    }
    static __device__ float widen(uint8_t bits, rl_type type) {
        if (type == RL_I8)
            return float(int8_t(bits));
        return __half2float(type == RL_E5M2 ? __ushort_as_half(bits << 8)
                                            : __half(__nv_cvt_fp8_to_halfraw(bits, __NV_E4M3)));
    }
    static __device__ __noinline__ float one(const char *row, int64_t index, rl_type type) {
        if (bytes(type) == 1)
            return widen(row[index], type);
        return type == RL_I32 ? float(reinterpret_cast<const int32_t *>(row)[index])
                              : load_one(row, index, type);
    }
    static __device__ void load(const char *row, int64_t first, int64_t length, rl_type type, Chunk &values) {
        if (bytes(type) > 1) {
            load_chunk(row, first, length, type == RL_I32 ? RL_F32 : type, values);
            for (float &each : values)
                each = type == RL_I32 ? float(__float_as_int(each)) : each;
            return;
        }
        uint64_t bits = 0;
        if (first >= 0 && first + CHUNK <= length && reinterpret_cast<uintptr_t>(row + first) % CHUNK == 0)
            bits = *reinterpret_cast<const uint64_t *>(row + first);
        else
            for (int i = 0; i < CHUNK; i++)
                bits |= first + i >= 0 && first + i < length ? uint64_t(uint8_t(row[first + i])) << 8 * i : 0;
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            values[i] = widen(bits >> 8 * i, type);
    }
    static __device__ void store(char *row, int64_t first, int64_t length, rl_type type,
                                 const Chunk &values) {
        if (bytes(type) > 1)
            return store_chunk(row, first, length, type, values);
        uint64_t bits = 0;
#pragma unroll
        for (int i = 0; i < CHUNK; i++)
            bits |= uint64_t(type == RL_I8 ? uint8_t(int(values[i]))
                                           : __nv_cvt_float_to_fp8(values[i], __NV_SATFINITE, __NV_E4M3))
                    << 8 * i;
        if (first >= 0 && first + CHUNK <= length && reinterpret_cast<uintptr_t>(row + first) % CHUNK == 0)
            *reinterpret_cast<uint64_t *>(row + first) = bits;
        else
            for (int i = 0; i < CHUNK; i++)
                if (first + i >= 0 && first + i < length)
                    row[first + i] = char(bits >> 8 * i);
    }
};

template <class Access>
__device__ char *row_of(const matrix &of, int64_t item, int64_t row) {
    const int bytes = Access::bytes(of.type);
    return item_of(of, item, 8 * bytes) + row * of.ld * bytes;
}

template <class Access>
__device__ void read_chunk(const matrix &from, int64_t item, int64_t row, int64_t first, Chunk &values) {
    const bool is_inside = !Access::has_edges || row < from.rows;
    if (is_inside && !from.repeats_column)
        return Access::load(row_of<Access>(from, item, row), first, from.columns, from.type, values);
    const float value = is_inside ? Access::one(row_of<Access>(from, item, row), 0, from.type) : 0.0f;
    for (float &each : values)
        each = value;
}

template <class Access>
__device__ void apply_epilogue(const rl_epilogue &epilogue, const matrix &c, int64_t item, int64_t row,
                               int64_t first, Chunk &values) {
    Chunk addends = {};
    if (epilogue.beta != 0)
        read_chunk<Access>(c, item, row, first, addends);
#pragma unroll
    for (int i = 0; i < CHUNK; i++)
        values[i] = activate(epilogue.alpha * values[i] + epilogue.beta * addends[i], epilogue.act);
}

inline finishing plain_copy(const matrix &to, const matrix &from) {
    finishing job = {};
    job.to = to;
    job.from = from;
    job.epilogue.alpha = 1;
    return job;
}

// A copy within one type needs no arithmetic, so a type that cannot be stored passes for one that can.
inline void relabel_for_copy(matrix &to, matrix &from) {
    if (to.type == from.type && to.type == RL_I32)
        to.type = from.type = RL_F32;
    if (to.type == from.type && rl_type_bytes(to.type) == 1)
        to.type = from.type = RL_I8;
}

inline void require_types(const matrix &to, const matrix &from) {
    if (rl_type_bytes(from.type) == 0)
        missing_row("types that a pass reads", from.type);
    if (to.type != RL_E4M3 && !(to.type == RL_I8 && from.type == RL_I8))
        rl::require_runtime_type(to.type);
}
