#include "sm80/int4_gemm.cuh"

#include "core/family.cuh"
#include "core/scaled_output.cuh"
#include "core/soft_max.cuh"
#include "int4_weights/pack.cuh"
#include "sm80/int4_kernel.cuh"
#include "warp/candidates.cuh"

#include <algorithm>

namespace rl::sm80 {

namespace {

using int4_weights::Tiling;

constexpr int most_split = 32, most_offers = 12;

// In SM cycles. Estimates, whose choices were checked on an H200.
constexpr double block_cycles = 2500, cycles_a_sum = 0.15, dequantising_cycles = 190, load_latency = 1500;
constexpr double reduction_cycles = 3000, reduction_cycles_a_sum = 0.3, sharpness = 3;

struct Int4Kernel {
    int rows, across, stages;
    ptx::Kernel<Int4Parameters> entry;

    size_t shared_bytes(const rl_gemm &gemm) const {
        const int stage_bytes =
            rows * 2 * int4_weights::record_k + across * int4_weights::records_of(gemm).bytes;
        return static_cast<size_t>(std::max(stages * stage_bytes, rows * int4_weights::sums_pitch(across)));
    }
};

template <class... Tiles>
std::vector<Int4Kernel> kernels_among(rl_type type) {
    return {{Tiles::rows, Tiles::across, Tiles::stages,
             type == RL_F16 ? sm80_int4<RL_F16, Tiles> : sm80_int4<RL_BF16, Tiles>}...};
}

std::vector<Int4Kernel> kernels_of(rl_type type) {
#ifdef RL_ONE_CONFIG
    return kernels_among<Int4Tile<16, 2>>(type);
#else
    return kernels_among<Int4Tile<8, 2>, Int4Tile<16, 2>, Int4Tile<32, 2>, Int4Tile<64, 2>, Int4Tile<64, 3>>(
        type);
#endif
}

// ---- Splits: the parts' fp32 sums go to scratch, and a second kernel adds them in order ----

constexpr Tiling reduction_tile = {4, 4, 1}; // a quad for each thread

struct ReductionParameters {
    Output<RowMajor> partials;
    int split;
    int4_weights::Grid grid;
    int4_weights::Results results;
};

PTX_KERNEL(int4_threads, 4) void reduce_int4(PTX_PARAMETERS(ReductionParameters) p) {
    const int4_weights::Work work = p.grid.work();
    ptx::wait_for_previous_kernel();
    p.results.finish<1>(work, 0, p.results.quads_of(work, p.grid.rows), int4_threads, [&](Runs<4, 1> &runs) {
        const int column = work.across * int4_weights::record_columns + runs.column[0];
        const int64_t offset = 4 * p.partials.mapping.offset(0, work.row + runs.row[0], column);
        int4_weights::add_parts(runs, column < p.results.n ? p.split : 0, [&](int part, int) {
            return ptx::load_l2<Quad>(p.partials.d.item(work.batch * p.split + part) + offset);
        });
    });
}

int64_t partial_row_length(const rl_gemm &gemm) {
    return round_up<int64_t>(gemm.n, 4);
}

size_t partial_bytes(const rl_gemm &gemm, int split) {
    return split == 1 ? 0 : static_cast<size_t>(4 * gemm.batch * split * gemm.m * partial_row_length(gemm));
}

Output<RowMajor> partials_of(const rl_call &call) {
    const rl_gemm &gemm = call.problem->gemm;
    const int64_t ld = partial_row_length(gemm);
    const Batched parts = {static_cast<char *>(call.scratch) +
                               int4_weights::activation_scratch_bytes(*call.problem),
                           4 * gemm.m * ld};
    return {{}, parts, {ld, ld}, {1, 0, RL_BIAS_MATRIX, RL_ACT_NONE}, RL_F32, 4};
}

// ---- The cost model ----

double predict_cycles(const rl_call &call, const Int4Kernel &kernel, const Tiling &tiling, int resident) {
    const rl_device &device = *call.device;
    const rl_gemm &gemm = call.problem->gemm;
    const int capability = device.compute_capability;
    const double rate = capability == 90 || capability == 100 ? 1600 : capability == 80 ? 1024 : 512;
    const double step = soft_max(sharpness, {tiling.across * dequantising_cycles,
                                             tiling.rows * tiling.columns() * int4_weights::record_k / rate});
    const double steps = divide_up(int4_weights::records_of(gemm).steps, tiling.split);
    const double ends = block_cycles + tiling.rows * tiling.columns() * cycles_a_sum;
    const int64_t blocks = divide_up<int64_t>(tiling.blocks(gemm), device.sm_count);
    const auto waves = static_cast<double>(divide_up<int64_t>(blocks, resident));
    const double working = soft_max(sharpness, {static_cast<double>(blocks) * step,
                                                waves * load_latency / (kernel.stages - 1)}) *
                           steps;
    const double sums = static_cast<double>(partial_bytes(gemm, tiling.split)) / 4 / device.sm_count;
    return waves * ends + soft_max(sharpness, {working, int4_weights::memory_cycles(device, gemm)}) +
           (tiling.split > 1 ? reduction_cycles + sums * reduction_cycles_a_sum : 0);
}

} // namespace

int list_int4_gemm(rl_call *call) {
    const rl_gemm &gemm = call->problem->gemm;
    const std::vector<Int4Kernel> kernels = kernels_of(call->problem->type);
    if (warp::require_code(call, ptx::code_architecture(kernels.front().entry),
                           family_row("sm80").cards.least) != 0 ||
        int4_weights::check_limits(call, most_split) != 0)
        return -1;
    std::vector<std::pair<double, Tiling>> options;
    for (const Int4Kernel &kernel : kernels) {
        if (kernel.shared_bytes(gemm) > call->device->shared_bytes_per_block)
            continue;
        const int resident = ptx::blocks_per_sm(call, kernel.entry, int4_threads, kernel.shared_bytes(gemm));
        for (int split = 1; split <= most_split && resident > 0; split++) {
            const Tiling tiling = {kernel.rows, kernel.across, split};
            const bool is_modest = !int4_weights::allows_split(gemm, 1) ||
                                   partial_bytes(gemm, split) <= int4_weights::packed_bytes(gemm) / 2;
            if (int4_weights::allows_split(gemm, split) && is_modest && tiling.blocks(gemm) <= INT32_MAX)
                options.emplace_back(predict_cycles(*call, kernel, tiling, resident), tiling);
        }
    }
    if (options.empty())
        return rl_fail(call, "no tile for int4 weights fits the card's shared memory and grid");
    std::stable_sort(options.begin(), options.end(),
                     [](const auto &a, const auto &b) { return a.first < b.first; });
    options.resize(std::min<size_t>(options.size(), most_offers));
    for (const auto &option : options) {
        rl_candidate candidate = int4_weights::candidate_of(*call->problem, option.second);
        candidate.instruction = RL_INSTRUCTION_MMA_M16N8K16;
        candidate.scratch_bytes += partial_bytes(gemm, option.second.split);
        rl_offer(call, &candidate);
    }
    return 0;
}

int plan_int4_gemm(rl_call *call) {
    const rl_gemm &gemm = call->problem->gemm;
    const Tiling tiling = int4_weights::tiling_of(*call->candidate);
    const Output<RowMajor> output = scaled_output_of(*call),
                           first_output = tiling.split > 1 ? partials_of(*call) : output;
    Int4Parameters parameters = {{},
                                 static_cast<int>(gemm.k),
                                 int4_weights::packed_weights(*call),
                                 {gemm, tiling},
                                 int4_weights::results_of(first_output, gemm, tiling)};
    if (int4_weights::plan_activations(call, parameters.a) != 0)
        return -1;
    for (const Int4Kernel &kernel : kernels_of(call->problem->type)) {
        const ptx::Launch launch = {"sm80_int4",  {tiling.blocks(gemm)},
                                    int4_threads, kernel.shared_bytes(gemm),
                                    {},           int4_weights::activation_scratch_bytes(*call->problem) > 0};
        if (kernel.rows == tiling.rows && kernel.across == tiling.across &&
            add_launch(call, kernel.entry, launch, parameters) != 0)
            return -1;
    }
    if (tiling.split == 1)
        return 0;
    return add_launch(call, reduce_int4,
                      {"reduce_int4", {reduction_tile.blocks(gemm)}, int4_threads, 0, {}, true},
                      ReductionParameters{first_output,
                                          tiling.split,
                                          {gemm, reduction_tile},
                                          int4_weights::results_of(output, gemm, reduction_tile)});
}

} // namespace rl::sm80
