#include "warp/b2b/fused.cuh"

#include "core/b2b/two_gemms.cuh"
#include "warp/candidates.cuh"

#include <algorithm>

namespace rl::warp {

namespace {

// In SM cycles, or bytes a cycle for one SM.
constexpr double memory_latency = 1000, barrier_latency = 250, gemm_launch_cycles = 8000;
constexpr double shared_rate = 128, load_rate = 36, store_rate = 24;
constexpr double gemm_memory_slowdown = 1.5; // fitted to tall GEMMs on an H200

double multiply_adds_per_cycle(const rl_device &device) {
    return device.compute_capability == 80 || device.compute_capability == 90 ? 1024 : 512;
}

int resident_blocks(const rl_device &device, const FusedKernel &entry) {
    const size_t reserved = device.compute_capability >= 80 ? 1024 : 0;
    return std::clamp(static_cast<int>(device.shared_bytes_per_sm / (entry.shared_bytes + reserved)), 1,
                      entry.min_blocks);
}

// An SM's time for one stage that has `rows` of operands, and gives `results` sums.
double stage_cycles(const rl_device &device, const FusedKernel &entry, int rows, int results,
                    int fragment_rows) {
    const int warps = entry.threads / 32;
    const double math = fused_step * results / multiply_adds_per_cycle(device);
    const double shared = 2.0 * fused_step * (rows + warps * fragment_rows) / shared_rate;
    return b2b::overlapped(b2b::overlapped(math, shared), 2.0 * fused_step * rows / load_rate);
}

double predict_cycles(const rl_call *call, const FusedKernel &entry) {
    const rl_device &device = *call->device;
    const rl_b2b &b2b = call->problem->b2b;
    const auto [design, m, n0, n1] = entry.geometry;
    const auto chunks = static_cast<double>(divide_up<int64_t>(b2b.n0, n0));
    const auto steps = static_cast<double>(divide_up<int64_t>(b2b.k0, fused_step));
    const double busy =
        chunks * (steps * stage_cycles(device, entry, m + n0, m * n0, entry.first_fragment_rows) +
                  stage_cycles(device, entry, n1, m * n1, entry.second_fragment_rows)) +
        2.0 * m * n1 / store_rate;
    const double waiting =
        memory_latency + chunks * (steps + 1) * std::max(barrier_latency, memory_latency / entry.stages);
    const int64_t blocks = divide_up<int64_t>(b2b::count_tiles(b2b, entry.geometry), device.sm_count);
    const int64_t waves = divide_up<int64_t>(blocks, resident_blocks(device, entry));
    return b2b::overlapped(
        b2b::overlapped(static_cast<double>(blocks) * busy, static_cast<double>(waves) * (busy + waiting)),
        b2b::memory_cycles(call));
}

} // namespace

int list_fused(rl_call *call, const FusedKernels &kernels, const Family &family) {
    if (b2b::require_countable(call) != 0 ||
        require_code(call, ptx::code_architecture(kernels.front().kernel), family.row.cards.least) != 0)
        return -1;
    std::vector<b2b::Option> options;
    for (const FusedKernel &entry : kernels)
        if (entry.shared_bytes <= call->device->shared_bytes_per_block)
            options.push_back({static_cast<int>(&entry - kernels.data()), entry.geometry, entry.instruction,
                               predict_cycles(call, entry), ""});
    return b2b::offer_with_two_gemms(
        call, options, family,
        {multiply_adds_per_cycle(*call->device), gemm_launch_cycles, gemm_memory_slowdown});
}

int plan_fused(rl_call *call, const FusedKernels &kernels, const Family &family) {
    if (b2b::is_two_gemms(*call->candidate))
        return b2b::plan_two_gemms(call, family);
    const rl_b2b &b2b = call->problem->b2b;
    const FusedKernel &entry = kernels[b2b::id_of(*call->candidate)];
    FusedParameters parameters = {};
    parameters.schedule = make_schedule({b2b.m, b2b.n1, b2b.n0, b2b.batch},
                                        {entry.geometry.m, entry.geometry.n1, fused_step}, Split{}, nullptr);
    if (b2b::place_operands(call, parameters.operands) != 0)
        return -1;
    return add_launch(
        call, entry.kernel,
        {call->candidate->name, {parameters.schedule.blocks()}, entry.threads, entry.shared_bytes},
        parameters);
}

} // namespace rl::warp
