#!/usr/bin/env bats
# The fused b2b kernels and the unfused pair, on a card.
# bats file_tags=untimed

load ../helper
load ../skips
load sanitizer

setup() {
    common_setup
    need_gpu
}

options=(--no-baselines --no-report --validate-only)
fused=(--kernel sm75 --kernel sm80 --kernel sm90 --all-configs)

expect_every_case_taken() {
    expect_status 0
    expect_no_other_skips
    expect_equal "$(ridgeline query --no-header \
        "SELECT case_key FROM results GROUP BY 1 HAVING sum(status = 'ok') = 0")" ""
}

expect_clean() {
    sanitize "$1" 'b2b m=20 k0=72 n0=136 n1=24 beta0=1 bias0=vector beta1=1' "${options[@]}" "${fused[@]}"
    expect_every_case_taken
    [[ $output != *Warning* ]] || fail "the sanitizer warns"
}

@test "every configuration is right on the edge cases" {
    ridgeline list edge | grep '^b2b' >edge.suite
    run ridgeline run edge.suite "${options[@]}" "${fused[@]}" --kernel unfused
    expect_every_case_taken
}

@test "every configuration is right when a block takes many tiles, in every type" {
    local text='b2b m=20000 k0=96 n0=264 n1=72 batch=3 beta0=1 bias0=vector act0=relu beta1=1'
    run ridgeline run "$text type=f16,bf16" "$text acc=f16" 'b2b m=40000 k0=840 n0=136 n1=35 beta0=1 out=f32' \
        'b2b m=3 k0=8 n0=8 n1=8 batch=70000' "${options[@]}" "${fused[@]}"
    expect_every_case_taken
}

@test "two GEMMs are right when the intermediate is cut by rows or by batch items" {
    run ridgeline run 'b2b m=9001 k0=520 n0=4096 n1=520 beta0=1 beta1=1' 'b2b m=2048 k0=520 n0=4096 n1=520 batch=3 act0=silu' \
        "${options[@]}" --kernel sm80 --kernel sm90 --config two_gemms
    expect_every_case_taken
}

@test "every configuration is right on random cases" {
    ridgeline list --random 30 --seed "${TEST_SEED:-1}" --op b2b --size medium >random.suite
    run ridgeline run random.suite "${options[@]}" "${fused[@]}"
    expect_status 0
    expect_no_other_skips
}

@test "memcheck finds nothing" {
    expect_clean memcheck
}

@test "racecheck finds nothing" {
    expect_clean racecheck
}

@test "synccheck finds nothing" {
    expect_clean synccheck
}
