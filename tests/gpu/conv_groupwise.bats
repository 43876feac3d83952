#!/usr/bin/env bats
# The tensor-core kernels for depthwise and grouped layers, on a card.
# bats file_tags=untimed

load ../helper
load ../groupwise
load sanitizer

options=(--kernel sm80 --no-baselines --no-report --validate-only)

setup() {
    common_setup
    need_gpu
    if ! ridgeline list --configs 'conv n=1 c=8 h=4 w=4 k=8 groups=8 r=3 s=3' | grep -q groupwise_; then
        skip "needs compute capability 8.0"
    fi
}

# A card with little shared memory gives the widest groups to the implicit GEMM.
expect_all_taken() {
    expect_status 0
    expect_equal "$(ridgeline query --no-header "SELECT DISTINCT case_key, config, reason FROM latest
        WHERE status <> 'ok' OR config NOT GLOB 'groupwise_*' AND params ->> 'c' + 0 <= 32 * (params ->> 'groups')")" ""
}

@test "every compiled form is right in every pass and stride" {
    every_form 'n=5 h=30 w=21' >forms.suite
    run ridgeline run forms.suite "${options[@]}"
    expect_all_taken
}

@test "every tiling on offer is right on random layers" {
    random_layers 6 20 40 >random.suite
    run ridgeline run random.suite "${options[@]}" --all-configs --config 'groupwise_*'
    expect_status 0
    [ "$(ridgeline query --no-header "SELECT count(*) FROM latest WHERE status = 'ok'")" -ge 12 ]
}

@test "memcheck and racecheck find nothing" {
    local tool
    for tool in memcheck racecheck; do
        sanitize $tool "${options[@]}" \
            'conv n=3 c=24 h=10 w=9 k=24 groups=24 r=5 s=5 pad=2 beta=1 pass=fprop,wgrad' \
            'conv n=1 c=48 h=9 w=9 k=48 groups=2 r=3 s=2 stride=2 pass=fprop,dgrad,wgrad'
        expect_all_taken
    done
}
