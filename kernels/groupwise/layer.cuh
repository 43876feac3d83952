// A layer as the kernels see it. Channels come in octets of 8, which are 16 bytes.
#pragma once

#include "core/integers.cuh"

#include <ridgeline/kernel.h>

#include <algorithm>

namespace rl::groupwise {

// What a kernel is compiled for. A smaller filter, or a narrower group, is padded with zeros.
struct Form {
    int taps; // along each axis
    int span; // the octets of input that an octet of output sums over
    int down; // the stride of fprop and wgrad
    int up;   // the stride of dgrad, which is fprop on a dy with zeros between its elements

    // A step takes in so many rows, and finishes so many.
    PTX_HOST_DEVICE constexpr int rows_in() const { return 4 / up; }
    PTX_HOST_DEVICE constexpr int rows_out() const { return 4 / down; }

    // A step's input meets a window of output rows: those that it finishes, then those that it carries on.
    PTX_HOST_DEVICE constexpr int carried() const { return (taps - up) / down; }
    PTX_HOST_DEVICE constexpr int window() const { return rows_out() + carried(); }

    // The row of the window that an input row meets under a row of the filter, or -1.
    PTX_HOST_DEVICE constexpr int window_row(int row_in, int tap) const {
        const int reach = row_in * up + taps - 1 - tap;
        return reach % down == 0 ? reach / down : -1;
    }

    // The octets of output that a warp takes. Two of one group share their input, if the registers allow.
    PTX_HOST_DEVICE constexpr int warp_octets() const {
        return taps == 3 && (span == 2 || span == 4) ? 2 : 1;
    }

    // Rows of padding are zeros. Only large filters without a stride gain by a branch around each row.
    PTX_HOST_DEVICE constexpr bool skips_padding() const { return taps > 3 && down == 1; }

    // A unit is one octet of input under one column of the filter. An instruction takes a pair of them.
    PTX_HOST_DEVICE constexpr int units() const { return taps * span; }
    PTX_HOST_DEVICE constexpr int pairs() const { return (units() + 1) / 2; }
};

struct Plane {
    int height, width;
};

// Under dgrad the input is dy and the output dx. Under wgrad they are x and dy.
struct Layer {
    rl_pass pass;
    Form form;
    int images, octets;
    int group_channels, group_octets;
    Plane input, output, filter;
    int pad_top, pad_left;

    explicit Layer(const rl_conv &conv);
};

inline Layer::Layer(const rl_conv &conv) : pass(conv.pass) {
    const auto narrow = [](int64_t value) { return static_cast<int>(value); };
    const bool backward = pass == RL_DGRAD;
    const Plane x = {narrow(conv.h), narrow(conv.w)}, y = {narrow(conv.p), narrow(conv.q)};
    const int stride = narrow(conv.stride_h);
    images = narrow(conv.n);
    octets = narrow(conv.c / 8);
    group_channels = narrow(conv.c / conv.groups);
    group_octets = divide_up(group_channels, 8);
    input = backward ? y : x;
    output = backward ? x : y;
    filter = {narrow(conv.r), narrow(conv.s)};
    pad_top = narrow(backward ? conv.r - 1 - conv.pad_h : conv.pad_h);
    pad_left = narrow(backward ? conv.s - 1 - conv.pad_w : conv.pad_w);
    form = {std::max({filter.height, filter.width, 3}) | 1,
            group_octets > 4 ? round_up(group_octets, 2) : group_octets, backward ? 1 : stride,
            backward ? stride : 1};
}

} // namespace rl::groupwise
