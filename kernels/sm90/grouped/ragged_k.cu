#include "sm90/grouped/ragged_k.cuh"

#include "sm90/grouped/tiles.cuh"

namespace rl::sm90 {

namespace {

// TMA could not begin a group inside a row, so an operand with k contiguous is transposed first.
ConvertedOperands operands_of(const rl_problem &problem) {
    const GemmOperands stored(problem);
    return {{stored.a, problem.type, false}, {stored.b, problem.type, false}};
}

std::vector<RaggedKTile> ragged_k_tiles(const rl_problem &problem) {
    std::vector<RaggedKTile> lean = lean_expert_tiles(problem).ragged_k;
    for (RaggedKTile &tile : lean)
        tile.shape.is_lean = true;
    return lean.empty() || !is_floor(problem.gemm.epilogue.act) ? general_expert_tiles().ragged_k : lean;
}

// A batch of groups of the mean size.
Product product_of(const rl_problem &problem) {
    const rl_gemm &gemm = problem.gemm;
    const int64_t groups = problem.grouped.groups;
    Product product = {gemm.m,
                       gemm.n,
                       divide_up(gemm.k, groups),
                       groups,
                       true,
                       true,
                       static_cast<int>(rl_type_bytes(problem.out))};
    product.has_curve = !is_floor(gemm.epilogue.act);
    product.tiles_may_overlap = true;
    return product;
}

// Its batch items begin at every row.
int make_loader(rl_call *call, Plan plan, Side side, const Matrix &matrix, BoxLoader &loader) {
    plan.product.batch = plan.product.k = call->problem->gemm.k;
    return plan.make_loader(call, side, {matrix.items.first, matrix.row_bytes, nullptr}, matrix.row_bytes,
                            loader);
}

} // namespace

int list_ragged_k(rl_call *call) {
    const rl_problem &problem = *call->problem;
    return list_whole_tiles(call, whole_tile_demand(call, product_of(problem), ragged_k_tiles(problem),
                                                    operands_of(problem).scratch_bytes()));
}

int plan_ragged_k(rl_call *call) {
    const rl_problem &problem = *call->problem;
    const rl_gemm &gemm = problem.gemm;
    const Plan plan = {product_of(problem), choice_of(*call->candidate)};
    Matrix a, b;
    if (operands_of(problem).convert(call, call->scratch, a, b) != 0)
        return -1;

    RaggedKParameters parameters = {};
    parameters.schedule = plan.listed_schedule();
    parameters.ring = plan.ring();
    parameters.form = form_of(arithmetic_of(problem), true, true);
    parameters.offsets = static_cast<const int32_t *>(call->offsets.data);
    if (make_loader(call, plan, Side::a, a, parameters.a) != 0 ||
        make_loader(call, plan, Side::b, b, parameters.b) != 0 ||
        plan.make_output(call, {call->c, call->d, problem.out, gemm.epilogue, gemm.ldd, gemm.offset},
                         parameters.output) != 0)
        return -1;
    if (plan.choice.tile.is_lean && parameters.output.path == StorePath::halves)
        return rl_fail(call,
                       "the groups' results are off 16-byte alignment, which the case does not explain");
    return add_launch(call, ragged_k_tiles(problem)[static_cast<size_t>(plan.choice.tile_index)].kernel,
                      plan.launch(call->candidate->name), parameters);
}

} // namespace rl::sm90
