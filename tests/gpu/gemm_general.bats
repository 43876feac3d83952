#!/usr/bin/env bats
# Low precision, gates and groups in sm80 and simt, on a card.
# bats file_tags=untimed

load ../helper
load ../skips
load sanitizer

setup() {
    common_setup
    need_gpu
    need_plugin cuda/simt
}

options=(--kernel sm80 --kernel simt --no-baselines --no-report --validate-only)

expect_simt_ran_every_case() {
    expect_status 0
    expect_no_other_skips
    expect_equal "$(ridgeline query --no-header "SELECT DISTINCT status FROM latest WHERE kernel = 'simt'")" ok
}

@test "the general kernels are right over long sums in low precision" {
    run ridgeline run "${options[@]}" --all-configs \
        'gemm m=300 n=264 k=4200 type=e4m3 b_type=e4m3,e5m2 scale=block split_k=1' \
        'gemm m=130 n=264 k=20000 type=i8 out=i32 split_k=1,7' \
        'gemm m=300 n=261 k=4097 type=f32 mul=tf32,bf16 layout=tn split_k=1'
    expect_simt_ran_every_case
}

@test "the general kernels are right on uneven groups" {
    run ridgeline run "${options[@]}" --all-configs \
        'grouped groups=65535 m=300 n=16 k=16 spread=random type=bf16' \
        'grouped groups=16 m=3000 n=272 k=520 spread=skewed type=e4m3 scale=block gate=silu' \
        'grouped groups=16 m=264 n=200 k=5000 ragged=k spread=skewed layout=tn type=f16,i8'
    expect_simt_ran_every_case
}

@test "grouped is right on random cases" {
    ridgeline list --random 8 --seed 80 --op grouped --size medium >cases.suite
    run ridgeline run "${options[@]}" cases.suite
    expect_status 0
    expect_no_other_skips
    [ "$(ridgeline query --no-header "SELECT count(*) FROM latest WHERE status = 'ok'")" -ge 6 ]
}

@test "the general kernels are clean under memcheck and racecheck" {
    sanitize memcheck "${options[@]}" \
        'gemm m=130 n=67 k=301 layout=tt type=e4m3 scale=block out=e4m3 beta=1 offset=1' \
        'grouped sizes=0+1+140+0 n=72 k=136 gate=silu layout=nn type=bf16'
    expect_simt_ran_every_case
    sanitize racecheck "${options[@]}" 'grouped sizes=3+0+150 m=20 n=24 ragged=k type=f32 mul=tf32'
    expect_simt_ran_every_case
}
