#include "sm90/grouped/ragged_m.cuh"

#include "sm90/grouped/tiles.cuh"

#include <algorithm>
#include <cmath>

namespace rl::sm90 {

namespace {

constexpr int band_height = 2048; // rows
constexpr size_t own_bytes = 256; // of scratch: the counter of claims, or the tensor of an empty sum
constexpr int64_t most_items = INT32_MAX - 4096;

bool is_gated(const rl_problem &problem) {
    return problem.gemm.gate != RL_ACT_NONE;
}

// TMA could not begin a group inside a row, so an A with m contiguous is transposed first.
ConvertedOperands operands_of(const rl_problem &problem) {
    return {{GemmOperands(problem).a, problem.type, true}, conversion_of_b(problem)};
}

std::vector<RaggedMTile> ragged_m_tiles(const rl_problem &problem) {
    const std::vector<RaggedMTile> lean = lean_expert_tiles(problem).ragged_m[is_gated(problem)];
    return lean.empty() ? general_expert_tiles().ragged_m[is_gated(problem)] : lean;
}

struct RaggedMPlan {
    const rl_problem &problem;
    TileShape tile;
    RaggedMChoice choice;

    int b_rows() const { return tile.m * (is_gated(problem) ? 2 : 1); } // of a stage
    int stage_bytes() const { return (b_rows() + choice.tallest) * row_bytes; }
    int64_t columns() const { return divide_up<int64_t>(problem.gemm.n, tile.m * choice.team_size); }

    // Whatever the offsets are.
    int64_t most_row_tiles() const {
        const int64_t groups = std::min(problem.grouped.groups, problem.gemm.m);
        return groups + (problem.gemm.m - groups) / choice.tallest;
    }

    ptx::Launch launch(const char *name) const {
        return {name,
                {int64_t{choice.teams} * choice.team_size},
                tile.threads,
                static_cast<size_t>(tile.stages_offset + choice.stages * stage_bytes()),
                {choice.team_size}};
    }

