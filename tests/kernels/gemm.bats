#!/usr/bin/env bats
# Every GEMM configuration of every family, on the emulator.

load ../helper
load emulated

@test "every configuration is right in every layout and type" {
    expect_right --all-configs \
        'gemm m=40 n=72 k=136 split_k=1 layout=nt,nn,tn,tt type=f16,bf16,f32' \
        'gemm m=40 n=72 k=136 split_k=1 layout=nt,nn,tn,tt acc=f16'
    expect_the_rest_right \
        'gemm m=2 n=40 k=8' 'gemm m=40,136,264 n=40,136,264 k=72,264,520' \
        'gemm m=40,136,264 n=40,136,264 k=264 split_k=2 split_mode=parallel' \
        'gemm m=40,136,264,520 n=136,264,520,1160 k=520' \
        'gemm m=40,136 n=40,136 k=520 batch=5,9'
    expect_nothing_untested targets/gemm
}

@test "sm90's edge tiles are right with a bias, swapped or not, and with GELU" {
    expect_right --kernel sm90 --all-configs 'gemm m=171 n=136 k=72 layout=nn alpha=2 beta=1 bias=vector act=relu,gelu'
    [ "$(rows 'count(*)' "config LIKE '%swapped%' AND status = 'ok'")" -gt 0 ]
}

@test "on all of an H200's SMs, sm90's blocks cover every tile once, in clusters or not" {
    export RIDGELINE_EMULATOR_CARD=h200
    for config in 64x32 64x32_1x2 64x32_1x4 64x32_2x1; do
        expect_right --kernel sm90 --config "$config" 'gemm m=650 n=232 k=8' 'gemm m=330 n=136 k=8 batch=6'
        expect_equal "$(ridgeline query --no-header "SELECT config FROM latest WHERE status = 'ok'" | xargs)" "$config $config"
    done
}

@test "sm90's swapped tiles store fp32 results at any alignment" {
    expect_right --kernel sm90 --config '*_swapped*' --all-configs \
        'gemm m=171 n=137 k=72 out=f32 batch=2 ldd=139 alpha=2 beta=1 bias=vector act=relu'
    expect_equal "$(rows 'DISTINCT status' 1)" ok
}

@test "sm90's tiny kernel takes any layout, alignment and epilogue without a copy" {
    expect_right --kernel sm90 --config tiny \
        'gemm m=3 n=13 k=0,1,37 layout=nt,nn,tn,tt offset=1 batch=2 batching=pointers beta=1' \
        'gemm m=2 n=6 k=150 type=f16,bf16 out=f32 beta=1 bias=vector act=gelu'
    expect_equal "$(rows 'DISTINCT config, status, workspace_bytes, bank_conflicts IS NULL' 1)" $'tiny\tok\t0\t1'
}
