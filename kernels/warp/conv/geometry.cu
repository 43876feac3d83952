#include "warp/conv/geometry.cuh"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace rl::warp::conv {

namespace {

// `size` picks the tensor's own from each axis.
Planes dense(const rl_conv &conv, void *data, rl_type type, int64_t images, int64_t groups, int64_t channels,
             int64_t ConvAxis::*size) {
    const int64_t all_channels = groups * channels;
    Planes planes = {};
    planes.data = static_cast<char *>(data);
    planes.type = type;
    planes.images = images;
    planes.groups = groups;
    planes.channels = channels;
    planes.depth = depth_axis(conv).*size;
    planes.height = height_axis(conv).*size;
    planes.width = width_axis(conv).*size;
    planes.image_stride = all_channels * planes.taps();
    planes.channel_stride = conv.layout == RL_NHWC ? 1 : planes.taps();
    planes.group_stride = channels * planes.channel_stride;
    planes.column_stride = conv.layout == RL_NHWC ? all_channels : 1;
    planes.row_stride = planes.width * planes.column_stride;
    planes.plane_stride = planes.height * planes.row_stride;
    return planes;
}

Axis forward_axis(const ConvAxis &keys, std::vector<AxisPhase> &phases) {
    phases = {
        {0, static_cast<int>(keys.output), 0, static_cast<int>(keys.taps), static_cast<int>(-keys.pad)}};
    return {static_cast<int>(keys.stride), static_cast<int>(keys.dilation), 1, 1};
}

// Taps are taken last first, so that they move forwards through dy.
Axis backward_axis(const ConvAxis &keys, std::vector<AxisPhase> &phases) {
    const int64_t common = std::gcd(keys.stride, keys.dilation);
    for (int64_t first = 0; first < std::min(keys.stride, keys.input); first++)
        phases.push_back(
            {static_cast<int>(first), static_cast<int>(divide_up(keys.input - first, keys.stride)), 0, 0, 0});
    for (int64_t tap = 0; tap < keys.taps; tap++) {
        const int64_t reach = tap * keys.dilation - keys.pad;
        const int64_t first = (reach % keys.stride + keys.stride) % keys.stride;
        if (first >= keys.input)
            continue;
        AxisPhase &phase = phases[static_cast<size_t>(first)];
        phase.first_tap = static_cast<int>(tap);
        phase.origin = static_cast<int>((first - reach) / keys.stride);
        phase.taps++;
    }
    return {1, static_cast<int>(keys.dilation / common), static_cast<int>(keys.stride),
            static_cast<int>(-keys.stride / common)};
}

// Phases with more taps come first in a set, so that its longest blocks start first.
std::vector<PhaseSet> gather_sets(const std::vector<AxisPhase> &deep, const std::vector<AxisPhase> &down,
                                  const std::vector<AxisPhase> &across) {
    std::vector<Phase> phases;
    for (const AxisPhase &z : deep)
        for (const AxisPhase &y : down)
            for (const AxisPhase &x : across)
                phases.push_back({y, x, z});
    const auto size = [](const Phase &phase) {
        return std::tuple(phase.z.outputs, phase.y.outputs, phase.x.outputs);
    };
    std::stable_sort(phases.begin(), phases.end(), [&](const Phase &a, const Phase &b) {
        return size(a) != size(b) ? size(a) > size(b) : a.taps() > b.taps();
    });
    std::vector<PhaseSet> sets;
    for (const Phase &phase : phases) {
        if (sets.empty() || sets.back().size() == most_phases || size(sets.back().front()) != size(phase))
            sets.emplace_back();
        sets.back().push_back(phase);
    }
    return sets;
}

} // namespace

Tensors::Tensors(const rl_call *call) {
    const rl_problem &problem = *call->problem;
    const rl_conv &conv = problem.conv;
    const int64_t groups = conv.groups, c = conv.c / groups, k = conv.k / groups;
    const bool fprop = conv.pass == RL_FPROP, dgrad = conv.pass == RL_DGRAD, wgrad = conv.pass == RL_WGRAD;
    void *const a = call->a.data, *const b = call->b.data, *const d = call->d.data;
    x = dense(conv,
              fprop   ? a
              : dgrad ? d
                      : b,
              dgrad ? problem.out : problem.type, conv.n, groups, c, &ConvAxis::input);
    y = dense(conv, fprop ? d : a, fprop ? problem.out : problem.type, conv.n, groups, k, &ConvAxis::output);
    filter = dense(conv, wgrad ? d : b, wgrad ? problem.out : conv.filter_type, k, 1, c, &ConvAxis::taps);
    filter.groups = groups;
    filter.group_stride = k * filter.image_stride;
}

Sweep::Sweep(const rl_call *call) {
    const rl_conv &conv = call->problem->conv;
    const Tensors tensors(call);
    const bool backward = conv.pass == RL_DGRAD;
    input = backward ? tensors.y : tensors.x;
    output = backward ? tensors.x : tensors.y;
    filter = tensors.filter;
    if (backward) {
        std::swap(filter.images, filter.channels);
        std::swap(filter.image_stride, filter.channel_stride);
    }
    const auto axis = backward ? backward_axis : forward_axis;
    std::vector<AxisPhase> deep, down, across;
    z = axis(depth_axis(conv), deep);
    y = axis(height_axis(conv), down);
    x = axis(width_axis(conv), across);
    sets = gather_sets(deep, down, across);
}

int Sweep::most_taps() const {
    int most = 0;
    for (const PhaseSet &set : sets)
        most = std::max(most, set.front().taps());
    return most;
}

PhaseSet Sweep::all_phases() const {
    PhaseSet all;
    for (const PhaseSet &set : sets)
        all.insert(all.end(), set.begin(), set.end());
    return all;
}

Reach Sweep::reach(AxisPhase Phase::*axis) const {
    const int step = axis == &Phase::y ? y.step : x.step;
    Reach reach = {INT32_MAX, INT32_MIN};
    for (const Phase &phase : all_phases()) {
        const AxisPhase &along = phase.*axis;
        if (along.taps > 0)
            reach = {std::min(reach.first, along.origin),
                     std::max(reach.last, along.origin + (along.taps - 1) * step)};
    }
    return reach;
}

int require_countable(rl_call *call) {
    constexpr int64_t longest_side = 1 << 28, most_terms = INT32_MAX - 4096, most_dgrad_phases = 1 << 16;
    const rl_conv &conv = call->problem->conv;
    const auto refuse = [&](const char *what, int64_t limit) {
        return rl_fail(call, "%s may be up to %lld", what, static_cast<long long>(limit));
    };
    if (std::max({depth_axis(conv).padded(), height_axis(conv).padded(), width_axis(conv).padded()}) >
        longest_side)
        return refuse("each padded side", longest_side);
    if (conv.n * std::max(x_positions(conv), y_positions(conv)) > most_terms)
        return refuse("the positions of all images", most_terms);
    if (filter_positions(conv) > most_terms / round_up<int64_t>(std::max(conv.c, conv.k) / conv.groups, 8))
        return refuse("a group's channels times the taps", most_terms);
    if (std::max(conv.w * std::min(conv.stride_h, conv.h), conv.q) >
        most_terms / round_up<int64_t>(std::max(conv.c, conv.k), 8))
        return refuse("the elements between two rows of outputs", most_terms);
    if (conv.pass == RL_DGRAD &&
        std::min(conv.stride_d, conv.d) * std::min(conv.stride_h, conv.h) * std::min(conv.stride_w, conv.w) >
            most_dgrad_phases)
        return refuse("the product of the strides", most_dgrad_phases);
    return 0;
}

} // namespace rl::warp::conv
