#!/usr/bin/env bats
# Faults whose wrong values another mistake would give too.

load ../helper

# diagnose_wgrad TAP: of a kernel that reads x at column q + TAP, where s is right.
diagnose_wgrad() {
    cat >wgrad.c <<C
#include <ridgeline/kernel.h>
static int launch(rl_call *call) {
    const rl_conv *v = &call->problem->conv;
    const float *dy = call->a.data, *x = call->b.data;
    float *filter = call->d.data;
    for (int64_t k = 0; k < v->k; k++)
        for (int64_t s = 0; s < v->s; s++)
            for (int64_t c = 0; c < v->c; c++) {
                float sum = 0;
                for (int64_t q = 0; q < v->q; q++)
                    sum += dy[q * v->k + k] * x[(q + $1) * v->c + c];
                filter[(k * v->s + s) * v->c + c] = sum;
            }
    return 0;
}
RL_KERNEL = {RL_KERNEL_HEADER, .name = "mine", .accepts = "conv type=f32 pass=wgrad s", .target = RL_TARGET_HOST,
             .launch = launch};
C
    run ridgeline run 'conv pass=wgrad n=1 c=8 h=1 w=20 k=8 r=1 s=3 type=f32' --device host --plugin wgrad.c \
        --kernel none --no-baselines --validate-only --no-report
    expect_status 1
}

@test "a flipped filter is named" {
    diagnose_wgrad '2 - s'
    expect_output "the filter is flipped"
}

@test "a mistake that gives the finite wrong values, but not the NaN beside them, is not named" {
    diagnose_wgrad 's - 2'
    refute_output flipped
    expect_output "memory outside x"
}
