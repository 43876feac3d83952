#!/usr/bin/env bats
# Faults whose wrong values, or some of them, another mistake would give too.

load ../helper

# diagnose CASE -DMACRO...: of faulty.c.
diagnose() {
    local macros=("${@:2}")
    CFLAGS=${macros[*]@Q} run ridgeline run "$1" --device host --plugin faulty.c --kernel none --no-baselines \
        --validate-only --no-report
    expect_status 1
}

# diagnose_wgrad KEYS -DMACRO...: of a kernel for one row of pixels. The macros replace its indices.
diagnose_wgrad() {
    cat >faulty.c <<'C'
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
    diagnose "conv pass=wgrad n=1 c=8 h=1 w=20 k=8 r=1 s=3 type=f32 $1" "${@:2}"
}

# diagnose_grouped B_GROUP FACTOR: expressions for whose B a row takes, and for what scales its sum.
diagnose_grouped() {
    cat >faulty.c <<'C'
#include <ridgeline/kernel.h>
static int launch(rl_call *call) {
    const rl_gemm *g = &call->problem->gemm;
    const float *a = call->a.data, *b = call->b.data;
    const int32_t *offsets = call->offsets.data;
    float *d = call->d.data;
    for (int64_t group = 0; group < call->problem->grouped.groups; group++)
        for (int64_t m = offsets[group]; m < offsets[group + 1]; m++)
            for (int64_t n = 0; n < g->n; n++) {
                float sum = 0;
                for (int64_t k = 0; k < g->k; k++)
                    sum += a[m * g->k + k] * b[(B_GROUP) * call->b.batch_stride + n * g->k + k];
                d[m * g->n + n] = (FACTOR) * sum;
            }
    return 0;
}
RL_KERNEL = {RL_KERNEL_HEADER, .name = "mine", .accepts = "grouped type=f32", .target = RL_TARGET_HOST, .launch = launch};
C
    diagnose 'grouped groups=8 m=64 n=24 k=48 type=f32' "-DB_GROUP=$1" "-DFACTOR=$2"
}

# diagnose_scaled K A_BLOCK B_BLOCK: expressions for the blocks of k whose scales it takes.
diagnose_scaled() {
    cat >faulty.c <<'C'
#include <ridgeline/kernel.h>
static double e4m3(uint8_t bits) {
    int exponent = bits >> 3 & 15, fraction = bits & 7;
    return (exponent ? (8 + fraction) << exponent : fraction << 1) / (bits & 128 ? -1024.0 : 1024.0);
}
static int launch(rl_call *call) {
    const rl_gemm *g = &call->problem->gemm;
    const uint8_t *a = call->a.data, *b = call->b.data;
    const float *a_scale = call->a_scale.data, *b_scale = call->b_scale.data;
    float *d = call->d.data;
    for (int64_t m = 0; m < g->m; m++)
        for (int64_t n = 0; n < g->n; n++) {
            double sum = 0;
            for (int64_t k = 0; k < g->k; k++)
                sum += e4m3(a[m * g->k + k]) * a_scale[(A_BLOCK) * g->m + m] * e4m3(b[n * g->k + k]) * b_scale[B_BLOCK];
            d[m * g->n + n] = (float)sum;
        }
    return 0;
}
RL_KERNEL = {RL_KERNEL_HEADER, .name = "mine", .accepts = "gemm type=e4m3 scale=block out=f32", .target = RL_TARGET_HOST,
             .launch = launch};
C
    diagnose "gemm m=16 n=48 k=$1 type=e4m3 scale=block out=f32" "-DA_BLOCK=$2" "-DB_BLOCK=$3"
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

@test "what holds for one group is not said of every group" {
    diagnose_grouped 0 1
    expect_output "every group uses the first group's B"
    diagnose_grouped 'group % 7' 1
    expect_output "Cause: the wrong rows use the B of the first group"
}

@test "a factor that only some outputs have is not said of all" {
    diagnose_grouped group 0.75f
    expect_output "Cause: the sum is scaled by 0.75"
    diagnose_grouped group 'n == 5 ? 0.75f : 1'
    expect_output "in the wrong outputs, the sum is scaled by 0.75"
    diagnose_grouped group 'm % 2 ? 0.75f : 1'
    refute_output "Cause: the sum is scaled"
}

@test "a bias that is read past its end is not said to be left out" {
    cat >faulty.c <<'C'
#include <ridgeline/kernel.h>
static int launch(rl_call *call) {
    const rl_gemm *g = &call->problem->gemm;
    const float *a = call->a.data, *b = call->b.data, *bias = call->c.data;
    float *d = call->d.data;
    for (int64_t m = 0; m < g->m; m++)
        for (int64_t n = 0; n < g->n; n++) {
            float sum = 0;
            for (int64_t k = 0; k < g->k; k++)
                sum += a[m * g->k + k] * b[n * g->k + k];
            d[m * g->n + n] = sum + bias[g->n + n];
        }
    return 0;
}
RL_KERNEL = {RL_KERNEL_HEADER, .name = "mine", .accepts = "gemm type=f32 beta bias", .target = RL_TARGET_HOST,
             .launch = launch};
C
    diagnose 'gemm m=24 n=32 k=64 type=f32 beta=1 bias=vector'
    refute_output "is not added"
    expect_output "memory outside C"
}

@test "a scale that is held too long is not taken for a wrong block size" {
    diagnose_scaled 512 'k / 256 * 2' 'k / 128'
    expect_output "Cause: A_scale is loaded only once for every 256 along k, and changes every 128"
}

@test "one wrong scale is not taken for ignored scales or for repeated terms" {
    for k in 528 656; do
        diagnose_scaled "$k" 'k / 128' '(k < g->k - 16 ? k : k - 128) / 128'
        refute_output "is ignored"
        refute_output "are added twice"
    done
}
