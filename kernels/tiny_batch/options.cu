#include "tiny_batch/options.cuh"

#include "core/soft_max.cuh"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rl::tiny_batch {

namespace {

constexpr int64_t largest_side = 256, largest_k = 2048, largest_ld = 1 << 28;
constexpr int most_items = 1024;

// In SM cycles. Fitted to cold sweeps on an H200, as are the counts of instructions below. Memory seems to
// beat its peak, since some results are still in L2 when a launch ends.
constexpr double launch_cycles = 5700, memory_latency = 3560, memory_efficiency = 1.15, sharpness = 1.65;
constexpr double instructions_a_cycle = 3, lone_instruction_cycles = 2.5;
constexpr double tiled_launch_cycles = 9200, tile_cycles = 1160, wgmma_tile_cycles = 780,
                 copying_slowdown = 4.3;

double real(int64_t count) {
    return static_cast<double>(count);
}

bool suits(const rl_problem &problem) {
    const rl_gemm &gemm = problem.gemm;
    const bool may_stay_whole =
        gemm.split.count == 1 || (gemm.split.count == 0 && gemm.split.mode == RL_SPLIT_AUTO);
    const bool is_plain = is_runtime_type(problem.type) && is_runtime_type(problem.out) &&
                          problem.acc == RL_F32 && gemm.b_type != RL_I4 && gemm.gate == RL_ACT_NONE;
    return may_stay_whole && is_plain && gemm.batch > 1 && gemm.batch <= INT32_MAX - most_items &&
           std::min({gemm.m, gemm.n, gemm.k}) > 0 && std::max(gemm.m, gemm.n) <= largest_side &&
           gemm.k <= largest_k && std::max(gemm.lda, gemm.ldb) <= largest_ld;
}

// `outer` is m or n.
OperandShape shape_of(const Kernel &kernel, int64_t outer, int64_t k, int64_t ld, bool k_major) {
    int64_t lines = k_major ? outer : k, length = k_major ? k : outer;
    if (ld == 1) { // a dense column is a row as well
        ld = length = lines;
        lines = 1;
        k_major = !k_major;
    }
    const int line_bytes = static_cast<int>(length) * kernel.element_bytes();
    // Against bank conflicts: ldmatrix reads neighbouring lines, and threads read lines that lie four apart.
    const auto pitch = static_cast<uint32_t>(round_up(line_bytes, 16) | (kernel.has_tensor_cores ? 16 : 0));
    return {static_cast<int>(lines),
            line_bytes,
            static_cast<int>(ld) * kernel.element_bytes(),
            k_major,
            0,
            pitch,
            kernel.has_tensor_cores ? 0U : 16U};
}

// Where the reads of the last item's edge tiles end.
uint32_t reach_of(const OperandShape &operand, const Kernel &kernel, int tile_outer, int items) {
    const int tile_lines = operand.k_major ? tile_outer : kernel.tile_k;
    const int tile_bytes = (operand.k_major ? kernel.tile_k : tile_outer) * kernel.element_bytes();
    const int last_line = (items - 1) * operand.lines + round_up(operand.lines, tile_lines) - 1;
    return operand.offset_of(last_line) + round_up(operand.line_bytes, tile_bytes);
}

int64_t tiles_of(const rl_gemm &gemm, int64_t tile_m, int64_t tile_n) {
    return divide_up(gemm.m, tile_m) * divide_up(gemm.n, tile_n);
}

bool has_runs_of_four(const rl_gemm &gemm) {
    return (gemm.n | gemm.ldd | gemm.offset) % 4 == 0;
}

std::vector<Route> routes_for(const rl_problem &problem, const Kernel &kernel) {
    const rl_gemm &gemm = problem.gemm;
    const bool has_image = changes_nothing(gemm.epilogue) && problem.out == problem.type &&
                           gemm.ldd == gemm.n && gemm.batching == RL_BATCH_STRIDED;
    if (!has_runs_of_four(gemm))
        return {has_image ? Route::image : Route::sums};
    if (kernel.has_tensor_cores)
        return has_image ? std::vector{Route::direct, Route::image} : std::vector{Route::direct};
    // A warp's store takes every fourth row, so short rows would be pieces of sectors.
    return {gemm.n * bytes_of(problem.out) >= 32 ? Route::direct : Route::sums};
}

double memory_cycles(const rl_call *call) {
    const rl_problem &problem = *call->problem;
    const rl_gemm &gemm = problem.gemm;
    const int64_t own_rows =
        (gemm.shared == RL_SHARED_A ? 0 : gemm.m) + (gemm.shared == RL_SHARED_B ? 0 : gemm.n);
    const int64_t bytes =
        own_rows * gemm.k * bytes_of(problem.type) +
        gemm.m * gemm.n * bytes_of(problem.out) * (adds(gemm.epilogue, RL_BIAS_MATRIX) ? 2 : 1);
    const double rate = memory_efficiency * call->device->memory_bytes_per_second / call->device->clock_hz;
    return rate > 0 ? real(bytes) * real(gemm.batch) / rate : 0;
}

// The instructions that one warp of a block issues, for its busiest warp and for all of them.
struct Work {
    double longest = 0, total = 0;

