#include "sm80/thin_phases.cuh"

#include "core/arithmetic.cuh"
#include "core/launches.cuh"
#include "warp/conv/operands.cuh"
#include "warp/conv/path.cuh"

#include <algorithm>

namespace rl::sm80 {

using namespace warp;

namespace {

using namespace thin_phases;

bool suits(const conv::Sweep &sweep) {
    const size_t phases = sweep.all_phases().size();
    return sweep.output.groups == 1 && sweep.output.channels <= most_channels && sweep.input.channels >= 16 &&
           phases > 1 && phases <= most_phases && sweep.most_taps() > 0 && sweep.y.step == 1 &&
           sweep.x.step == 1 && sweep.input.image_stride <= 1 << 30;
}

struct Plan {
    Parameters parameters = {};
    conv::Activations input;
    ptx::Launch launch = {};
    int64_t teams = 0; // that fit in a block

    Plan(const rl_call *call, const conv::Sweep &sweep) : input(sweep.input, true, 8) {
        const conv::Reach down = sweep.reach(&Phase::y), across = sweep.reach(&Phase::x);
        const int64_t height = down.last - down.first + 1, width = across.last - across.first + 1;
        const int64_t slices = divide_up<int64_t>(sweep.input.channels, slice_channels);
        const int64_t halos_at = slices * height * width * 4 * fragment_bytes;
        const int64_t halo_pixels = (tile_side - 1 + height) * (tile_side - 1 + width);
        const int64_t room = static_cast<int64_t>(call->device->shared_bytes_per_block) - halos_at;
        teams = std::min<int64_t>(most_teams, room / (halo_pixels * pixel_bytes));
        if (teams < 1)
            return;
        Parameters &p = parameters;
        p.sweep = {call, sweep, sweep.all_phases()};
        p.slices = static_cast<int>(slices);
        p.top = down.first;
        p.left = across.first;
        p.window_height = static_cast<int>(height);
        p.halo_pixels = static_cast<int>(halo_pixels);
        p.halos_at = static_cast<uint32_t>(halos_at);
        p.halo_bytes = static_cast<uint32_t>(halo_pixels * pixel_bytes);
        p.window_width = Divisor(width);
        p.window_taps = Divisor(height * width);
        p.halo_width = Divisor(tile_side - 1 + width);
        p.tiles_across = Divisor(divide_up(p.sweep.phases[0].x.outputs, tile_side));
        p.tiles_down = Divisor(divide_up(p.sweep.phases[0].y.outputs, tile_side));
        p.tiles = static_cast<int>(sweep.output.images) * p.tiles_down.value * p.tiles_across.value;
        launch.grid.x = std::min(p.tiles, call->device->sm_count);
        launch.threads = static_cast<int>(teams * team_threads);
        launch.shared_bytes = static_cast<size_t>(halos_at + teams * p.halo_bytes);
        launch.dependent = input.scratch_bytes > 0;
    }
};

std::vector<rl_candidate> candidates(const rl_call *call) {
    if (call->problem->conv.pass != RL_DGRAD)
        return {};
    const conv::Sweep sweep(call);
    if (!suits(sweep))
        return {};
    const Plan plan(call, sweep);
    if (plan.teams < 1)
        return {};
    rl_candidate candidate = conv::path_candidate("thin_phases", tile_side, RL_INSTRUCTION_MMA_M16N8K16);
    candidate.scratch_bytes = plan.input.scratch_bytes;
    return {candidate};
}

ptx::Kernel<Parameters> kernel_for(const rl_problem &problem) {
    switch (arithmetic_of(problem)) {
    case Arithmetic::f16:
        return sum_phases<RL_F16>;
    case Arithmetic::bf16:
        return sum_phases<RL_BF16>;
    case Arithmetic::f16_accumulator:
        break;
    }
    no_kernels_for(problem);
}

int plan_launch(rl_call *call) {
    Plan plan(call, conv::Sweep(call));
    if (plan.input.copy(call, static_cast<char *>(call->scratch)) != 0)
        return -1;
    plan.parameters.sweep.input = plan.input.planes;
    plan.launch.name = call->candidate->name;
    return add_launch(call, kernel_for(*call->problem), plan.launch, plan.parameters);
}

} // namespace

conv::Path thin_phases_path() {
    return {candidates, plan_launch};
}

} // namespace rl::sm80
