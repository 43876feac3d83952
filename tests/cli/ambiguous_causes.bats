#!/usr/bin/env bats
# Faults whose wrong values, or some of them, another mistake would give too.

load ../helper

# diagnose_wgrad KEYS -DMACRO...: of a kernel for one row of pixels. The macros replace its indices.
diagnose_wgrad() {
    cat >wgrad.c <<'C'
#include <ridgeline/kernel.h>
#ifndef TAP
#define TAP s
#endif
#ifndef X_INDEX
#define X_INDEX (w * v->c + c)
#endif
#ifndef FILTER_INDEX
#define FILTER_INDEX (s * v->c + c)
#endif
#ifndef IS_PADDING
#define IS_PADDING (v->pad_w && (w < 0 || w >= v->w))
#endif
static int launch(rl_call *call) {
    const rl_conv *v = &call->problem->conv;
    const float *dy = call->a.data, *x = call->b.data;
    float *filter = call->d.data;
    for (int64_t k = 0; k < v->k; k++)
        for (int64_t s = 0; s < v->s; s++)
            for (int64_t c = 0; c < v->c; c++) {
                float sum = 0;
                for (int64_t q = 0, w = TAP - v->pad_w; q < v->q; q++, w++)
                    sum += IS_PADDING ? 0 : dy[q * v->k + k] * x[X_INDEX];
                filter[k * v->s * v->c + FILTER_INDEX] = sum;
            }
    return 0;
}
RL_KERNEL = {RL_KERNEL_HEADER, .name = "mine", .accepts = "conv type=f32 pass=wgrad pad", .target = RL_TARGET_HOST,
             .launch = launch};
C
    local macros=("${@:2}")
    CFLAGS=${macros[*]@Q} run ridgeline run "conv pass=wgrad n=1 c=8 h=1 w=20 k=8 r=1 s=3 type=f32 $1" --device host \
        --plugin wgrad.c --kernel none --no-baselines --validate-only --no-report
    expect_status 1
}

@test "a flipped filter is named" {
    diagnose_wgrad '' -DTAP=2-s
    expect_output "the filter is flipped"
}

@test "a mistake that gives the finite wrong values, but not the NaN beside them, is not named" {
    diagnose_wgrad '' -DTAP=s-2
    refute_output flipped
    expect_output "memory outside x"
}

@test "a tensor in the other layout is named" {
    diagnose_wgrad pad_w=1 '-DFILTER_INDEX=c*3+s'
    expect_output "dfilter is written as if its layout were NCHW"
    diagnose_wgrad pad_w=1 '-DX_INDEX=c*20+w'
    expect_output "x is read as if its layout were NCHW"
}

@test "padding that is read is named, and a misplaced result is not taken for that" {
    diagnose_wgrad pad_w=1 '-DIS_PADDING=w==20' '-DX_INDEX=(w+20)%20*8+c'
    expect_output "a tap that falls in the padding"
    diagnose_wgrad pad_w=1 '-DFILTER_INDEX=(s*8+c+11)%24'
    refute_output "in the padding"
    expect_output "the result is stored with a wrong index"
}