    void add(int64_t warp_turns, int warps, double instructions) {
        longest += real(divide_up<int64_t>(warp_turns, warps)) * instructions;
        total += real(warp_turns) * instructions;
    }
};

double tile_instructions(const Kernel &kernel, Route route, int64_t k) {
    const double steps = real(divide_up<int64_t>(k, kernel.tile_k)), sums = kernel.tile_m * kernel.tile_n;
    if (kernel.has_tensor_cores)
        return 18 + sums * 0.126 + steps * (5 + kernel.tile_m * 1.8);
    return sums * (route == Route::image ? 5.5 : 1.5) +
           steps * (9 + sums * (kernel.type == RL_F32 ? 4.6 : 7.3));
}

double predict_cycles(const rl_call *call, const Option &option, const Layout &layout, int resident) {
    const rl_problem &problem = *call->problem;
    const rl_gemm &gemm = problem.gemm;
    const Kernel &kernel = option.kernel();
    const int warps = option.threads / 32;
    Work work;
    work.add(warps, warps, 20);
    double waits = 1;
    for (const OperandShape &operand : layout.operands) {
        const int chunk_bytes = chunk_bytes_of(problem, operand);
        const int chunks = option.items * operand.lines * (operand.line_bytes / chunk_bytes);
        work.add(divide_up(chunks, 32), warps, gemm.batching == RL_BATCH_POINTERS ? 12 : 9.5);
        waits += chunk_bytes == 2 ? 0.33 * divide_up(chunks, 12 * option.threads) : 0;
    }
    const int64_t item_tiles = tiles_of(gemm, kernel.tile_m, kernel.tile_n),
                  tiles = option.items * item_tiles;
    if (kernel.has_tensor_cores)
        work.add(item_tiles * std::min(option.items, items_at_once(option, item_tiles)), warps, 70);
    work.add(kernel.has_tensor_cores ? tiles : divide_up<int64_t>(tiles, 32), warps,
             tile_instructions(kernel, option.route, gemm.k));
    if (option.route == Route::image)
        work.add(divide_up<int64_t>(option.items * gemm.m * layout.results_pitch, 512), warps, 44);
    if (option.route == Route::sums)
        work.add(divide_up<int64_t>(option.items * gemm.m * gemm.n, has_runs_of_four(gemm) ? 512 : 128),
                 warps, 100);

    const double blocks = real(divide_up<int64_t>(gemm.batch, option.items * call->device->sm_count));
    const double alone = waits * memory_latency + work.longest * lone_instruction_cycles;
    return launch_cycles + alone +
           soft_max(sharpness, {memory_cycles(call), blocks * work.total / instructions_a_cycle,
                                (std::ceil(blocks / resident) - 1) * alone});
}

// For 1, 2, 3, 4, 6, 8, 12... items a block, as long as they fit.
void add_item_counts(std::vector<Option> &options, const rl_call *call, Option option, int register_blocks) {
    while (register_blocks > 0 && option.items <= std::min<int64_t>(most_items, call->problem->gemm.batch)) {
        const Layout layout(*call->problem, option);
        if (layout.bytes > call->device->shared_bytes_per_block)
            return;
        const auto fitting = static_cast<int>(call->device->shared_bytes_per_sm / (layout.bytes + 1024));
        option.cycles = predict_cycles(call, option, layout, std::clamp(fitting, 1, register_blocks));
        options.push_back(option);
        const bool is_power_of_two = (option.items & (option.items - 1)) == 0;
        option.items += is_power_of_two ? std::max(option.items / 2, 1) : option.items / 3;
    }
}

} // namespace

