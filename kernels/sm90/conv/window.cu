#include "sm90/conv/window.cuh"

#include <algorithm>
#include <numeric>

namespace rl::sm90 {

namespace {

// The last corner of a line lies this far from the operand's last position.
int64_t upper_corner(const WindowAxis &axis, int64_t operand_extent) {
    return axis.first_corner + int64_t{axis.positions.value - 1} * axis.corner_step - (operand_extent - 1);
}

WindowAxis sliding_axis(const ConvAxis &along) {
    WindowAxis axis = {};
    axis.phases[0].taps = static_cast<uint8_t>(along.taps);
    axis.positions = Divisor(along.output);
    axis.tap_step = 1;
    axis.shift_step = static_cast<int16_t>(along.dilation);
    axis.first_corner = static_cast<int16_t>(-along.pad);
    axis.corner_step = static_cast<int16_t>(along.stride);
    return axis;
}

// Position i of a phase is dx[origin + i stride], and a tap reads dy[i + (origin + pad - tap dilation) /
// stride].
WindowAxis phased_axis(const ConvAxis &along) {
    WindowAxis axis = {};
    const int64_t common = std::gcd(along.stride, along.dilation);
    const auto origin_of = [&](int64_t tap) {
        return ((tap * along.dilation - along.pad) % along.stride + along.stride) % along.stride;
    };
    const auto reach_of = [&](int64_t tap) {
        return (origin_of(tap) + along.pad - tap * along.dilation) / along.stride;
    };
    axis.positions = Divisor(divide_up(along.input, along.stride));
    axis.tap_step = static_cast<int16_t>(along.stride / common);
    axis.shift_step = static_cast<int16_t>(-along.dilation / common);
    axis.first_corner = static_cast<int16_t>(reach_of(along.taps - 1));
    axis.corner_step = 1;
    for (int origin = 0; origin < along.stride; origin++)
        axis.phases[origin].origin = static_cast<uint8_t>(origin);
    for (int64_t tap = along.taps - 1; tap >= 0; tap--) {
        AxisPhase &phase = axis.phases[origin_of(tap)];
        phase.taps++;
        phase.first_tap = static_cast<uint8_t>(tap);
        phase.first_shift = static_cast<uint8_t>(reach_of(tap) - axis.first_corner);
    }
    std::stable_sort(axis.phases, axis.phases + along.stride,
                     [](const AxisPhase &a, const AxisPhase &b) { return a.taps > b.taps; });
    return axis;
}

int make_axis(rl_call *call, const ConvAxis &along, int index, WindowAxis &axis, ptx::PixelWalk &walk) {
    const bool is_dgrad = call->problem->conv.pass == RL_DGRAD;
    const int64_t farthest_corner = has_depth(call->problem->conv) ? 15 : 127,
                  farthest_shift = 2 * farthest_corner;
    if (along.stride > largest_stride)
        return rl_fail(call, "TMA takes strides up to %d", largest_stride);
    if (std::max(along.pad, along.pad_end) > farthest_corner || along.span() > farthest_shift)
        return rl_fail(call, "TMA takes padding up to %lld and filters that span up to %lld",
                       static_cast<long long>(farthest_corner), static_cast<long long>(farthest_shift) + 1);
    axis = is_dgrad ? phased_axis(along) : sliding_axis(along);
    const int64_t upper = upper_corner(axis, is_dgrad ? along.output : along.input);
    if (std::max(std::abs(upper), std::abs(int64_t{axis.first_corner})) > farthest_corner)
        return rl_fail(call, "TMA cannot slide a filter that spans over %lld more than its padding",
                       static_cast<long long>(farthest_corner));
    walk.lower[index] = axis.first_corner;
    walk.upper[index] = static_cast<int>(upper);
    walk.steps[index] = axis.corner_step;
    return 0;
}

} // namespace

int make_window(rl_call *call, Window &window, ptx::PixelWalk &walk) {
    const rl_conv &conv = call->problem->conv;
    const bool is_dgrad = conv.pass == RL_DGRAD;
    window.phases_across = Divisor(is_dgrad ? conv.stride_w : 1);
    window.has_phases = is_dgrad && stride_product(conv) > 1;
    window.phases_down = Divisor(is_dgrad ? conv.stride_h : 1);
    window.has_depth = has_depth(conv);
    window.chunks = Divisor(divide_up<int64_t>(is_dgrad ? conv.k : conv.c, step_k));
    return make_axis(call, width_axis(conv), 0, window.x, walk) ||
                   make_axis(call, height_axis(conv), 1, window.y, walk) ||
                   make_axis(call, depth_axis(conv), 2, window.z, walk)
               ? -1
               : 0;
}

} // namespace rl::sm90
