#include "sm90/low_precision/results.cuh"

#include "sm90/low_precision/tiles.cuh"

namespace rl::sm90::low_precision {

namespace {

// Of the elements of D and of a matrix C: a power of two that divides this divides every row's start and
// length.
int64_t spacings_of(const rl_gemm &gemm) {
    return gemm.n | gemm.ldd | gemm.offset;
}

bool has_aligned_rows(const rl_problem &problem) {
    return spacings_of(problem.gemm) * bytes_of(problem.out) % 16 == 0;
}

bool needs_exact_integers(const rl_problem &problem) {
    return problem.out == RL_I32 && !changes_nothing(problem.gemm.epilogue);
}

StorePath path_of(const rl_problem &problem, const Plan &plan) {
    const Choice &choice = plan.choice;
    const bool is_aligned = has_aligned_rows(problem),
               adds_matrix = adds(problem.gemm.epilogue, RL_BIAS_MATRIX);
    if (choice.tile.swapped || needs_exact_integers(problem) ||
        (problem.out == RL_E4M3 && (!is_aligned || adds_matrix)) ||
        (adds_matrix && spacings_of(problem.gemm) % 2 != 0))
        return StorePath::general;
    if (runs_as_groups(problem))
        return is_aligned ? StorePath::boxes : StorePath::general;
    const bool is_one_wave =
        !choice.tile.overlaps && plan.items() <= choice.teams && choice.stream_teams == 0;
    return !is_aligned ? StorePath::halves : is_one_wave ? StorePath::lanes : StorePath::boxes;
}

} // namespace

bool has_lean_results(const rl_problem &problem) {
    const rl_epilogue &epilogue = problem.gemm.epilogue;
    const int64_t bytes = bytes_of(problem.out);
    return (bytes == 2 || (bytes == 4 && !promotes(problem))) && has_aligned_rows(problem) &&
           is_floor(epilogue.act) && !adds(epilogue, RL_BIAS_MATRIX) && !needs_exact_integers(problem);
}

int plan_results(rl_call *call, const Plan &plan, Results &results) {
    const rl_problem &problem = *call->problem;
    const rl_gemm &gemm = problem.gemm;
    const int bytes = static_cast<int>(bytes_of(problem.out));
    Output &staged = results.staged;
    results.whole = scaled_output_of(*call);
    staged.d = results.whole.d;
    staged.ld = gemm.ldd * bytes / 2;
    staged.m = results.m = static_cast<int>(gemm.m);
    staged.n = static_cast<int>(gemm.n * bytes / 2);
    staged.epilogue = gemm.epilogue;
    staged.path = path_of(problem, plan);
    if (has_aligned_rows(problem) && !staged.d.aligned_to(16))
        return rl_fail(call,
                       "the result's batch items are off 16-byte alignment, which the case does not explain");
    results.n = static_cast<int>(gemm.n);
    results.element_bytes = bytes;
    results.gate = gemm.gate;
    results.of_integers = problem.acc == RL_I32 && !promotes(problem);
    results.by_columns = gemm.scale == RL_SCALE_ROW;
    if (staged.path == StorePath::general)
        return 0;
    results.by_rows = gemm.epilogue.alpha != 1 || results.whole.rows.exist();

    results.adds_vector = adds(gemm.epilogue, RL_BIAS_VECTOR);
    results.adds_matrix = adds(gemm.epilogue, RL_BIAS_MATRIX);
    if (staged.path != StorePath::boxes)
        return 0;
    ptx::TensorShape shape = matrix_shape({staged.d, gemm.batch, staged.m, staged.n, 2 * staged.ld}, 16);
    if (ptx::min(plan.choice.tile.n, 64) * bytes < row_bytes) {
        shape.box[0] = 32;
        shape.swizzle = ptx::Swizzle::bytes64;
    }
    return ptx::encode_tensor_map(call, &staged.map, shape);
}

} // namespace rl::sm90::low_precision
