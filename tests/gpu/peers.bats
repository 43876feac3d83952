#!/usr/bin/env bats
# bats file_tags=untimed
load ../helper
load python

setup() {
    common_setup
    need_gpu
    [ "$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -n 1)" = 9.0 ] || skip "the peers need Hopper"
    PEERS=$SOURCE/examples/peers
}

@test "PyTorch's scaled and grouped GEMMs pass as peers" {
    need_module torch
    run_alone 'gemm m=256 n=512 k=1024 type=e4m3 scale=tensor,row,block
        grouped groups=5 m=700 n=256 k=512 type=bf16 spread=random layout=nt,nn' --validate-only \
        --plugin "$PEERS/torch_scaled_mm.py" --plugin "$PEERS/torch_grouped_mm.py"
    expect_equal "$(rows "status = 'ok'")" 5
}

@test "DeepGEMM passes as a peer" {
    need_module deep_gemm
    run_alone 'grouped groups=4 m=512 n=256 k=512 type=e4m3 scale=block gate=silu' --validate-only --plugin "$PEERS/deepgemm.py"
    expect_equal "$(rows "status = 'ok'")" 1
}

@test "Humming passes as a peer, without its stream-K" {
    need_module humming
    run_alone 'gemm m=5 n=1024 k=2048 type=bf16 b_type=i4 zero_points=yes' --validate-only --plugin "$PEERS/humming_int4.py"
    expect_equal "$(rows "status = 'ok'")" 1
}
