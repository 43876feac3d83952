// The card's ceilings: each instruction family on random operands with no memory traffic, and DRAM.
#include <algorithm>
#include <cstdio>
#include <unistd.h>

#include "device/cuda/bench.h"
#include "device/cuda/roof_kernels.cuh"
#include "device/cuda/roofs.h"

namespace {

struct Probe {
    const char *name, *mul, *acc;
    int least_capability, most_capability;
    void (*kernel)(int steps, float *sink);
    double flops_per_thread_step;
};

constexpr int any = 999;
constexpr Probe probes[] = {
    {"ffma", "f32", "f32", 0, any, roof::ffma, 2.0 * roof::ffma_chains},
    {"mma.m8n8k4", "f16", "f32", 70, 72, roof::volta<float, 8>, roof::volta_flops},
    {"mma.m8n8k4", "f16", "f16", 70, 72, roof::volta<uint32_t, 4>, roof::volta_flops},
    {"mma.m16n8k8", "f16", "f32", 75, any, roof::mma<8, RL_F16, float>, roof::mma_flops(8)},
    {"mma.m16n8k8", "f16", "f16", 75, any, roof::mma<8, RL_F16, uint32_t>, roof::mma_flops(8)},
    {"mma.m16n8k8", "bf16", "f32", 80, any, roof::mma<8, RL_BF16, float>, roof::mma_flops(8)},
    {"mma.tf32", "tf32", "f32", 80, any, roof::mma<8, RL_TF32, float>, roof::mma_flops(8)},
    {"mma.m16n8k16", "f16", "f32", 80, any, roof::mma<16, RL_F16, float>, roof::mma_flops(16)},
    {"mma.m16n8k16", "f16", "f16", 80, any, roof::mma<16, RL_F16, uint32_t>, roof::mma_flops(16)},
    {"mma.m16n8k16", "bf16", "f32", 80, any, roof::mma<16, RL_BF16, float>, roof::mma_flops(16)},
    {"mma.m16n8k32", "i8", "i32", 80, any, roof::mma<32, RL_I8, int32_t>, roof::mma_flops(32)},
    // Between these cards, mma.sync turns fp8 into fp16.
    {"mma.m16n8k32", "e4m3", "f32", 89, 89, roof::mma<32, RL_E4M3, float>, roof::mma_flops(32)},
    {"mma.m16n8k32", "e4m3", "f32", 120, any, roof::mma<32, RL_E4M3, float>, roof::mma_flops(32)},
    {"wgmma", "f16", "f32", 90, 90, roof::wgmma<RL_F16, float, 128>, roof::wgmma_flops(16)},
    {"wgmma", "f16", "f16", 90, 90, roof::wgmma<RL_F16, uint32_t, 64>, roof::wgmma_flops(16)},
    {"wgmma", "bf16", "f32", 90, 90, roof::wgmma<RL_BF16, float, 128>, roof::wgmma_flops(16)},
    {"wgmma", "tf32", "f32", 90, 90, roof::wgmma<RL_TF32, float, 128>, roof::wgmma_flops(8)},
    {"wgmma", "e4m3", "f32", 90, 90, roof::wgmma<RL_E4M3, uint32_t, 128>, roof::wgmma_flops(32)},
    {"wgmma", "i8", "i32", 90, 90, roof::wgmma<RL_I8, uint32_t, 128>, roof::wgmma_flops(32)},
};

// A roof is a ceiling, so it takes the best of a few launches, with pauses that keep the card from
// throttling.
template <class Launch>
double best_seconds(Launch launch) {
    double best = 1e9;
    for (int i = 0; i < 5; i++) {
        bench_displace_cache();
        bench_start_timer();
        launch();
        bench_stop_timer();
        note_error(cudaStreamSynchronize(card_stream));
        best = std::min(best, 1e-6 * bench_timer_us());
        usleep(2000);
    }
    return best;
}

double measure_tflops(const Probe &probe, float *sink) {
    const int blocks = roof::blocks_per_sm * card_limits.sm_count;
    int steps = 64;
    const auto launch = [&] { probe.kernel<<<blocks, roof::threads, 0, card_stream>>>(steps, sink); };
    // About a millisecond: long beside the launch, short beside the power limiter.
    steps = static_cast<int>(steps * std::clamp(1e-3 / best_seconds(launch), 1.0, 1e3));
    return 1e-12 * probe.flops_per_thread_step * steps * roof::threads * blocks / best_seconds(launch);
}

double measure_dram_gbps() {
    size_t bytes = std::min(size_t{2} << 30, card_limits.memory_bytes / 8) / 16 * 16;
    void *memory = nullptr;
    if (cudaMalloc(&memory, bytes) != cudaSuccess) {
        cudaGetLastError();
        return 0;
    }
    roof::randomise<<<8 * card_limits.sm_count, roof::threads, 0, card_stream>>>(
        static_cast<uint32_t *>(memory), bytes / sizeof(uint32_t));
    const double seconds = best_seconds([&] { bench_read(memory, bytes); });
    note_error(cudaFree(memory));
    return 1e-9 * static_cast<double>(bytes) / seconds;
}

roof_record record(const char *name, const char *mul, const char *acc, double rate) {
    roof_record roof = {};
    snprintf(roof.name, sizeof roof.name, "%s", name);
    snprintf(roof.mul, sizeof roof.mul, "%s", mul);
    snprintf(roof.acc, sizeof roof.acc, "%s", acc);
    roof.rate = rate;
    return roof;
}

} // namespace

size_t roofs_measure(roof_record *roofs) {
    size_t count = 0;
    if (const double gbps = measure_dram_gbps(); gbps > 0)
        roofs[count++] = record("dram", "", "", gbps);
    float *sink = nullptr;
    note_error(cudaMalloc(reinterpret_cast<void **>(&sink), sizeof *sink));
    const int capability = card_limits.compute_capability;
    for (const Probe &probe : probes)
        if (capability >= probe.least_capability && capability <= probe.most_capability)
            roofs[count++] = record(probe.name, probe.mul, probe.acc, measure_tflops(probe, sink));
    note_error(cudaFree(sink));
    return count;
}
