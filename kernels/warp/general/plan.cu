#include "warp/general/plan.cuh"

namespace rl::warp {

template <>
constexpr int reduce_blocks<General> = 3;

namespace {

bool is_ragged(const rl_problem &problem, rl_ragged axis) {
    return problem.op == RL_OP_GROUPED && problem.grouped.ragged == axis;
}

Shape whole_shape(const rl_problem &problem) {
    const rl_gemm &gemm = problem.gemm;
    return {gemm.m, rl_b_columns(&gemm), gemm.k,
            is_ragged(problem, RL_RAGGED_K) ? problem.grouped.groups : gemm.batch};
}

// For the cost model, which cannot see the offsets and takes the groups to be even.
Shape typical_shape(const rl_problem &problem) {
    Shape shape = whole_shape(problem);
    if (is_ragged(problem, RL_RAGGED_K))
        shape.k = divide_up(shape.k, shape.batch);
    if (is_ragged(problem, RL_RAGGED_M)) {
        shape.batch = ptx::max<int64_t>(ptx::min(problem.grouped.groups, shape.m), 1);
        shape.m = divide_up(shape.m, shape.batch);
    }
    return shape;
}

Schedule schedule_of(const rl_problem &problem, TileShape tile, const Split &split, void *scratch) {
    Shape shape = whole_shape(problem);
    if (is_ragged(problem, RL_RAGGED_M)) {
        shape.m = Groups::slots(shape.m, problem.grouped.groups, tile.m);
        tile.m = 1;
    }
    return make_schedule(shape, tile, split, scratch);
}

// Partial sums would put both of a gate's products in memory, so only a case that asks gets them.
rl_split split_of(const rl_problem &problem) {
    const rl_split &asked = problem.gemm.split;
    const bool is_open = asked.count == 0 && asked.mode == RL_SPLIT_AUTO;
    const bool stays_whole = problem.op == RL_OP_GROUPED || (problem.gemm.gate != RL_ACT_NONE && is_open);
    return stays_whole ? rl_split{1, RL_SPLIT_AUTO} : asked;
}

Groups groups_of(const rl_call &call) {
    if (call.problem->op != RL_OP_GROUPED)
        return {};
    const rl_grouped &grouped = call.problem->grouped;
    return {static_cast<const int32_t *>(call.offsets.data), static_cast<int>(grouped.groups),
            static_cast<int>(grouped.ragged == RL_RAGGED_M ? grouped.gemm.m : grouped.gemm.k),
            grouped.ragged};
}

} // namespace

int offer_general(rl_call *call, const std::vector<Config> &configs, OperandCosts costs) {
    const rl_problem &problem = *call->problem;
    if (require_extents(call, whole_shape(problem)) != 0)
        return -1;
    const rl_split split = split_of(problem);
    return offer_candidates(
        call,
        {typical_shape(problem), split, costs.element_bytes, bytes_of(problem.out), costs.scratch_bytes, 8},
        configs);
}

GeneralWork plan_general_work(rl_call *call, const Config &config, OperandCosts costs) {
    const rl_problem &problem = *call->problem;
    const rl_gemm &gemm = problem.gemm;
    const bool has_blocks = gemm.scale == RL_SCALE_BLOCK;
    const GeneralWork work = {
        schedule_of(problem, config.tile, choice_of(*call->candidate).split,
                    static_cast<char *>(call->scratch) + costs.scratch_bytes),
        groups_of(*call),
        has_blocks ? a_scales_of(*call) : Scales{},
        has_blocks ? b_scales_of(*call) : Scales{},
        {scaled_output_of(*call), static_cast<int>(gemm.n), gemm.gate, problem.type == RL_I8 && !has_blocks}};
    reset_turns(call, work.schedule);
    return work;
}

int plan_general_reduction(rl_call *call, const GeneralWork &work) {
    return work.schedule.needs_reduction() ? plan_reduction(call, work.schedule, work.output) : 0;
}

} // namespace rl::warp
