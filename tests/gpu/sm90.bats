#!/usr/bin/env bats
# The sm90 family's GEMM on a Hopper card.
# bats file_tags=untimed

load ../helper
load hopper

# expect_clean TOOL CONFIG CASE...
expect_clean() {
    sanitize "$1" "${OPTIONS[@]}" --config "$2" "${@:3}"
    expect_no_other_skips
}

# expect_clean_in_every_design TOOL
expect_clean_in_every_design() {
    expect_clean "$1" '*x*' 'gemm m=72 n=136 k=200' 'gemm m=48 n=40 k=1000 split_k=3 split_mode=serial,parallel'
    expect_clean "$1" 160x128_swapped 'gemm m=203 n=136 k=520 split_k=1'
    expect_clean "$1" 128x256 'gemm m=136 n=264 k=520 split_k=1'
}

@test "sm90 is right on the small edge cases with every candidate" {
    ridgeline list edge --tag small | grep '^gemm' >cases.suite
    expect_right cases.suite --all-configs
}

@test "sm90 is right past a grid's limits and past 2^31 elements" {
    expect_right 'gemm m=16 n=16 k=8 batch=70001 batching=strided,pointers' 'gemm m=2097153 n=2 k=2' \
        'gemm m=8400000 n=8 k=256' 'gemm m=8400000 n=256 k=8 type=bf16'
}

@test "sm90 is right over several waves, in every layout and type" {
    expect_right --all-configs 'gemm m=2504 n=3000 k=520 layout=nt,nn,tn,tt' \
        'gemm m=2504 n=3000 k=136 type=bf16 beta=1 bias=vector act=relu' 'gemm m=2501 n=3001 k=64' \
        'gemm m=2504 n=3000 k=520 acc=f16' 'gemm m=2501 n=3000 k=1096 layout=nn beta=1 bias=vector'
}

@test "sm90 is right with every kind of epilogue" {
    expect_right --all-configs 'gemm m=1304 n=2600 k=200 alpha=0.5 beta=-2 out=f16,f32' \
        'gemm m=1301 n=2599 k=200 out=f32 beta=1 bias=vector act=relu' \
        'gemm m=1304 n=2600 k=200 beta=1 bias=vector act=gelu' 'gemm m=304 n=200 k=200 batch=70 batching=pointers'
}

@test "sm90 splits k exactly as it is told" {
    expect_right --all-configs 'gemm m=264 n=520 k=2056 beta=1 split_k=2,7 split_mode=serial,parallel,stream'
    expect_equal "$(ridgeline query --no-header "SELECT count(*) FROM latest WHERE
        split_k != params ->> 'split_k' OR split_mode != params ->> 'split_mode'")" 0
}

@test "sm90 is right when it chooses its own split" {
    expect_right --all-configs 'gemm m=72 n=136 k=20000 layout=nt,tn' 'gemm m=16 n=1000 k=4096 out=f32'
}

@test "sm90 is right on random cases" {
    ridgeline list --random 150 --seed 90 --op gemm --size medium >cases.suite
    run ridgeline run "${OPTIONS[@]}" cases.suite
    expect_status 0
    expect_no_other_skips
    [ "$(ridgeline query --no-header "SELECT count(*) FROM latest WHERE status = 'ok'")" -ge 50 ]
}

@test "sm90 is clean under memcheck" {
    expect_clean memcheck '*x*' 'gemm m=130 n=67 k=101 layout=nn,tt beta=1' 'gemm m=72 n=136 k=200 batch=3' \
        'gemm m=48 n=40 k=1000 split_k=3 split_mode=serial,parallel,stream'
    expect_clean memcheck 80x128_swapped 'gemm m=203 n=136 k=200 beta=1 bias=vector'
    expect_clean memcheck tiny 'gemm m=3 n=67 k=37 layout=nt,tn beta=1 batch=3'
}

@test "sm90 is clean under racecheck" {
    expect_clean_in_every_design racecheck
}

@test "sm90 is clean under synccheck" {
    expect_clean_in_every_design synccheck
}
