#!/usr/bin/env bats
# The GEMM of sm80 and sm90 on int4 weights, on a card.
# bats file_tags=untimed

load ../helper
load ../skips
load sanitizer

setup() {
    common_setup
    need_gpu
    run ridgeline list --configs 'gemm b_type=i4 m=1 n=64 k=128'
    [[ $output == *int4_* ]] || skip "the card is older than Ampere"
}

OPTIONS=(--kernel sm80 --kernel sm90 --no-baselines --no-report --validate-only)

@test "int4 weights are right in every tiling" {
    run ridgeline run "${OPTIONS[@]}" --all-configs 'gemm b_type=i4 m=1,30,250 n=520 k=2120' \
        'gemm b_type=i4 m=13,90 n=201 k=1001 type=bf16 layout=tn group_size=32 zero_points=yes beta=1 act=silu' \
        'gemm b_type=i4 m=48 n=520 k=1024 batch=3 batching=pointers out=f32'
    expect_status 0
    expect_no_other_skips
    expect_equal "$(ridgeline query --no-header "SELECT count(DISTINCT case_key) FROM latest WHERE status = 'ok'")" 6
}

@test "the int4 kernels are clean under the sanitizers" {
    local tool
    for tool in memcheck racecheck; do
        sanitize "$tool" "${OPTIONS[@]}" 'gemm b_type=i4 m=3,70 n=70 k=600 zero_points=yes split_k=2'
    done
}
