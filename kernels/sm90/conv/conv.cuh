// The conv operation.
#pragma once

#include "core/conv_axes.cuh"

#define SM90_CONV_KEYS                                                                                       \
    "conv type out mul filter_type pass " RL_CONV_AXIS_KEYS                                                  \
    " groups layout alpha beta bias act=none,relu,gelu,silu split_k split_mode"

namespace rl::sm90 {

int list_conv(rl_call *call);
int plan_conv(rl_call *call);

} // namespace rl::sm90