Layout::Layout(const rl_problem &problem, const Option &option) {
    const Kernel &kernel = option.kernel();
    const int items = option.items;
    const rl_gemm &gemm = problem.gemm;
    operands[0] = shape_of(kernel, gemm.m, gemm.k, gemm.lda, !rl_a_transposed(gemm.layout));
    operands[1] = shape_of(kernel, gemm.n, gemm.k, gemm.ldb, rl_b_transposed(gemm.layout));
    results_pitch = static_cast<uint32_t>(option.route == Route::image ? gemm.n * bytes_of(problem.out)
                                                                       : round_up<int64_t>(gemm.n * 4, 16));
    // An image may begin up to 16 bytes late.
    operands[0].offset = option.route == Route::direct
                             ? 0
                             : round_up(items * static_cast<uint32_t>(gemm.m) * results_pitch, 16U) + 16;
    operands[1].offset = operands[0].offset_of(items * operands[0].lines);
    bytes = std::max(reach_of(operands[0], kernel, kernel.tile_m, items),
                     reach_of(operands[1], kernel, kernel.tile_n, items));
}

int items_at_once(const Option &option, int64_t item_tiles) {
    const int warps = option.threads / 32;
    return warps / static_cast<int>(std::gcd(warps, item_tiles));
}

int chunk_bytes_of(const rl_problem &problem, const OperandShape &operand) {
    const int64_t all =
        operand.line_bytes | operand.ld_bytes | problem.gemm.offset * bytes_of(problem.type) | 16;
    return static_cast<int>(all & -all);
}

std::vector<Option> find_options(const rl_call *call, bool with_tensor_cores) {
    const rl_problem &problem = *call->problem;
    std::vector<Option> options;
    if (!suits(problem))
        return options;
    for (int index = 0; index < static_cast<int>(kernels().size()); index++) {
        const Kernel &kernel = kernels()[static_cast<size_t>(index)];
        if (kernel.type != problem.type ||
            (kernel.has_tensor_cores && (!with_tensor_cores || ptx::code_architecture(kernel.entry) < 80)))
            continue;
        for (int threads = 64; threads <= most_threads; threads *= 2) {
            const int register_blocks = ptx::blocks_per_sm(call, kernel.entry, threads, 0);
            for (const Route route : routes_for(problem, kernel))
                add_item_counts(options, call, {index, threads, 1, route, 0}, register_blocks);
        }
    }
    std::stable_sort(options.begin(), options.end(),
                     [](const Option &a, const Option &b) { return a.cycles < b.cycles; });
    return options;
}

double predict_tiled_cycles(const rl_call *call, const rl_candidate &tiled) {
    const rl_gemm &gemm = call->problem->gemm;
    if (tiled.tile_m == 0)
        return INFINITY;
    const double rate = tiled.instruction == RL_INSTRUCTION_FFMA ? 86 : 1600;
    const double tile = (tiled.instruction == RL_INSTRUCTION_WGMMA ? wgmma_tile_cycles : tile_cycles) +
                        real(round_up<int64_t>(gemm.k, tiled.tile_k)) * tiled.tile_m * tiled.tile_n / rate;
    const int64_t tiles = gemm.batch * tiles_of(gemm, tiled.tile_m, tiled.tile_n);
    // Scratch is for a padded copy of the operands.
    return tiled_launch_cycles +
           soft_max(sharpness, {memory_cycles(call) * (tiled.scratch_bytes > 0 ? copying_slowdown : 1),
                                real(divide_up<int64_t>(tiles, call->device->sm_count)) * tile});
}

} // namespace rl::tiny_batch
