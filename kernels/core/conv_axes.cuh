// A convolution's three axes in one form, so that code for one serves all.
#pragma once

#include <ridgeline/kernel.h>

// For rl_kernel.accepts.
#define RL_CONV_AXIS_KEYS "pad stride dilation d t pad_d stride_d dilation_d pad_h_end pad_w_end pad_d_end"

namespace rl {

// `input` is x's size along it and `output` y's, in every pass.
struct ConvAxis {
    int64_t input, output, taps, pad, pad_end, stride, dilation;

    int64_t span() const { return (taps - 1) * dilation; }
    int64_t padded() const { return pad + input + pad_end; }
    // Each output reads the input at its own position and no other.
    bool is_pointwise() const { return taps == 1 && stride == 1 && pad == 0 && pad_end == 0; }
};

inline ConvAxis width_axis(const rl_conv &conv) {
    return {conv.w, conv.q, conv.s, conv.pad_w, conv.pad_w_end, conv.stride_w, conv.dilation_w};
}

inline ConvAxis height_axis(const rl_conv &conv) {
    return {conv.h, conv.p, conv.r, conv.pad_h, conv.pad_h_end, conv.stride_h, conv.dilation_h};
}

inline ConvAxis depth_axis(const rl_conv &conv) {
    return {conv.d, conv.z, conv.t, conv.pad_d, conv.pad_d_end, conv.stride_d, conv.dilation_d};
}

inline bool has_depth(const rl_conv &conv) {
    return conv.d > 1 || !depth_axis(conv).is_pointwise();
}

// Of one image of x and of y, and of one filter.
inline int64_t x_positions(const rl_conv &conv) {
    return conv.d * conv.h * conv.w;
}

inline int64_t y_positions(const rl_conv &conv) {
    return conv.z * conv.p * conv.q;
}

inline int64_t filter_positions(const rl_conv &conv) {
    return conv.t * conv.r * conv.s;
}

inline int64_t stride_product(const rl_conv &conv) {
    return conv.stride_d * conv.stride_h * conv.stride_w;
}

} // namespace rl
