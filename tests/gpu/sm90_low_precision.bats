#!/usr/bin/env bats
# sm90's kernels for fp8, int8 and rounded fp32, on a Hopper card.
# bats file_tags=untimed

load ../helper
load ../skips
load sanitizer

setup() {
    common_setup
    need_gpu
    need_plugin cuda/sm90
    run ridgeline list --configs 'gemm m=64 n=64 k=64'
    [[ $output != *"needs compute capability 9.0 exactly"* ]] || skip "the card is not a Hopper"
}

OPTIONS=(--kernel sm90 --no-baselines --no-report --validate-only)

# expect_right CASE|OPTION... Every case runs, and every candidate that is tried is right.
expect_right() {
    run ridgeline run "${OPTIONS[@]}" "$@"
    expect_status 0
    expect_equal "$(ridgeline query --no-header "SELECT DISTINCT status FROM latest")" ok
}

expect_clean() {
    sanitize "$1" "${OPTIONS[@]}" --config '128x256*' 'gemm type=e4m3 scale=block m=9 n=200 k=272 batch=140' \
        'gemm type=i8 scale=row m=136 n=264 k=656' 'grouped type=e4m3 scale=block sizes=5+0+170 n=264 k=272'
    sanitize "$1" "${OPTIONS[@]}" 'gemm type=e4m3 scale=row m=48 n=40 k=1024 split_k=3 split_mode=serial,parallel' \
        'gemm type=f32 mul=tf32 m=70 n=140 k=164 layout=nn' 'gemm type=e4m3 scale=block gate=silu m=70 n=256 k=272'
}

@test "sm90's low precision is right over several waves, with every candidate" {
    expect_right --all-configs 'gemm type=e4m3 scale=block m=2500 n=3000 k=656' \
        'gemm type=e4m3 acc=f32,fast scale=row m=1300 n=4200 k=1168 beta=1 bias=vector' \
        'gemm type=i8 out=i32 m=1300 n=4200 k=1168' 'gemm type=f32 mul=tf32 m=1300 n=4200 k=420 layout=nt,nn'
}

@test "sm90's low precision is right in every type, layout and result" {
    expect_right 'gemm type=e5m2 b_type=e4m3 scale=row out=e4m3,f32 m=1300 n=2608 k=300 beta=1 bias=vector,matrix act=gelu' \
        'gemm type=f32 mul=tf32,f16,bf16 m=2500 n=3000 k=1001 layout=tn' \
        'gemm type=i8 scale=row,block m=301 n=203 k=500 batch=5 batching=pointers'
}

@test "sm90's low precision is right under every split" {
    expect_right --all-configs 'gemm type=e4m3 scale=block m=48 n=1000 k=8192' \
        'gemm type=i8 out=i32 m=64 n=128 k=40000 split_k=3 split_mode=serial,parallel,stream'
}

@test "sm90's fp8 groups and gates are right" {
    expect_right --all-configs 'grouped type=e4m3 scale=block groups=40 m=6000 n=1536 k=784 spread=random gate=none,silu' \
        'gemm type=e4m3 scale=row gate=gelu m=1300 n=2600 k=528'
}

@test "sm90's low precision is clean under memcheck" {
    expect_clean memcheck
}

@test "sm90's low precision is clean under racecheck" {
    expect_clean racecheck
}

@test "sm90's low precision is clean under synccheck" {
    expect_clean synccheck
}
