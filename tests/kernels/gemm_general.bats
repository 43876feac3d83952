#!/usr/bin/env bats
# The general kernels of sm80 and simt on the emulator: low precision, gates and groups.

load ../helper
load emulated

expect_both_right() {
    expect_right --kernel sm80 --kernel simt --all-configs "$@"
    expect_equal "$(rows 'DISTINCT kernel' "status = 'ok' AND config GLOB 'general_*'" | sort | xargs)" "simt sm80"
}

@test "the general kernels are right in every 8-bit type, scale and result" {
    expect_both_right \
        'gemm m=19 n=24 k=144 split_k=1 type=e4m3 b_type=e4m3,e5m2 scale=tensor out=e4m3 beta=1' \
        'gemm m=19 n=21 k=37 split_k=1 type=e5m2 b_type=e4m3,e5m2 scale=row layout=tn offset=1 act=silu' \
        'gemm m=9 n=136 k=150 split_k=1 type=e4m3,i8 scale=block layout=nn' \
        'gemm m=5 n=7 k=1100 split_k=1 type=i8 out=i32 beta=1 act=relu'
}

@test "fp32 reaches sm80's tensor cores in each narrower type" {
    expect_right --kernel sm80 'gemm m=19 n=70 k=37 type=f32 mul=tf32,f16,bf16 layout=nt,tn'
    expect_equal "$(rows 'DISTINCT status' 1)" ok
}

@test "simt takes int4 weights with any size of group" {
    expect_right --kernel simt 'gemm m=3 n=9 k=37 b_type=i4 group_size=5 zero_points=no,yes layout=nt,nn'
    expect_equal "$(rows 'DISTINCT status' 1)" ok
}

@test "the general kernels are right with a gate" {
    expect_both_right 'gemm m=9 n=67,72 k=40 gate=silu layout=nn alpha=0.5' \
        'gemm m=9 n=80 k=136 gate=gelu type=e4m3 scale=block'
}

@test "the general kernels split integer sums, scale blocks and gates" {
    expect_right --kernel sm80 --kernel simt \
        'gemm m=9 n=10 k=72 type=i8 out=i32 split_k=3 split_mode=serial,parallel' \
        'gemm m=9 n=16 k=200 type=e4m3 scale=block gate=silu split_k=3 split_mode=stream'
    expect_equal "$(rows 'DISTINCT status, split_k' 1)" $'ok\t3'
}

@test "the general kernels are right on empty, one-row and long groups" {
    expect_both_right 'grouped sizes=0+1+0+34+0 n=16 k=24 type=bf16 layout=nt,nn' \
        'grouped groups=9 m=4 n=9 k=8 spread=random gate=silu type=f16 layout=tt' \
        'grouped sizes=3+0+70 m=16 n=8 ragged=k layout=tn beta=1 type=f16,bf16' \
        'grouped sizes=3+0+150+1 m=9 n=8 ragged=k type=e4m3 scale=block'
}

@test "every warp family takes a shared operand, in place or copied" {
    expect_right --kernel simt --kernel sm70 --kernel sm75 --kernel sm80 \
        'gemm m=9 n=8 k=16,17 batch=2 batching=pointers shared=a,b act=silu split_k=2'
}

@test "every configuration is right on random grouped cases" {
    expect_right_on_random grouped 3
}

@test "sm80 declines fp8 before Ada, with the reason" {
    RIDGELINE_EMULATOR_CARD=a100 run ridgeline list --configs --device host --kernel sm80 'gemm m=8 n=8 k=16 type=e4m3'
    expect_output "needs compute capability 8.9 for fp8, the card has 8.0"
    RIDGELINE_EMULATOR_CARD=rtx4090 run ridgeline list --configs --device host --kernel sm80 'gemm m=8 n=8 k=16 type=e4m3'
    expect_output "general_128x64x128_s4"
}
