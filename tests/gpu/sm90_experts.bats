#!/usr/bin/env bats
# sm90's grouped and gated GEMMs on a Hopper card.
# bats file_tags=untimed

load ../helper
load hopper

expect_clean() {
    sanitize "$1" "${OPTIONS[@]}" --config '128x128*' 'grouped sizes=48+0+1+150 n=200 k=136 gate=none,silu' \
        'grouped ragged=k sizes=48+0+1+150 m=136 n=136 layout=tn' 'gemm m=136 n=72 k=136 gate=silu'
    expect_no_other_skips
}

@test "ragged rows are right over several waves" {
    expect_right --all-configs 'grouped groups=40 m=2000 n=712 k=328 spread=skewed beta=1 bias=vector act=gelu'
    expect_right 'grouped groups=40 m=3000 n=712 k=712 spread=random type=bf16 layout=nn gate=silu' \
        'grouped groups=300 m=200 n=333 k=100 spread=random layout=tt out=f32 beta=1'
}

@test "ragged sums and gates are right over several waves" {
    expect_right --all-configs 'gemm m=520 n=520 k=328 gate=silu type=bf16'
    expect_right 'grouped groups=20 ragged=k m=520 n=712 k=3000 spread=skewed layout=tn type=bf16' \
        'gemm m=2504 n=1000 k=520 gate=gelu layout=nt,tn' 'gemm m=300 n=333 k=100 gate=silu layout=nn batch=3 shared=b'
}

@test "sm90 is right on random grouped cases" {
    ridgeline list --random 15 --seed "${TEST_SEED:-1}" --op grouped --size medium >cases.suite
    run ridgeline run "${OPTIONS[@]}" cases.suite
    expect_status 0
    expect_no_other_skips
}

@test "memcheck finds nothing in groups and gates" {
    expect_clean memcheck
}

@test "racecheck finds nothing in groups and gates" {
    expect_clean racecheck
}

@test "synccheck finds nothing in groups and gates" {
    expect_clean synccheck
}
