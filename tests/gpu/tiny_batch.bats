#!/usr/bin/env bats
# The kernels for huge batches of tiny matrices, on a card.
# bats file_tags=untimed

load ../helper
load ../skips
load sanitizer

setup() {
    common_setup
    need_gpu
}

OPTIONS=(--kernel simt --kernel sm80 --config 'tiny_batch*' --no-baselines --no-report --validate-only)

@test "huge batches of tiny matrices are right" {
    run ridgeline run "${OPTIONS[@]}" 'gemm m=16 n=16 k=8 batch=20001 layout=nn type=f16,f32' \
        'gemm m=5 n=7 k=3 batch=9001 layout=tt type=bf16,f32 beta=1' \
        'gemm m=72 n=40 k=50 batch=301 layout=tn batching=pointers type=f16,f32 beta=1 bias=vector act=gelu'
    expect_status 0
    expect_equal "$(ridgeline query --no-header "SELECT count(DISTINCT case_key) FROM latest WHERE status = 'ok'")" 6
}

@test "the tiny-batch kernels are clean under memcheck and racecheck" {
    local tool
    for tool in memcheck racecheck; do
        sanitize "$tool" "${OPTIONS[@]}" 'gemm m=5,24 n=m k=m batch=31 layout=nn type=f16,f32'
    done
}
