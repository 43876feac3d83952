#!/usr/bin/env bats
# The implicit GEMMs of sm80, sm75, sm70 and simt, on the emulator.

load ../helper
load emulated

families=(--kernel sm80 --kernel sm75 --kernel sm70 --kernel simt)

expect_implicit_right() {
    expect_right "${families[@]}" --config '[0-9]*' "$@"
    [ -n "$(rows kernel "status = 'ok'")" ] || fail "nothing ran"
}

@test "every configuration is right in every pass and layout" {
    expect_implicit_right --all-configs \
        'conv n=2 c=24 h=6 w=4 k=40 r=3 s=2 pad=1 stride_h=2 split_k=1 layout=nhwc,nchw pass=fprop,dgrad,wgrad'
}

@test "every type is right" {
    local shape='conv n=1 c=16 h=5 w=4 k=24 r=2 s=2 split_k=1'
    expect_implicit_right "$shape layout=nhwc,nchw pass=fprop,wgrad type=bf16" \
        "$shape layout=nhwc,nchw pass=fprop,wgrad acc=f16" \
        "$shape layout=nchw pass=fprop,dgrad,wgrad type=f32 filter_type=f16 mul=f16"
}

@test "every kind of split is right, also where phases differ in size" {
    expect_implicit_right \
        'conv n=1 c=8 h=11 w=11 k=24 r=3 s=3 stride=2 beta=1 split_k=3 split_mode=serial,parallel,stream pass=dgrad,wgrad'
}

@test "a split has room for a later set of phases with more tiles than the first" {
    expect_implicit_right \
        'conv pass=dgrad n=1 c=8 h=1 w=4 k=16 r=1 s=4 stride_w=3 layout=nhwc,nchw split_k=2 split_mode=serial,parallel,stream'
}

@test "ragged groups and a vector C are right" {
    expect_implicit_right \
        'conv n=2 c=6 h=4 w=5 k=10 r=2 s=2 groups=2 alpha=0.5 beta=2 bias=vector split_k=1 layout=nhwc,nchw pass=fprop,dgrad,wgrad'
}

@test "CUDA cores are right whether or not a group's channels come in fours" {
    local shape='conv n=2 h=5 w=4 r=3 s=2 pad=1 stride_h=2 groups=2 type=f32 split_k=1 pass=fprop,dgrad,wgrad'
    expect_right --kernel simt --config '[0-9]*' --all-configs "$shape c=8,12 k=24,10" "$shape c=8 k=24 d=3 t=2"
    [ -n "$(rows kernel "status = 'ok'")" ] || fail "nothing ran"
}

@test "wgrad is right with paired pixels, whichever tensor slides" {
    expect_implicit_right 'conv pass=wgrad n=1 c=3,16 h=6 w=9 k=2 r=2 s=3 pad=1 dilation=1,2 stride_w=1,2 split_k=1'
}

@test "strided dgrad is right with more phases than one launch takes" {
    expect_implicit_right 'conv pass=dgrad n=1 c=8 h=10 w=10 k=8 r=3 s=3 stride=5 beta=1 split_k=1'
}

@test "the defaults are right on random cases" {
    ridgeline list --random 6 --seed "${TEST_SEED:-1}" --op conv >random.suite
    expect_right random.suite "${families[@]}" --seed "${TEST_SEED:-1}"
}

@test "fp32 operands reach the tensor cores only when the case allows it" {
    run ridgeline list --configs --device host 'conv n=1 c=8 h=4 w=4 k=8 r=1 s=1 type=f32'
    expect_output "takes f32 operands only with mul=f16"
}
