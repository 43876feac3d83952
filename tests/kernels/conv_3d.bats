#!/usr/bin/env bats
# Convolution with a third axis or uneven padding, on the emulator.

load ../helper
load emulated

causal='conv n=2 c=8 d=2 h=3 w=8 k=8 t=2 r=2 s=2 pad_d=1 pad_d_end=0 pad_w_end=1 split_k=1'

@test "every family is right in every pass" {
    expect_right "$causal pass=fprop,dgrad,wgrad"
    expect_equal "$(rows 'count(*)' "status = 'ok' AND kernel IN ('sm90', 'sm80', 'sm75', 'simt')")" 12
}

@test "the planar layout is right with phases along the third axis" {
    expect_right --kernel sm90 --kernel sm80 --kernel simt \
        'conv n=2 c=3 d=4 h=2 w=3 k=5 t=3 r=2 s=1 pad_d=1 stride_d=2 stride_w=2 layout=nchw beta=1 pass=fprop,dgrad,wgrad'
    expect_equal "$(rows 'count(*)' "status = 'ok'")" 9
}

@test "the halo kernel reads no plane of another image" {
    expect_right --kernel sm90 --all-configs --config 'halo*' "$causal pass=fprop,dgrad layout=nhwc,nchw"
    expect_equal "$(rows 'count(DISTINCT case_key)' "status = 'ok'")" 4
}
