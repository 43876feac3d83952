/* `padded`: what an expert does about ragged sizes. The matrices that tensor cores cannot take are copied
 * into aligned scratch, cuBLASLt multiplies, and the result is copied back. All of it is timed. */
#include "baselines/lt/plugin.h"

static const route base = {.pads = true};

static int list(rl_call *call) {
    const product whole = product_of_gemm(call);
    const sequence steps = sequence_plan(&whole, base, &(arena){0});
    const bool pads_output = steps.core.n != whole.n || !matrix_is_aligned(&whole.d, 16);
    if (steps.a < COPIED && steps.b < COPIED && !pads_output)
        return rl_fail(call, "every row is aligned to 16 bytes already, so there is nothing to pad");
    return lt_list(call, base);
}

static int list_named(rl_call *call, const char *name) {
    return lt_list_named(call, base, name);
}

RL_KERNEL = {
    RL_KERNEL_HEADER, .name = "padded",         .accepts = EVERY_GEMM, .role = RL_ROLE_YARDSTICK,
    .list = list,     .list_named = list_named, LT_FUNCTIONS,
};
