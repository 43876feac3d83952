#include "sm90/int4_weights/gemm.cuh"

#include "core/launches.cuh"
#include "core/scaled_output.cuh"
#include "core/soft_max.cuh"
#include "int4_weights/pack.cuh"
#include "sm90/int4_weights/kernel.cuh"

#include <algorithm>

namespace rl::sm90 {

namespace {

using int4_weights::Tiling;

constexpr int most_split = 8, most_offers = 12;

// In SM cycles. Fitted to cold sweeps on an H200.
constexpr double block_cycles = 4200, cluster_cycles = 920, cycles_a_sum = 0.22, cluster_cycles_a_sum = 0.11;
constexpr double record_cycles = 210, record_cycles_a_row = 2.83, tensor_cycles_a_row = 4.23;
constexpr double least_stage_cycles = 560, load_latency = 1410, block_bytes_a_cycle = 68, sharpness = 4.15;

struct Int4Kernel {
    int rows;
    bool scales_sums;
    ptx::Kernel<Int4Parameters> entry;
};

template <class... Loops>
std::vector<Int4Kernel> kernels_among() {
    return {{Loops::rows, Loops::scales_sums, sm90_int4<Loops>}...};
}

// By rows. Of two with the same rows, the first is better where it applies.
template <rl_type Type>
std::vector<Int4Kernel> all_kernels() {
#ifdef RL_ONE_CONFIG
    return kernels_among<ScalingSums<Type, 8>, ScalingWeights<Type, 32>>();
#else
    return kernels_among<ScalingSums<Type, 8>, ScalingSums<Type, 16>, ScalingWeights<Type, 16>,
                         ScalingSums<Type, 32>, ScalingWeights<Type, 32>, ScalingWeights<Type, 48>,
                         ScalingWeights<Type, 64>, ScalingWeights<Type, 96>, ScalingWeights<Type, 128>,
                         ScalingWeights<Type, 192>, ScalingWeights<Type, 256>>();
#endif
}

std::vector<Int4Kernel> kernels_for(const rl_problem &problem) {
    const bool has_one_period = int4_weights::records_of(problem.gemm).periods_log2 == 0;
    std::vector<Int4Kernel> kernels;
    for (const Int4Kernel &kernel : problem.type == RL_F16 ? all_kernels<RL_F16>() : all_kernels<RL_BF16>())
        if ((has_one_period || !kernel.scales_sums) &&
            (kernels.empty() || kernels.back().rows != kernel.rows))
            kernels.push_back(kernel);
    return kernels;
}

// All that follows from a tiling.
struct Int4Plan : Tiling {
    int slices, block_steps;
    RingShape ring = {};
    ptx::Launch launch;

