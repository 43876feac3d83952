#!/usr/bin/env bats
# sm90's grouped and gated GEMMs on the emulator.

load ../helper
load emulated

# No case may be declined.
expect_sm90_right() {
    expect_right --kernel sm90 "$@"
    expect_equal "$(rows 'DISTINCT status' 1)" ok
}

@test "every way to share out ragged rows is right on empty, one-row and long groups" {
    expect_sm90_right --all-configs 'grouped sizes=0+17+1+0+100+0 n=136 k=16 type=bf16'
    expect_equal "$(rows "max(config GLOB '*_1x2*'), max(config GLOB '*_claimed'), min(config GLOB '*_ragged*')" 1)" $'1\t1\t1'
}

@test "ragged rows are right in every layout, with a gate, and through a long sum" {
    expect_sm90_right 'grouped sizes=5+0+70 n=72 k=24 type=bf16 layout=nn,tt gate=none,silu alpha=0.5' \
        'grouped sizes=70+3+9+1+2 n=8 k=840 type=bf16' 'grouped sizes=3+0+70 n=13 k=19 layout=nn gate=gelu out=f32'
}

@test "ragged rows are right with every epilogue, without k, and in more groups than a warp has lanes" {
    expect_sm90_right 'grouped groups=70 m=20 n=24 k=8 spread=skewed type=bf16 beta=1 bias=vector act=relu,silu' \
        'grouped sizes=3+0+70 n=13 k=0,19 beta=2 act=gelu offset=1'
}

@test "ragged sums are right where groups end inside a step, on one, or are empty" {
    expect_sm90_right 'grouped ragged=k sizes=3+0+70+64+1 m=72 n=40 layout=tn,nt type=bf16' \
        'grouped ragged=k sizes=3+0+70 m=9 n=7 layout=tn beta=1 act=silu' 'grouped ragged=k sizes=0+0 m=7 n=5 beta=1'
}

@test "a gate is right in every layout, batch and result" {
    expect_sm90_right --all-configs 'gemm m=70 n=72 k=24 gate=silu type=bf16'
    expect_sm90_right 'gemm m=9 n=72,13 k=24 gate=silu layout=tn type=bf16 batch=2 batching=pointers' \
        'gemm m=9 n=72 k=0,72 gate=gelu out=f32 alpha=2'
}

@test "sm90 takes a shared operand, in place or copied, and SiLU in every operation" {
    expect_sm90_right 'gemm m=70 n=72 k=200,203 batch=2 batching=pointers shared=a,b act=silu split_k=1' \
        'gemm m=9 n=72 k=24 batch=2 shared=a,b gate=silu' 'b2b m=9 k0=16 n0=72 n1=8 act0=silu act1=silu' \
        'conv n=1 c=16 h=5 w=5 k=16 r=3 s=3 pad=1 act=silu'
}
