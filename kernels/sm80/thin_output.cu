#include "sm80/thin_output.cuh"

#include "core/arithmetic.cuh"
#include "core/launches.cuh"
#include "warp/conv/operands.cuh"
#include "warp/conv/path.cuh"

#include <algorithm>

namespace rl::sm80 {

using namespace warp;

namespace {

using namespace thin_output;

bool suits(const conv::Sweep &sweep) {
    return sweep.output.groups == 1 && sweep.output.channels <= most_channels && sweep.input.channels >= 16 &&
           sweep.input.channels <= 1 << 16 && sweep.filter.taps() <= 1024 && sweep.most_taps() > 0 &&
           sweep.y.stride == 1 && sweep.x.stride == 1 && sweep.all_phases().size() <= conv::most_phases;
}

Input input_kind(const rl_conv &conv, const Planes &input) {
    if (conv.layout != RL_NCHW || input.width % 4 != 0)
        return Input::channels_last;
    return input.type == RL_F32 ? Input::planar_f32 : Input::planar;
}

struct Plan {
    Parameters parameters = {};
    Input kind;
    conv::Activations copy; // used only for Input::channels_last
    ptx::Launch launch = {};
    bool fits = false;

    Plan(const rl_call *call, const conv::Sweep &sweep, int width, int warp_items)
        : kind(input_kind(call->problem->conv, sweep.input)), copy(sweep.input, true, 8) {
        parameters.sweep = {call, sweep, sweep.all_phases()};
        describe_filter(sweep);
        if (!place_strip(sweep, width))
            return;
        fits = size_ring(*call->device, 2, warp_items) || size_ring(*call->device, 1, warp_items);
        if (fits)
            cut_strips(call->device->sm_count * most_threads / launch.threads);
    }

    size_t scratch_bytes() const { return kind == Input::channels_last ? copy.scratch_bytes : 0; }

  private:
    void describe_filter(const conv::Sweep &sweep) {
        Parameters &p = parameters;
        p.phases = static_cast<int>(sweep.all_phases().size());
        p.planes = static_cast<int>(sweep.filter.taps() * sweep.output.channels);
        p.steps = static_cast<int>(divide_up<int64_t>(sweep.input.channels, side));
        p.bands = Divisor(divide_up(p.planes, side));
        p.quads = Divisor(p.steps * side / 4);
        p.out_channels = Divisor(sweep.output.channels);
        p.taps_across = Divisor(sweep.filter.width);
        p.phase_count = Divisor(p.phases);
        p.ring_at = static_cast<uint32_t>(p.bands.value * p.steps * step_bytes);
    }

    // Planar input is read four positions at a time, so strips begin at multiples of 4.
    bool place_strip(const conv::Sweep &sweep, int width) {
        Parameters &p = parameters;
        const conv::Reach down = sweep.reach(&Phase::y), across = sweep.reach(&Phase::x);
        const int alignment = kind == Input::channels_last ? 1 : 4;
        p.top = down.first;
        p.halo_rows = down.last - down.first;
        p.left = across.first & -alignment;
        p.strip_columns = (width - (across.last - p.left)) & -alignment;
        p.segment_bits = __builtin_ctz(static_cast<unsigned>(width / side));
        p.plane_bytes = static_cast<uint32_t>(width + 4) * 4; // padded against bank conflicts
        p.row_bytes = static_cast<uint32_t>(p.planes) * p.plane_bytes;
        return p.strip_columns >= width / 2;
    }

    // As many rows at a time as give each warp its items, if they fit. More would take L1 from the loads.
    bool size_ring(const rl_device &device, int blocks_per_sm, int warp_items) {
        Parameters &p = parameters;
        launch.threads = most_threads / blocks_per_sm;
        const auto room = static_cast<int64_t>(
            std::min(device.shared_bytes_per_block, device.shared_bytes_per_sm / blocks_per_sm - 1024));
        const int wanted = std::max(1, launch.threads / 32 * warp_items / (p.bands.value << p.segment_bits));
        p.new_rows =
            static_cast<int>(std::min<int64_t>(wanted, (room - p.ring_at) / p.row_bytes - p.halo_rows));
        if (p.new_rows < 1)
            return false;
        p.ring_rows = Divisor(p.new_rows + p.halo_rows);
        launch.shared_bytes = p.ring_at + size_t{p.row_bytes} * p.ring_rows.value;
        return true;
    }

    // Into the number of parts that takes the fewest rounds of rows.
    void cut_strips(int64_t resident_blocks) {
        Parameters &p = parameters;
        const Phase &largest = p.sweep.phases[0];
        p.strips_across = Divisor(divide_up(largest.x.outputs, p.strip_columns));
        const int64_t strips = p.sweep.output.images * p.strips_across.value;
        int64_t least = INT64_MAX;
        for (int parts = 1; parts <= std::min<int64_t>(largest.y.outputs, resident_blocks); parts++) {
            const int rows = divide_up(largest.y.outputs, parts);
            const int64_t rounds =
                divide_up(strips * parts, resident_blocks) * (divide_up(rows + p.halo_rows, p.new_rows) + 1);
            if (rounds < least)
                p.strip_rows = rows;
            least = std::min(least, rounds);
        }
        p.strips_down = Divisor(divide_up(largest.y.outputs, p.strip_rows));
        launch.grid.x = strips * p.strips_down.value;
    }
};

std::vector<rl_candidate> candidates(const rl_call *call) {
    if (call->problem->conv.pass == RL_WGRAD)
        return {};
    const conv::Sweep sweep(call);
    if (!suits(sweep))
        return {};
    std::vector<rl_candidate> found;
    for (const int warp_items : {2, 1}) {
        for (const int width : {64, 32}) {
            const Plan plan(call, sweep, width, warp_items);
            if (!plan.fits)
                continue;
            rl_candidate candidate = conv::path_candidate("thin_output", width, RL_INSTRUCTION_MMA_M16N8K16);
            snprintf(candidate.name, sizeof candidate.name, "thin_output_%dx%d", width, warp_items);
            candidate.data[1] = static_cast<uint64_t>(warp_items);
            candidate.scratch_bytes = plan.scratch_bytes();
            found.push_back(candidate);
        }
    }
    return found;
}

template <Input Kind>
ptx::Kernel<Parameters> kernel_of_type(const rl_problem &problem) {
    switch (arithmetic_of(problem)) {
    case Arithmetic::f16:
        return contract_channels<RL_F16, Kind>;
    case Arithmetic::bf16:
        return contract_channels<RL_BF16, Kind>;
    case Arithmetic::f16_accumulator:
        break;
    }
    no_kernels_for(problem);
}

ptx::Kernel<Parameters> kernel_for(const rl_problem &problem, Input kind) {
    if (kind == Input::planar_f32)
        return contract_channels<RL_F16, Input::planar_f32>;
    return kind == Input::planar ? kernel_of_type<Input::planar>(problem)
                                 : kernel_of_type<Input::channels_last>(problem);
}

int plan_launch(rl_call *call) {
    Plan plan(call, conv::Sweep(call), conv::variant_of(call), static_cast<int>(call->candidate->data[1]));
    plan.launch.name = call->candidate->name;
    if (plan.scratch_bytes() > 0) {
        if (plan.copy.copy(call, static_cast<char *>(call->scratch)) != 0)
            return -1;
        plan.parameters.sweep.input = plan.copy.planes;
        plan.launch.dependent = true;
    }
    return add_launch(call, kernel_for(*call->problem, plan.kind), plan.launch, plan.parameters);
}

} // namespace

conv::Path thin_output_path() {
    return {candidates, plan_launch};
}

} // namespace rl::sm80
