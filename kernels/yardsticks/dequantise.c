/* `dequantise`: int4 weights with the vendor's library alone. Every launch widens them to 16 bits, and
 * cuBLASLt multiplies. That is slower than never having quantised them, so it is shown but is no baseline. */
#include "baselines/lt/plugin.h"

#define INT4_KEYS " b_type=i4 group_size zero_points"

static int list(rl_call *call) {
    return lt_list(call, (route){0});
}

static int list_named(rl_call *call, const char *name) {
    return lt_list_named(call, (route){0}, name);
}

RL_KERNEL = {
    RL_KERNEL_HEADER,
    .name = "dequantise",
    .accepts = EVERY_GEMM INT4_KEYS "; " EVERY_GROUPED INT4_KEYS,
    .role = RL_ROLE_YARDSTICK,
    .list = list,
    .list_named = list_named,
    LT_FUNCTIONS,
};