    Int4Plan(const rl_call &call, const Tiling &tiling)
        : Tiling(tiling), slices(int4_warpgroups(rows) / across) {
        const rl_gemm &gemm = call.problem->gemm;
        const int4_weights::Records records = int4_weights::records_of(gemm);
        block_steps = divide_up(records.steps, split);
        const int stage_bytes = round_up(slices * (2 * rows * row_bytes + across * records.bytes), 1024);
        const int fitting =
            (static_cast<int>(call.device->shared_bytes_per_block) - barrier_bytes) / stage_bytes;
        // A stage is released while the next is being read, so a ring needs two.
        ring = {std::max(2, std::min({fitting, max_stages, divide_up(block_steps, slices)})), stage_bytes, 1};
        const int bytes =
            std::max(ring.stages * stage_bytes, slices * rows * int4_weights::sums_pitch(across));
        launch = {"sm90_int4",
                  {blocks(gemm)},
                  128 * int4_warpgroups(rows) + 128,
                  static_cast<size_t>(barrier_bytes + bytes),
                  {split},
                  int4_weights::activation_scratch_bytes(*call.problem) > 0};
    }
};

double predict_cycles(const rl_call &call, const Int4Plan &plan, int resident_clusters) {
    const rl_gemm &gemm = call.problem->gemm;
    const double rows = static_cast<double>(std::min<int64_t>(gemm.m, plan.rows));
    const int records = plan.across * plan.slices;
    const double stage = soft_max(
        sharpness, {records * (record_cycles + plan.rows * record_cycles_a_row),
                    records * plan.rows * tensor_cycles_a_row, least_stage_cycles,
                    (plan.slices * rows * 2 * row_bytes + records * int4_weights::record_weight_bytes) /
                        block_bytes_a_cycle,
                    load_latency / (plan.ring.stages - 1.5)});
    const auto waves =
        static_cast<double>(divide_up<int64_t>(plan.launch.grid.x / plan.split, resident_clusters));
    const double sums = rows * plan.columns() * plan.slices;
    const double ends = block_cycles + sums * cycles_a_sum +
                        (plan.split > 1 ? cluster_cycles + sums * cluster_cycles_a_sum : 0);
    return waves * ends + soft_max(sharpness, {waves * divide_up(plan.block_steps, plan.slices) * stage,
                                               int4_weights::memory_cycles(*call.device, gemm)});
}

} // namespace

int list_int4_gemm(rl_call *call) {
    if (int4_weights::check_limits(call, most_split) != 0)
        return -1;
    const rl_gemm &gemm = call->problem->gemm;
    std::vector<std::pair<double, Tiling>> options;
    for (const auto &[rows, scales_sums, entry] : kernels_for(*call->problem)) {
        for (int across = 1; across <= int4_warpgroups(rows); across++)
            for (int split = 1; split <= most_split; split++) {
                const Int4Plan plan(*call, {rows, across, split});
                if (!int4_weights::allows_split(gemm, split) || ptx::check_launch(call, plan.launch) != 0)
                    continue;
                if (const int resident = ptx::resident_clusters(call, entry, plan.launch); resident > 0)
                    options.emplace_back(predict_cycles(*call, plan, resident), plan);
            }
        if (rows >= gemm.m)
            break;
    }
    if (options.empty())
        return rl_fail(call, "no tile for int4 weights fits the card's shared memory, clusters and grid");
    call->message[0] = '\0';
    std::stable_sort(options.begin(), options.end(),
                     [](const auto &a, const auto &b) { return a.first < b.first; });
    options.resize(std::min<size_t>(options.size(), most_offers));
    for (const auto &option : options) {
        rl_candidate candidate = int4_weights::candidate_of(*call->problem, option.second);
        candidate.instruction = RL_INSTRUCTION_WGMMA;
        rl_offer(call, &candidate);
    }
    return 0;
}

int plan_int4_gemm(rl_call *call) {
    const rl_gemm &gemm = call->problem->gemm;
    const Int4Plan plan(*call, int4_weights::tiling_of(*call->candidate));
    const auto box_rows = static_cast<int>(std::min<int64_t>(gemm.m, plan.rows));
    Matrix a;
    Int4Parameters parameters = {};
    if (int4_weights::plan_activations(call, a) != 0 ||
        ptx::encode_tensor_map(call, &parameters.a_map,
                               matrix_shape({a.items, gemm.batch, gemm.m, gemm.k, a.row_bytes}, box_rows)) !=
            0)
        return -1;
    parameters.a = a;
    parameters.k = static_cast<int>(gemm.k);
    parameters.box_bytes = box_rows * row_bytes;
    parameters.weights = int4_weights::packed_weights(*call);
    const bool are_read_once = gemm.m <= plan.rows && gemm.shared != RL_SHARED_B;
    parameters.eviction = are_read_once ? ptx::Eviction::first : ptx::Eviction::normal;
    parameters.grid = {gemm, plan};
    parameters.slices_log2 = plan.slices / 2;
    parameters.ring = plan.ring;
    parameters.results = int4_weights::results_of(scaled_output_of(*call), gemm, plan);
    for (const auto &[rows, scales_sums, entry] : kernels_for(*call->problem))
        if (rows == plan.rows)
            return add_launch(call, entry, plan.launch, parameters);
    missing_row("tiles for int4 weights", plan.rows);
}

} // namespace rl::sm90
