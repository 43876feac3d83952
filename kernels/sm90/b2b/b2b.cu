#include "sm90/b2b/b2b.cuh"

#include "core/arithmetic.cuh"
#include "core/b2b/two_gemms.cuh"
#include "sm90/b2b/cluster.cuh"
#include "sm90/b2b/kernel.cuh"
#include "sm90/b2b/plan.cuh"
#include "sm90/family.cuh"
#include "sm90/pipeline/matrix_map.cuh"

namespace rl::sm90::b2b {

namespace {

std::vector<FusedKernel> kernels_for(const rl_problem &problem) {
    switch (arithmetic_of(problem)) {
    case Arithmetic::f16:
        return f16_kernels();
    case Arithmetic::bf16:
        return bf16_kernels();
    case Arithmetic::f16_accumulator:
        return f16_accumulator_kernels();
    }
    no_kernels_for(problem);
}

// Nothing if the kernel cannot run the case.
std::optional<Layout> layout_for(const rl_call *call, const FusedKernel &entry) {
    const std::optional<Layout> layout = plan_layout(call, entry.geometry, !entry.is_general);
    const bool is_usual =
        layout && layout->path == ResultPath::chunks && !adds(call->problem->b2b.epilogue0, RL_BIAS_MATRIX);
    return is_usual || entry.is_general ? layout : std::nullopt;
}

const char *notes_of(const Layout &layout) {
    if (layout.b0.kept)
        return "B0 and B1 stay in shared memory";
    return layout.a.kept ? "A stays in shared memory" : "";
}

int make_map(rl_call *call, ptx::TensorMap &map, const Matrix &matrix, int64_t columns, int box_rows) {
    const Matrices matrices = {matrix.items, call->problem->b2b.batch, matrix.extent, columns,
                               matrix.row_bytes};
    return ptx::encode_tensor_map(call, &map, matrix_shape(matrices, box_rows));
}

int plan_tiles(rl_call *call, const FusedKernel &entry, const rl::b2b::Operands &operands) {
    const rl_b2b &b2b = call->problem->b2b;
    const rl::b2b::Geometry &tile = entry.geometry;
    const int64_t tiles = rl::b2b::count_tiles(b2b, tile);
    const std::optional<Layout> layout = layout_for(call, entry);
    if (!layout)
        return rl_fail(call, "%s cannot run this case", call->candidate->name);
    Parameters p = {};
    const int64_t blocks = ptx::min<int64_t>(tiles, call->device->sm_count);
    p.walk = {Divisor(divide_up<int64_t>(b2b.m, tile.m)), Divisor(divide_up<int64_t>(b2b.n1, tile.n1)),
              EvenCut(tiles, blocks)};
    p.layout = *layout;
    p.steps = static_cast<int>(divide_up<int64_t>(b2b.k0, step_k));
    p.chunks = static_cast<int>(divide_up<int64_t>(b2b.n0, tile.n0));
    p.operands = operands;
    if (make_map(call, p.a_map, operands.a, b2b.k0, tile.m) != 0 ||
        make_map(call, p.b0_map, operands.b0, b2b.k0, tile.n0) != 0 ||
        make_map(call, p.b1_map, operands.b1, b2b.n0, tile.n1) != 0)
        return -1;
    return add_launch(call, entry.kernel,
                      {call->candidate->name, {blocks}, entry.threads, static_cast<size_t>(p.layout.bytes)},
                      p);
}

} // namespace

} // namespace rl::sm90::b2b

// Ids count the wgmma kernels, and then the cluster kernels.
int rl::sm90::list_b2b(rl_call *call) {
    if (rl::b2b::require_countable(call) != 0)
        return -1;
    std::vector<rl::b2b::Option> options;
    int id = 0;
    for (const b2b::FusedKernel &entry : b2b::kernels_for(*call->problem)) {
        if (const auto layout = b2b::layout_for(call, entry))
            options.push_back({id, entry.geometry, RL_INSTRUCTION_WGMMA,
                               b2b::predict_cycles(call, entry.geometry, *layout), b2b::notes_of(*layout)});
        id++;
    }
    for (const b2b::ClusterKernel &entry : b2b::cluster_kernels(*call->problem)) {
        if (b2b::suits_clusters(call, entry))
            options.push_back({id, entry.geometry, RL_INSTRUCTION_MMA_M16N8K16,
                               b2b::predict_cycles(call, entry), "8 blocks a tile"});
        id++;
    }
    return rl::b2b::offer_with_two_gemms(call, options, family,
                                         {b2b::multiply_add_rate, b2b::gemm_launch_cycles});
}

int rl::sm90::plan_b2b(rl_call *call) {
    if (rl::b2b::is_two_gemms(*call->candidate))
        return rl::b2b::plan_two_gemms(call, family);
    rl::b2b::Operands operands = {};
    if (rl::b2b::place_operands(call, operands) != 0)
        return -1;
    const std::vector<b2b::FusedKernel> kernels = b2b::kernels_for(*call->problem);
    const size_t id = rl::b2b::id_of(*call->candidate);
    if (id < kernels.size())
        return b2b::plan_tiles(call, kernels[id], operands);
    return b2b::plan_clusters(call, b2b::cluster_kernels(*call->problem)[id - kernels.size()], operands);
}
