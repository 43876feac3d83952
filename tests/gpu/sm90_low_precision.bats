#!/usr/bin/env bats
# sm90's kernels for fp8, int8 and rounded fp32, on a Hopper card.
# bats file_tags=untimed

load ../helper
load hopper

# The widest tiles, whose blocks take a second tile and go round their ring.
expect_clean() {
    sanitize "$1" "${OPTIONS[@]}" --config '128x256*' 'gemm type=e4m3 scale=block m=9 n=200 k=272 batch=140' \
        'gemm type=i8 scale=row m=136 n=264 k=656' 'grouped type=e4m3 scale=block sizes=5+0+170 n=264 k=656'
}

@test "sm90's low precision is right over several waves" {
    expect_right --all-configs 'gemm type=e4m3 scale=block,row m=1500 n=3000 k=656'
    expect_right 'gemm type=e4m3 acc=f32,fast scale=row m=1300 n=4200 k=656 beta=1 bias=vector' \
        'gemm type=i8 out=i32 m=1300 n=4200 k=656' 'gemm type=f32 mul=tf32 m=1300 n=4200 k=164 layout=nt,nn'
}

@test "sm90's low precision is right in other types, layouts and results" {
    expect_right 'gemm type=e5m2 b_type=e4m3 scale=row out=e4m3,f32 m=700 n=1008 k=300 beta=1 act=gelu' \
        'gemm type=f32 mul=f16,bf16 m=1300 n=1500 k=1001 layout=tn' \
        'gemm type=i8 scale=row,block m=301 n=203 k=500 batch=5 batching=pointers'
}

@test "sm90's low precision is right under every split" {
    expect_right 'gemm type=e4m3 scale=block m=48 n=1000 k=8192' \
        'gemm type=i8 out=i32 m=64 n=128 k=40000 split_k=3 split_mode=serial,parallel,stream'
}

@test "sm90's fp8 groups and gates are right" {
    expect_right --all-configs 'gemm type=e4m3 scale=row gate=gelu m=700 n=1000 k=528' \
        'grouped type=e4m3 scale=block groups=40 m=3000 n=768 k=784 spread=random gate=none,silu'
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
