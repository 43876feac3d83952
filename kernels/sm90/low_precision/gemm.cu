#include "sm90/low_precision/gemm.cuh"

#include "sm90/low_precision/cost_model.cuh"
#include "sm90/low_precision/operands.cuh"
#include "sm90/low_precision/results.cuh"
#include "sm90/low_precision/tiles.cuh"
#include "sm90/plan/search.cuh"

#include <algorithm>

namespace rl::sm90::low_precision {

namespace {

// The staged result counts 16 bits, in an int.
constexpr int64_t most_columns = (INT32_MAX - 4096) / 2;

int64_t groups_of(const rl_problem &problem) {
    return problem.op == RL_OP_GROUPED ? problem.grouped.groups : 1;
}

bool suits_lean_kernels(const rl_problem &problem) {
    return problem.type != RL_E5M2 && problem.gemm.b_type != RL_E5M2 &&
           problem.gemm.batching != RL_BATCH_POINTERS && !(problem.type == RL_I8 && promotes(problem)) &&
           has_lean_results(problem);
}

// Lean tiles have one kernel with block scales and one without.
TileKernels promoted_tiles_for(const rl_gemm &gemm) {
    TileKernels tiles = gemm.scale == RL_SCALE_BLOCK && gemm.k > 0 ? block_scaled_tiles() : unscaled_tiles();
    for (const TileKernel &tile : promoted_tiles())
        tiles.push_back(tile);
    return tiles;
}

// Where a lean and a general kernel have the same tile, the latter keeps only the splits that the former
// lacks.
TileKernels tiles_for(const rl_problem &problem, const Operands &operands) {
    if (operands.is_turned())
        return turned_tiles();
    if (is_gated(problem))
        return gated_tiles();
    TileKernels tiles = runs_as_groups(problem) ? grouped_tiles()
                        : promotes(problem)     ? promoted_tiles_for(problem.gemm)
                                                : direct_tiles();
    for (TileKernel &lean : tiles) {
        if (!lean.shape.is_lean)
            continue;
        if (!suits_lean_kernels(problem))
            lean.shape.reductions = 0;
        for (TileKernel &other : tiles)
            if (!other.shape.is_lean && other.shape.m == lean.shape.m && other.shape.n == lean.shape.n)
                other.shape.reductions &= ~lean.shape.reductions;
    }
    return tiles;
}

// The groups' sizes are known only on the device, so the search sees a batch of average ones.
Demand demand_of(rl_call *call, const Operands &operands) {
    const rl_problem &problem = *call->problem;
    const TileKernels tiles = tiles_for(problem, operands);
    Demand demand = {operands.product(problem),
                     problem.gemm.split,
                     {},
                     operands.copies.scratch_bytes(),
                     !runs_as_groups(problem),
                     [call, tiles](int index, const ptx::Launch &launch) {
                         return ptx::resident_clusters(call, tiles[static_cast<size_t>(index)].kernel,
                                                       launch);
                     }};
    demand.largest_team = 4;
    demand.follows_gpcs = true;
    demand.tile_k = operands.step_elements();
    demand.predict = promotes(problem) ? predict_promoted_seconds : predict_direct_seconds;
    for (const TileKernel &tile : tiles)
        demand.tiles.push_back(tile.shape);
    if (runs_as_groups(problem)) {
        demand.product.batch = std::min(groups_of(problem), problem.gemm.m);
        demand.product.m = divide_up(problem.gemm.m, demand.product.batch);
        demand.split = {1, RL_SPLIT_AUTO};
    }
    return demand;
}

int require_plain_gate(rl_call *call) {
    const rl_gemm &gemm = call->problem->gemm;
    if (!suits_lean_kernels(*call->problem))
        return rl_fail(call, "takes a gate on fp8 only for a 16-bit result with aligned rows");
    if (gemm.scale == RL_SCALE_BLOCK && gemm.n % RL_SCALE_BLOCK_SIZE != 0)
        return rl_fail(call, "takes a gate on fp8 only if B1 begins a block of scales");
    return 0;
}

int require_steps(rl_call *call, const Demand &demand) {
    const rl_split &split = demand.split;
    const int64_t slices = split.count > 0 ? split.count : split.mode != RL_SPLIT_AUTO ? 2 : 1;
    if (slices <= demand.product.steps())
        return 0;
    return rl_fail(call, "cannot split k = %lld into %lld: slices begin at multiples of %d",
                   static_cast<long long>(call->problem->gemm.k), static_cast<long long>(slices),
                   demand.tile_k);
}

// A split that nobody asked for keeps scratch within the operands' size.
bool is_usable(const rl_problem &problem, const Demand &demand, const Choice &choice) {
    const rl_gemm &gemm = problem.gemm;
    const Plan plan = {demand.product.as_seen_by(choice.tile), choice};
    const auto operand_bytes =
        static_cast<size_t>(gemm.batch * (gemm.m + gemm.n) * gemm.k * bytes_of(problem.type));
    return gemm.split.count > 0 || gemm.split.mode != RL_SPLIT_AUTO || plan.flag_bytes() == 0 ||
           demand.own_scratch_bytes + plan.scratch_bytes() <= operand_bytes;
}

// However the rows are spread, every SM can have work.
void plan_groups(rl_call *call, Plan &plan, Dispatch &dispatch) {
    constexpr int band_rows = 8;
    const rl_problem &problem = *call->problem;
    Choice &choice = plan.choice;
    plan.product.batch = groups_of(problem);
    choice.teams = call->device->sm_count;
    const Divisor tallest(choice.tile.m);
    dispatch = {{static_cast<const int32_t *>(call->offsets.data), static_cast<int>(plan.product.batch),
                 static_cast<int>(plan.patch_columns()), tallest, tallest, band_rows,
                 static_cast<int>(problem.gemm.m)},
                choice.teams,
                0,
                nullptr};
}

} // namespace

bool takes(const rl_problem &problem) {
    return rl_type_bytes(problem.type) != 2;
}

int list(rl_call *call) {
    const rl_problem &problem = *call->problem;
    if (problem.gemm.n > most_columns || problem.gemm.m > 2 * most_columns)
        return rl_fail(call, "n may be up to %lld, and m twice that", static_cast<long long>(most_columns));
    const Demand demand = demand_of(call, Operands(*call->device, problem));
    if (require_steps(call, demand) != 0 || (is_gated(problem) && require_plain_gate(call) != 0))
        return -1;
    std::vector<Option> options = find_options(call, demand);
    options.erase(
        std::remove_if(options.begin(), options.end(),
                       [&](const Option &option) { return !is_usable(problem, demand, option.choice); }),
        options.end());
    if (options.empty())
        return -1;
    call->message[0] = '\0';
    offer_options(call, demand, options);
    return 0;
}

int plan(rl_call *call) {
    const rl_problem &problem = *call->problem;
    const Operands operands(*call->device, problem);
    const size_t copied_bytes = operands.copies.scratch_bytes();
    const Choice choice = choice_of(*call->candidate);
    Plan plan = {operands.product(problem).as_seen_by(choice.tile), choice};
    const auto kernel = tiles_for(problem, operands)[static_cast<size_t>(plan.choice.tile_index)].kernel;
    Parameters parameters = {};
    if (runs_as_groups(problem)) {
        plan_groups(call, plan, parameters.dispatch);
        parameters.schedule.steps = static_cast<int>(plan.product.steps());
    } else {
        parameters.schedule = plan.listed_schedule();
        parameters.exchange = plan.exchange(static_cast<char *>(call->scratch) + copied_bytes);
    }
    parameters.ring = plan.ring();
    if (operands.plan(call, plan, parameters) != 0 || plan_results(call, plan, parameters.output) != 0)
        return -1;
    ptx::Launch launch = plan.launch(call->candidate->name);
    launch.dependent = copied_bytes > 0;
    return add_launch(call, kernel, launch, parameters);
}

} // namespace rl::sm90::low_precision
