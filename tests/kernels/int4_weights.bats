#!/usr/bin/env bats
# The GEMM of sm80 and sm90 on int4 weights, on the emulator.

load ../helper
load emulated

BOTH=(--kernel sm80 --kernel sm90)

expect_none_skipped() { expect_equal "$(rows 'DISTINCT kernel, case_key, reason' "status = 'skipped'")" ""; }

@test "every tiling is right for int4 weights" {
    expect_right "${BOTH[@]}" --all-configs 'gemm b_type=i4 m=3 n=136 k=392 group_size=64 zero_points=yes' \
        'gemm b_type=i4 m=35 n=72 k=136 type=bf16'
    expect_none_skipped
    expect_equal "$(rows 'DISTINCT kernel' 'split_k > 1' | sort | xargs)" "sm80 sm90"
}

@test "int4 weights are packed from any layout, group size and batch" {
    expect_right "${BOTH[@]}" 'gemm b_type=i4 m=2 n=9 k=201 layout=nt,nn,tn,tt group_size=96 zero_points=yes type=bf16' \
        'gemm b_type=i4 m=1 n=65 k=1,300 group_size=300' \
        'gemm b_type=i4 m=5 n=8 k=64 batch=2 batching=pointers shared=none,a,b group_size=32 zero_points=yes' \
        'gemm b_type=i4 m=5 n=12 k=264 batch=2 offset=2 ldb=270 ldd=13 alpha=2 beta=1 act=silu out=f32 split_k=2'
    expect_none_skipped
}

@test "int4 weights go round the ring of stages" {
    expect_right "${BOTH[@]}" 'gemm b_type=i4 m=1 n=8 k=4224 split_k=1'
    expect_none_skipped
}

@test "the packed weights depend neither on m nor on the candidate" {
    expect_right "${BOTH[@]}" --all-configs 'gemm b_type=i4 m=1,20 n=64 k=128'
    expect_equal "$(rows 'DISTINCT packed_bytes' 1)" $((64 * 128 / 2 + 64 * 2))
}

@test "a group size that the tensor cores' kernels lack is declined with the reason" {
    run ridgeline list --configs --device host 'gemm b_type=i4 m=1 n=8 k=96 group_size=48'
    expect_output "int4 weights need a group_size that is a multiple of 32, or at least k"
}
