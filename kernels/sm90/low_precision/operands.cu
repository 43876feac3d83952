#include "sm90/low_precision/operands.cuh"

#include "sm90/low_precision/tiles.cuh"

#include <algorithm>

namespace rl::sm90::low_precision {

namespace {

// Whether the kernels of turned.cuh could read B where it is.
bool can_turn(const rl_problem &problem) {
    const StoredMatrix b = GemmOperands(problem).b;
    return !b.k_major && !b.needs_repack() && problem.gemm.k > 0 && problem.gemm.ldd % 2 == 0;
}

// TF32 is at least as exact as either 16-bit type and needs no copy, but tensor cores take it at half the
// rate.
bool narrowing_pays(const rl_device &device, const rl_problem &problem) {
    const GemmOperands stored(problem);
    constexpr double tf32_products_a_cycle = 900, copy_seconds = 2e-6; // of an SM; to launch
    const auto elements = [](const StoredMatrix &matrix) {
        return static_cast<double>(matrix.batch) * static_cast<double>(matrix.rows * matrix.columns);
    };
    const auto in_place = [&](const StoredMatrix &matrix) {
        return matrix.k_major && !matrix.needs_repack() ? elements(matrix) : 0;
    };
    const double k = static_cast<double>(stored.a.k_major ? stored.a.columns : stored.a.rows);
    const double items = static_cast<double>(std::min(stored.a.batch, stored.b.batch));
    const double products = elements(stored.a) * elements(stored.b) / std::max(k * items, 1.0);
    const double copied_bytes =
        6 * (in_place(stored.a) + (can_turn(problem) ? elements(stored.b) : in_place(stored.b)));
    return products / (2 * tf32_products_a_cycle * device.sm_count * device.clock_hz) >
           (copied_bytes > 0 ? copy_seconds + copied_bytes / device.memory_bytes_per_second : 0);
}

rl_type multiplied_type(const rl_device &device, const rl_problem &problem) {
    if (problem.type != RL_F32)
        return problem.type;
    return narrowing_pays(device, problem) ? problem.mul : RL_TF32;
}

// TMA rounds to TF32.
Conversion conversion_of(const StoredMatrix &stored, rl_type multiplied, bool k_major) {
    return {stored, rl_type_bytes(multiplied) == 2 ? multiplied : stored.type, k_major};
}

// One box takes the same columns of B0 and of B1, so the items move to the last dimension.
void span_both_halves(ptx::TensorShape &shape, const Plan &plan, BoxLoader &loader) {
    shape.sizes[3] = shape.sizes[2];
    shape.sizes[1] /= 2;
    shape.sizes[2] = shape.box[2] = 2;
    shape.strides[2] = shape.sizes[1] * shape.strides[1];
    shape.box[1] = static_cast<uint32_t>(plan.choice.tile.n / 2);
    loader.bytes = plan.choice.tile.n * row_bytes;
}

int make_loader(rl_call *call, const Plan &plan, Side side, const Matrix &matrix, rl_type type,
                BoxLoader &loader) {
    if (plan.product.k == 0)
        return plan.make_loader(call, side, matrix.items, matrix.row_bytes, loader);
    loader = plan.loader_shape(side);
    loader.items = matrix.items;
    const int64_t words = divide_up<int64_t>(plan.product.k, 2);
    Matrices matrices = {matrix.items, plan.product.batch, matrix.extent, words, matrix.row_bytes};
    if (loader.slabs > 0) { // of 32 by 32 words, where the plan has 64 by 64 halves
        std::swap(matrices.rows, matrices.columns);
        loader.slabs = divide_up(ptx::min(matrix.extent, plan.choice.tile.m), step_words);
        loader.part_rows /= 2;
        loader.bytes = loader.slabs * step_words * row_bytes;
    }
    ptx::TensorShape shape = matrix_shape(matrices, loader.part_rows);
    if (side == Side::b && is_gated(*call->problem))
        span_both_halves(shape, plan, loader);
    shape.element_bytes = 4;
    shape.box[0] = step_words;
    shape.rounds_to_tf32 = type == RL_TF32;
    return ptx::encode_tensor_map(call, &loader.map, shape);
}

} // namespace

Operands::Operands(const rl_device &device, const rl_problem &problem)
    : a_type(multiplied_type(device, problem)), b_type(problem.type == RL_F32 ? a_type : problem.gemm.b_type),
      copies{conversion_of(GemmOperands(problem).a, a_type, true),
             conversion_of(GemmOperands(problem).b, b_type, b_type != RL_TF32 || !can_turn(problem))} {}

Product Operands::product(const rl_problem &problem) const {
    const rl_gemm &gemm = problem.gemm;
    Product product = {
        gemm.m, rl_b_columns(&gemm), divide_up<int64_t>(gemm.k * bytes_of(a_type), 2), gemm.batch,
        false,  is_turned(),         static_cast<int>(bytes_of(problem.out))};
    product.has_curve = !is_floor(gemm.epilogue.act);
    // A run of columns must stay within one block of scales.
    product.tiles_may_overlap = gemm.scale != RL_SCALE_BLOCK || gemm.n % RL_SCALE_BLOCK_SIZE == 0;
    return product;
}

int Operands::plan(rl_call *call, const Plan &plan, Parameters &parameters) const {
    const rl_gemm &gemm = call->problem->gemm;
    Matrix a, b;
    if (copies.convert(call, call->scratch, a, b) != 0)
        return -1;
    if (is_turned())
        std::swap(a, b);
    if (make_loader(call, plan, Side::a, a, a_type, parameters.a) != 0 ||
        make_loader(call, plan, Side::b, b, b_type, parameters.b) != 0)
        return -1;
    parameters.form = k_major_form(a_type, b_type);
    parameters.scales = {gemm.scale == RL_SCALE_BLOCK && gemm.k > 0, static_cast<int>(gemm.m),
                         static_cast<int>(gemm.n), a_scales_of(*call), b_scales_of(*call)};
    if (copies.scratch_bytes() == 0 && !runs_as_groups(*call->problem)) {
        if (!is_turned())
            parameters.head_starts[0] = plan.head_start(Side::a, a.items, a.row_bytes);
        parameters.head_starts[1] = plan.head_start(Side::b, b.items, b.row_bytes);
    }
    return 0;
}

} // namespace rl::sm90::low_precision
