// A convolution's tensors as sizes and strides, and fprop and dgrad as one kind of sweep over an input.
#pragma once

#include "core/conv_axes.cuh"
#include "core/integers.cuh"
#include "core/tensor.cuh"

#include <vector>

namespace rl::warp::conv {

// Activations, or a filter whose images are its k. Strides are in elements, and sizes those of one group.
struct Planes {
    char *data;
    rl_type type;
    int64_t images, groups, channels, height, width;
    int64_t image_stride, group_stride, channel_stride, row_stride, column_stride;
    int64_t depth = 1, plane_stride = 0;

    int64_t positions() const { return images * taps(); }
    int64_t elements() const { return positions() * groups * channels; }
    int64_t taps() const { return depth * height * width; }
};

PTX_DEVICE bool is_inside(const Planes &planes, uint32_t y, uint32_t x) {
    return (y < static_cast<uint32_t>(planes.height)) & (x < static_cast<uint32_t>(planes.width));
}

// With the call's addresses, which are null while it lists.
struct Tensors {
    Planes x, filter, y;

    explicit Tensors(const rl_call *call);
};

// The outputs along one axis that share their taps. fprop has one phase; dgrad has one for each remainder of
// the stride, so that it multiplies no zeros.
struct AxisPhase {
    int first_output, outputs;
    int first_tap, taps;
    int origin; // the input under the first tap of the first output
};

// Tap t of a phase's output i reads the input at origin + i * stride + t * step.
struct Axis {
    int stride, step;
    int output_step, tap_step; // in the result and in the filter
};

struct Phase {
    AxisPhase y, x;
    AxisPhase z = {0, 1, 0, 1, 0};

    PTX_HOST_DEVICE int taps() const { return z.taps * y.taps * x.taps; }
};

// Phases with as many outputs as each other, which one launch can take.
using PhaseSet = std::vector<Phase>;
constexpr int most_phases = 16;

// The inputs that the first outputs of all phases read along one axis.
struct Reach {
    int first, last;
};

// In `filter`, images are the output's channels and channels the input's, under dgrad too.
struct Sweep {
    Planes input, filter, output;
    Axis y, x, z;
    std::vector<PhaseSet> sets; // the first has the most outputs

    explicit Sweep(const rl_call *call);

    int most_taps() const;
    PhaseSet all_phases() const;
    Reach reach(AxisPhase Phase::*axis) const; // if there are any taps
    int64_t positions(const PhaseSet &set) const {
        return output.images * set.front().z.outputs * set.front().y.outputs * set.front().x.outputs;
    }
};

// Declines what the kernels' 32-bit coordinates cannot count.
int require_countable(rl_call *call);

} // namespace rl::warp::conv
