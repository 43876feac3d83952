#include "sm90/gemm/gemm.cuh"

#include "core/repack.cuh"
#include "sm90/gemm/tiny.cuh"

#include <utility>

namespace rl::sm90 {

namespace {

constexpr double least_repack_seconds = 1.4e-6;

LeanTiles all_lean_tiles(const rl_problem &problem) {
    switch (arithmetic_of(problem)) {
    case Arithmetic::f16:
        return lean_f16_tiles();
    case Arithmetic::bf16:
        return lean_bf16_tiles();
    case Arithmetic::f16_accumulator:
        break;
    }
    no_kernels_for(problem);
}

std::vector<GemmTile> lean_tiles(const rl_problem &problem) {
    const rl_epilogue &epilogue = problem.gemm.epilogue;
    if (adds(epilogue, RL_BIAS_MATRIX))
        return {};
    if (problem.out == RL_F32 && is_floor(epilogue.act))
        return float_result_tiles();
    if (problem.out != problem.type)
        return {};
    const LeanTiles tiles = all_lean_tiles(problem);
    return is_floor(epilogue.act) ? tiles.plain : tiles.curved;
}

bool needs_aligned_rows(const rl_problem &problem, const TileShape &tile) {
    return problem.out != RL_F32 && tile.is_lean && (tile.overlaps || tile.swapped);
}

std::vector<GemmTile> gemm_tiles(const rl_problem &problem) {
    if (problem.acc == RL_F16)
        return f16_accumulator_tiles();
    std::vector<GemmTile> tiles = general_tiles();
    for (GemmTile lean : lean_tiles(problem)) {
        lean.shape.is_lean = true;
        if (needs_aligned_rows(problem, lean.shape) &&
            (problem.gemm.n | problem.gemm.ldd | problem.gemm.offset) % 8 != 0)
            continue;
        lean.shape.reductions =
            bit_of(Reduction::none) | (lean.shape.swapped ? 0 : bit_of(Reduction::global));
        for (GemmTile &other : tiles)
            if (other.shape.m == lean.shape.m && other.shape.n == lean.shape.n &&
                other.shape.pingpong == lean.shape.pingpong && other.shape.swapped == lean.shape.swapped)
                other.shape.reductions &= ~lean.shape.reductions;
        tiles.push_back(lean);
    }
    return tiles;
}

Product product_of(const rl_problem &problem) {
    const rl_gemm &gemm = problem.gemm;
    Product product = {gemm.m,
                       gemm.n,
                       gemm.k,
                       gemm.batch,
                       rl_a_transposed(gemm.layout),
                       !rl_b_transposed(gemm.layout),
                       static_cast<int>(rl_type_bytes(problem.out))};
    product.has_curve = !is_floor(gemm.epilogue.act);
    product.tiles_may_overlap = true;
    return product;
}

Demand gemm_demand(rl_call *call) {
    const rl_problem &problem = *call->problem;
    Demand demand = {product_of(problem),
                     problem.gemm.split,
                     {},
                     GemmOperands(problem).scratch_bytes(),
                     true,
                     [call](int index, const ptx::Launch &launch) {
                         return ptx::resident_clusters(
                             call, gemm_tiles(*call->problem)[static_cast<size_t>(index)].kernel, launch);
                     }};
    demand.largest_team = 4;
    demand.follows_gpcs = true;
    demand.predict = predict_gemm_seconds;
    for (const GemmTile &tile : gemm_tiles(*call->problem))
        demand.tiles.push_back(tile.shape);
    return demand;
}

} // namespace

int list_gemm(rl_call *call) {
    const Demand demand = gemm_demand(call);
    const std::vector<Option> options = find_options(call, demand);
    if (options.empty())
        return -1;
    call->message[0] = '\0';
    // The tiny kernel is the default if it should win, and is tried if it might.
    const double repacking = demand.own_scratch_bytes > 0 ? least_repack_seconds : 0;
    const double tiny_share =
        predict_tiny_seconds(*call->device, *call->problem) / (options.front().seconds + repacking);
    if (tiny_share < 1)
        offer_tiny(call);
    offer_options(call, demand, options);
    if (tiny_share >= 1 && tiny_share < 1.3)
        offer_tiny(call);
    return 0;
}

int plan_gemm(rl_call *call) {
    if (is_tiny(*call->candidate))
        return plan_tiny(call);
    const rl_problem &problem = *call->problem;
    const rl_gemm &gemm = problem.gemm;
    const Choice choice = choice_of(*call->candidate);
    const Plan plan = {product_of(problem).as_seen_by(choice.tile), choice};
    const GemmOperands operands(problem);
    Matrix a, b;
    if (operands.repack(call, call->a, call->b, call->scratch, a, b) != 0)
        return -1;
    if (choice.tile.swapped)
        std::swap(a, b);

    GemmParameters parameters = {};
    parameters.schedule = plan.listed_schedule();
    parameters.ring = plan.ring();
    parameters.form = form_of(arithmetic_of(problem), plan.product.a_transposed, plan.product.b_transposed);
    parameters.exchange = plan.exchange(static_cast<char *>(call->scratch) + operands.scratch_bytes());
    if (plan.make_loader(call, Side::a, a.items, a.row_bytes, parameters.a) != 0 ||
        plan.make_loader(call, Side::b, b.items, b.row_bytes, parameters.b) != 0 ||
        plan.make_output(call, {call->c, call->d, problem.out, gemm.epilogue, gemm.ldd, gemm.offset},
                         parameters.output) != 0)
        return -1;
    if (operands.scratch_bytes() == 0) {
        parameters.head_starts[0] = plan.head_start(Side::a, a.items, a.row_bytes);
        parameters.head_starts[1] = plan.head_start(Side::b, b.items, b.row_bytes);
    }
    if (needs_aligned_rows(problem, choice.tile) && parameters.output.path == StorePath::halves)
        return rl_fail(call,
                       "the result's batch items are off 16-byte alignment, which the case does not explain");
    const GemmTile tile = gemm_tiles(problem)[static_cast<size_t>(choice.tile_index)];
    return add_launches(call, plan, tile.kernel, parameters, operands.scratch_bytes() > 0);
}

} // namespace rl::sm90