    GroupSchedule schedule(const rl_tensor &offsets) const {
        return {static_cast<const int32_t *>(offsets.data),
                static_cast<int>(problem.grouped.groups),
                static_cast<int>(columns()),
                Divisor(choice.tallest),
                Divisor(std::max(height_unit, 8 * choice.team_size)),
                band_height / choice.tallest};
    }
};

// The host knows only the groups' mean size. Measured on an H200:
//
// - With a few rows a group all time goes on reading B, which narrow tiles share out best.
// - A group should fit one tile even if it is somewhat above the mean, but taller tiles have fewer stages,
// and
//   fewer of them cannot fill the card evenly.
// - Claiming repays its counter from a few waves on, and multicast only with the tallest tiles.
//
// The result counts how far a plan is from that.
double misfit(const rl_device &device, const RaggedMPlan &plan) {
    constexpr double few_rows = 16, rows_for_tallest = 144, many_waves = 4;
    const rl_problem &problem = plan.problem;
    const auto rows = static_cast<double>(problem.gemm.m);
    const double groups = std::min(static_cast<double>(problem.grouped.groups), rows), mean = rows / groups;
    const double waves =
        std::max(groups, rows / 256) * std::ceil(static_cast<double>(problem.gemm.n) / 128) / device.sm_count;
    const int columns = mean <= few_rows || problem.gemm.n <= 64 || waves <= 0.25 ? 64 : 128;
    const int tallest = mean <= few_rows ? 96 : mean > rows_for_tallest && waves >= many_waves ? 256 : 160;
    const RaggedMChoice &choice = plan.choice;
    return 4.0 * (plan.tile.m != columns) + 2 * std::abs(std::log2(1.0 * choice.tallest / tallest)) +
           0.2 * ((choice.team_size > 1) != (choice.tallest == 256)) +
           0.1 * (choice.claims != (waves >= many_waves));
}

struct RaggedMOption {
    RaggedMChoice choice;
    TileShape tile;
    double misfit;
};

// False after rl_fail.
bool fit(rl_call *call, RaggedMPlan &plan, ptx::Kernel<RaggedMParameters> kernel) {
    RaggedMChoice &choice = plan.choice;
    const auto allowed = static_cast<int>(call->device->shared_bytes_per_block);
    choice.stages = std::min(max_stages, (allowed - plan.tile.stages_offset) / plan.stage_bytes());
    const int64_t items = plan.most_row_tiles() * plan.columns();
    if (choice.stages < 3)
        return rl_fail(call, "needs more than the card's %d KB of shared memory", allowed / 1024) == 0;
    if (items > most_items)
        return rl_fail(call, "may have %lld work items, more than %lld", static_cast<long long>(items),
                       static_cast<long long>(most_items)) == 0;
    const int resident = ptx::resident_clusters(call, kernel, plan.launch(""));
    choice.teams =
        static_cast<int>(std::min<int64_t>({items, resident, call->device->sm_count / choice.team_size}));
    return choice.teams > 0;
}

void add_options(rl_call *call, int index, const RaggedMTile &tile, std::vector<RaggedMOption> &options) {
    const rl_problem &problem = *call->problem;
    for (const int tallest : {64, 96, 128, 160, 256}) {
        if (tallest > tile.shape.n || (tallest > 96 && tallest / 2 >= problem.gemm.m))
            continue;
        for (const int team_size : {1, 2}) {
            RaggedMPlan plan = {problem, tile.shape, {index, tallest, team_size, false, 0, 1}};
            if ((team_size > 1 && problem.gemm.n <= tile.shape.m) || !fit(call, plan, tile.kernel))
                continue;
            for (const bool claims : {false, true}) {
                plan.choice.claims = claims;
                options.push_back({plan.choice, tile.shape, misfit(*call->device, plan)});
            }
        }
    }
}

void offer(rl_call *call, const RaggedMOption &option) {
    const RaggedMChoice &choice = option.choice;
    rl_candidate candidate = {};
    snprintf(candidate.name, sizeof candidate.name, "%dx%d_ragged%s%s", choice.tallest, option.tile.m,
             choice.team_size > 1 ? "_1x2" : "", choice.claims ? "_claimed" : "");
    snprintf(candidate.notes, sizeof candidate.notes, "%d blocks, %d stages", choice.teams * choice.team_size,
             choice.stages);
    candidate.instruction = RL_INSTRUCTION_WGMMA;
    candidate.scratch_bytes = own_bytes + operands_of(*call->problem).scratch_bytes();
    candidate.tile_m = choice.tallest;
    candidate.tile_n = option.tile.m;
    candidate.tile_k = step_k;
    memcpy(candidate.data, &choice, sizeof choice);
    rl_offer(call, &candidate);
}

int make_a_maps(rl_call *call, const RaggedMChoice &choice, const Matrix &a, RaggedMParameters &parameters) {
    const rl_gemm &gemm = call->problem->gemm;
    const Matrices matrices = gemm.k > 0 ? Matrices{a.items, 1, gemm.m, gemm.k, a.row_bytes}
                                         : Matrices{parameters.b[0].items, 1, 1, 8, 16};
    for (int units = 1; units * height_unit <= choice.tallest; units++)
        if (ptx::encode_tensor_map(call, &parameters.a[units - 1],
                                   matrix_shape(matrices, units * height_unit / choice.team_size)) != 0)
            return -1;
    return 0;
}

int make_b_loaders(rl_call *call, const TileShape &tile, const Matrix &b, RaggedMParameters &parameters) {
    const rl_problem &problem = *call->problem;
    const rl_gemm &gemm = problem.gemm;
    Plan batch = {
        {gemm.m, gemm.n, gemm.k, problem.grouped.groups, false, !conversion_of_b(problem).k_major, 2},
        {0, tile}};
    batch.choice.tile.n = tile.m;
    if (batch.make_loader(call, Side::b, b.items, b.row_bytes, parameters.b[0]) != 0)
        return -1;
    return is_gated(problem) ? make_up_loader(call, batch, b, parameters.b[1]) : 0;
}

} // namespace

int list_ragged_m(rl_call *call) {
    rl_fail(call, "this build has no code for the card; add 90 to CUDA_ARCHS");
    std::vector<RaggedMOption> options;
    int index = 0;
    for (const RaggedMTile &tile : ragged_m_tiles(*call->problem))
        add_options(call, index++, tile, options);
    if (options.empty())
        return -1;
    call->message[0] = '\0';
    std::stable_sort(options.begin(), options.end(),
                     [](const RaggedMOption &a, const RaggedMOption &b) { return a.misfit < b.misfit; });
    for (const RaggedMOption &option : options)
        offer(call, option);
    return 0;
}

int plan_ragged_m(rl_call *call) {
    const rl_problem &problem = *call->problem;
    const rl_gemm &gemm = problem.gemm;
    RaggedMChoice choice;
    memcpy(&choice, call->candidate->data, sizeof choice);
    const RaggedMTile tile = ragged_m_tiles(problem)[static_cast<size_t>(choice.tile_index)];
    const RaggedMPlan plan = {problem, tile.shape, choice};
    if (choice.claims)
        add_fill(call, call->scratch, 0, sizeof(uint32_t));
    Matrix a, b;
    if (operands_of(problem).convert(call, static_cast<char *>(call->scratch) + own_bytes, a, b) != 0)
        return -1;

    RaggedMParameters parameters = {};
    parameters.dispatch = {plan.schedule(call->offsets), choice.teams,
                           __builtin_ctz(static_cast<unsigned>(choice.team_size)),
                           choice.claims ? static_cast<uint32_t *>(call->scratch) : nullptr};
    parameters.ring = {choice.stages, plan.stage_bytes(), choice.team_size};
    parameters.form = form_of(arithmetic_of(problem), !conversion_of_b(problem).k_major, false);
    parameters.steps = static_cast<int>(std::max<int64_t>(divide_up<int64_t>(gemm.k, step_k), 1));
    parameters.b_is_read_once = 2 * gemm.m <= choice.tallest * problem.grouped.groups;
    parameters.gate = {gemm.gate, gemm.epilogue.alpha};
    parameters.output =
        general_output({call->c, call->d, problem.out, is_gated(problem) ? mere_rounding : gemm.epilogue,
                        gemm.ldd, gemm.offset},
                       gemm.m, gemm.n);
    if (make_b_loaders(call, tile.shape, b, parameters) != 0 || make_a_maps(call, choice, a, parameters) != 0)
        return -1;
    return add_launch(call, tile.kernel, plan.launch(call->candidate->name), parameters);
}

} // namespace rl::sm90
