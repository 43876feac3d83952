#include "int4_weights/pack.cuh"

#include "core/launches.cuh"
#include "core/scales.cuh"

namespace rl::int4_weights {

namespace {

constexpr int threads = record_weight_bytes / 16;

struct PackParameters {
    Batched b;
    int64_t column_stride, k_stride; // in nibbles
    int n, k;
    Scales scales, zero_points;
    Records records;
    char *packed;
};

PTX_DEVICE uint32_t weight_at(const PackParameters &p, const char *b, int column, int k) {
    const int64_t nibble = ptx::min(column, p.n - 1) * p.column_stride + ptx::min(k, p.k - 1) * p.k_stride;
    return ptx::load_byte(b + (nibble >> 1)) >> (nibble & 1) * 4 & 15;
}

// A block makes a record.
PTX_KERNEL(threads, 4) void pack_int4(PTX_PARAMETERS(PackParameters) p) {
    const int index = ptx::block_index().x, thread = ptx::thread_index();
    const int batch = index / p.records.steps / p.records.across;
    const int first_column = index / p.records.steps % p.records.across * record_columns;
    const int first_k = index % p.records.steps * record_k;
    char *const record = p.packed + int64_t{index} * p.records.bytes;

    const char *const b = p.b.item(batch);
    const int column = first_column + thread / 4 % 32 * 2, k = first_k + thread / 128 * 64 + thread % 4 * 2;
    PTX_NO_UNROLL
    for (int i = 0; i < 4; i++) {
        uint32_t word = 0;
        PTX_UNROLL
        for (int nibble = 0; nibble < 8; nibble++)
            word |= weight_at(p, b, column + nibble % 2, k + 16 * i + nibble / 2 % 2 * 8 + nibble / 4)
                    << 4 * nibble;
        ptx::store_global(record + 16 * thread + 4 * i, word);
    }

    if (thread >= record_columns << p.records.periods_log2)
        return;
    const int own_column = ptx::min(first_column + thread % record_columns, p.n - 1);
    const int own_k =
        ptx::min(first_k + thread / record_columns * (record_k >> p.records.periods_log2), p.k - 1);
    char *const scale = record + record_weight_bytes + 2 * thread;
    ptx::store_global(
        scale, ptx::load_read_only<uint16_t>(p.scales.items.item(batch) +
                                             2 * p.scales.index(own_column, p.scales.block_of(own_k))));
    if (p.records.has_offsets) {
        const float offset =
            -p.zero_points.at(batch, own_column, own_k) - static_cast<float>(bias(p.scales.type, thread));
        ptx::store_global(record + p.records.offsets_at[0] + 2 * thread,
                          ptx::low_half(floats_to_halves(offset, 0, p.scales.type)));
    }
}

int period_of(const rl_gemm &gemm) {
    const int64_t all = gemm.group_size >= gemm.k ? record_k : gemm.group_size | record_k;
    return static_cast<int>(all & -all);
}

int64_t packed_items(const rl_gemm &gemm) {
    return gemm.shared == RL_SHARED_B ? 1 : gemm.batch;
}

} // namespace

bool has_records(const rl_gemm &gemm) {
    return period_of(gemm) >= 32;
}

Records records_of(const rl_gemm &gemm) {
    const int periods = record_k / period_of(gemm);
    Records records = {};
    records.across = static_cast<int>(divide_up<int64_t>(gemm.n, record_columns));
    records.steps = static_cast<int>(divide_up<int64_t>(gemm.k, record_k));
    records.has_offsets = gemm.zero_points == RL_ZERO_POINTS_YES;
    records.bytes = record_weight_bytes + periods * period_bytes * (records.has_offsets ? 2 : 1);
    records.periods_log2 = periods / 2;
    for (int i = 0; i < 4; i++) {
        records.scales_at[i] = record_weight_bytes + i * periods / 4 * period_bytes;
        records.offsets_at[i] = records.scales_at[i] + periods * period_bytes;
    }
    return records;
}

size_t packed_bytes(const rl_gemm &gemm) {
    const Records records = records_of(gemm);
    return static_cast<size_t>(packed_items(gemm) * records.across * records.steps * records.bytes);
}

int plan_pack(rl_call *call) {
    const rl_gemm &gemm = call->problem->gemm;
    const bool k_major = rl_b_transposed(gemm.layout);
    const Records records = records_of(gemm);
    const PackParameters parameters = {items_of(call->b, RL_I4),
                                       k_major ? gemm.ldb : 1,
                                       k_major ? 1 : gemm.ldb,
                                       static_cast<int>(gemm.n),
                                       static_cast<int>(gemm.k),
                                       b_scales_of(*call),
                                       zero_points_of(*call),
                                       records,
                                       static_cast<char *>(call->packed)};
    return add_launch(call, pack_int4,
                      {"pack_int4", {packed_items(gemm) * records.across * records.steps}, threads},
                      parameters);
}

Weights packed_weights(const rl_call &call) {
    const rl_gemm &gemm = call.problem->gemm;
    const int64_t items = packed_items(gemm);
    return {records_of(gemm), static_cast<const char *>(call.packed),
            items == 1 ? 0 : static_cast<int64_t>(packed_bytes(gemm)) / items};
}

} // namespace rl::int4_weights
