// The conv operation.
#pragma once

#include <ridgeline/kernel.h>

#define SM90_CONV_KEYS                                                                                       \
    "conv type out mul filter_type pass pad stride dilation groups layout alpha beta bias "                  \
    "act=none,relu,gelu,silu split_k split_mode"

namespace rl::sm90 {

int list_conv(rl_call *call);
int plan_conv(rl_call *call);

} // namespace rl::sm90
