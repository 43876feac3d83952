#include "sm90/gemm/gated.cuh"

#include "sm90/grouped/tiles.cuh"

namespace rl::sm90 {

namespace {

ConvertedOperands operands_of(const rl_problem &problem) {
    const StoredMatrix a = GemmOperands(problem).a;
    return {{a, problem.type, a.k_major}, conversion_of_b(problem)};
}

std::vector<GatedTile> gated_tiles(const rl_problem &problem) {
    const std::vector<GatedTile> lean = lean_expert_tiles(problem).gated;
    std::vector<GatedTile> tiles;
    for (GatedTile tile : lean.empty() ? general_expert_tiles().gated : lean) {
        tile.shape.is_lean = !lean.empty();
        if (conversion_of_b(problem).k_major || tile.shape.n % 128 == 0)
            tiles.push_back(tile);
    }
    return tiles;
}

// As the mainloop sees it, with 2n columns.
Product product_of(const rl_problem &problem) {
    const rl_gemm &gemm = problem.gemm;
    Product product = {gemm.m,
                       2 * gemm.n,
                       gemm.k,
                       gemm.batch,
                       rl_a_transposed(gemm.layout),
                       !conversion_of_b(problem).k_major,
                       static_cast<int>(rl_type_bytes(problem.out) / 2)};
    product.tiles_may_overlap = true;
    return product;
}

} // namespace

int list_gated_gemm(rl_call *call) {
    const rl_problem &problem = *call->problem;
    const rl_split &split = problem.gemm.split;
    if (split.count > 1 || (split.count == 0 && split.mode != RL_SPLIT_AUTO))
        return rl_fail(call, "cannot split k under a gate");
    if (problem.acc != RL_F32)
        return rl_fail(call, "a gate's sums are only in fp32");
    return list_whole_tiles(call, whole_tile_demand(call, product_of(problem), gated_tiles(problem),
                                                    operands_of(problem).scratch_bytes()));
}

int plan_gated_gemm(rl_call *call) {
    const rl_problem &problem = *call->problem;
    const rl_gemm &gemm = problem.gemm;
    const Plan doubled = {product_of(problem), choice_of(*call->candidate)};
    Plan plan = doubled;
    plan.product.n /= 2;
    plan.choice.tile.n /= 2;
    const ConvertedOperands operands = operands_of(problem);
    Matrix a, b;
    if (operands.convert(call, call->scratch, a, b) != 0)
        return -1;

    GatedParameters parameters = {};
    parameters.schedule = plan.listed_schedule();
    parameters.ring = doubled.ring();
    parameters.form = form_of(arithmetic_of(problem), plan.product.a_transposed, plan.product.b_transposed);
    parameters.gate = {gemm.gate, gemm.epilogue.alpha};
    if (plan.make_loader(call, Side::a, a.items, a.row_bytes, parameters.a) != 0 ||
        plan.make_loader(call, Side::b, b.items, b.row_bytes, parameters.b) != 0 ||
        make_up_loader(call, plan, b, parameters.up) != 0 ||
        plan.make_output(call, {call->c, call->d, problem.out, mere_rounding, gemm.ldd, gemm.offset},
                         parameters.output) != 0)
        return -1;
    if (plan.choice.tile.is_lean && parameters.output.path == StorePath::halves)
        return rl_fail(call,
                       "the result's batch items are off 16-byte alignment, which the case does not explain");
    return add_launch(call, gated_tiles(problem)[static_cast<size_t>(plan.choice.tile_index)].kernel,
                      doubled.launch(call->candidate->name), parameters);
}

} // namespace rl::sm90
