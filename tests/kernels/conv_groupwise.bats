#!/usr/bin/env bats
# The tensor-core kernels for depthwise and grouped layers, on the emulator.

load ../helper
load emulated
load ../groupwise

# expect_groupwise_right FAMILY ARGUMENTS...: it takes every case with those kernels, and is right.
expect_groupwise_right() {
    expect_right --kernel "$@"
    expect_equal "$(rows 'DISTINCT case_key, config, reason' "status <> 'ok' OR config NOT GLOB 'groupwise_*'")" ""
}

@test "every compiled form is right in every pass and stride" {
    every_form 'n=1 h=5 w=3' >forms.suite
    expect_groupwise_right sm90 forms.suite
}

@test "every tiling on offer is right, with ragged channels, columns and images" {
    expect_groupwise_right sm90 --all-configs \
        'conv n=3 c=24 h=10 w=19 k=24 groups=24 r=5 s=5 pad=2 pass=fprop,wgrad' \
        'conv n=1 c=40 h=23 w=9 k=40 groups=10 r=3 s=3 pad=1 stride=2 pass=dgrad,wgrad'
}

@test "the whole epilogue is right, and the kernels are sm80's default too" {
    local layer='conv n=1 c=16 h=3 w=5 k=16 groups=8 r=3 s=3 pad=1 alpha=0.5 beta=2 pass=fprop,wgrad'
    expect_groupwise_right sm80 "$layer bias=vector act=relu out=bf16,f32" "$layer act=gelu out=f16,f32"
}

@test "padding wider than the filter, no padding and a single pixel are right" {
    expect_groupwise_right sm90 \
        'conv n=2 c=8 h=2 w=1 k=8 groups=8 r=2 s=1 pad=4 stride=1,2 pass=fprop,dgrad,wgrad' \
        'conv n=2 c=8 h=8 w=7 k=8 groups=2 r=7 s=7 stride=2 pass=fprop,dgrad,wgrad'
}

@test "wgrad obeys split_k=1" {
    expect_groupwise_right sm90 'conv pass=wgrad n=3 c=8 h=9 w=20 k=8 groups=8 r=3 s=3 split_k=1'
    expect_equal "$(rows 'DISTINCT split_k' 1)" 1
}

@test "random layers are right" {
    random_layers 12 2 10 >random.suite
    expect_groupwise_right sm90 random.suite --seed "${TEST_SEED:-1}"
}

@test "sm90 names what a layer with groups lacks, and sm80 takes it another way" {
    local layer='conv n=1 c=16 h=6 w=6 k=16 groups=16 r=3 s=3'
    expect_right --kernel sm80 --kernel sm90 "$layer" "$layer layout=nchw" "$layer dilation=2"
    expect_equal "$(rows 'DISTINCT reason' "status = 'skipped'" | sort)" \
        "takes groups only with layout=nhwc
takes groups only with no dilation"
    expect_equal "$(rows 'DISTINCT status' "kernel = 'sm80'")" ok
}
