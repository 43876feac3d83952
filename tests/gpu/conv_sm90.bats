#!/usr/bin/env bats
# The convolution kernels of sm90, on the card.
# bats file_tags=untimed

load ../helper
load ../skips
load sanitizer

options=(--kernel sm90 --no-baselines --no-report --validate-only)
halo='conv n=1 c=72 h=16 w=48 k=128 r=3 s=3 pad=1'
phases='conv pass=dgrad n=2 c=72 h=10 w=12 k=72 r=3 s=3 pad=1 stride=2'
split='conv pass=wgrad n=2 c=72 h=10 w=12 k=72 r=2 s=2 layout=nchw split_k=3'

setup() {
    common_setup
    need_gpu
    need_plugin cuda/sm90
    if ridgeline list --configs "$halo" | grep -q 'needs compute capability 9.0'; then skip "not a Hopper card"; fi
}

expect_right() {
    run ridgeline run "${options[@]}" "$@"
    expect_status 0
    expect_no_other_skips
}

# expect_clean TOOL ARGUMENTS...
expect_clean() {
    sanitize "$1" "${options[@]}" "${@:2}"
    expect_no_other_skips
}

@test "the corner cases are right" {
    ridgeline list edge | grep '^conv' >edge.suite
    expect_right edge.suite
}

@test "random cases are right" {
    ridgeline list --random 60 --seed "${TEST_SEED:-1}" --op conv --size medium >random.suite
    expect_right random.suite
}

@test "every configuration is right over several waves" {
    expect_right --all-configs 'conv n=8 c=136 h=56 w=56 k=136 r=3 s=3 pad=1 stride=2 pass=fprop,dgrad,wgrad' \
        'conv n=8 c=136 h=60 w=72 k=56 r=3 s=3 pad=1 layout=nchw type=f32 mul=f16 pass=fprop,dgrad'
}

@test "memcheck finds nothing in the implicit GEMM" {
    expect_clean memcheck "$phases" "$split split_mode=serial,parallel"
}

@test "memcheck finds nothing in the halo kernel" {
    expect_clean memcheck "$halo layout=nhwc,nchw" --config 'halo*' --all-configs
}

@test "racecheck finds nothing in the implicit GEMM" {
    expect_clean racecheck "$phases" --config 128x128
}

@test "racecheck finds nothing in the halo kernel" {
    expect_clean racecheck "$halo layout=nchw" --config 'halo*_nchw'
}

@test "synccheck finds nothing" {
    expect_clean synccheck "$phases" "$halo"
}

@test "every configuration is right in three dimensions" {
    expect_right --all-configs \
        'conv n=2 c=72 d=5 h=20 w=40 k=136 t=3 r=3 s=3 pad=1 pad_d=2 pad_d_end=0 pass=fprop,dgrad,wgrad layout=nhwc,nchw' \
        'conv n=2 c=72 d=7 h=20 w=21 k=72 t=3 r=3 s=3 pad_h_end=1 pad_w_end=1 stride=2 stride_d=2 pass=fprop,dgrad,wgrad'
}
