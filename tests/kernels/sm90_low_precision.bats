#!/usr/bin/env bats
# sm90's kernels for fp8, int8 and rounded fp32, on the emulator.

load ../helper
load emulated

# expect_all_right ARGUMENTS...: and none is skipped.
expect_all_right() {
    expect_right --kernel sm90 "$@"
    expect_equal "$(rows 'DISTINCT status' 1)" ok
}

# expect_every_tile_right CASE: each tile once, alone and unsplit.
expect_every_tile_right() {
    local name
    for name in $(ridgeline list --configs --device host --kernel sm90 "$1 split_k=1" |
        grep -oE ' [0-9]+x[0-9]+(_swapped|_pingpong)?' | sort -u); do
        expect_all_right "$1 split_k=1" --config "$name"
    done
    [ "$(rows 'count(DISTINCT config)' 1)" -ge 1 ]
}

@test "every promoting tile finds its block scales, over two tiles a block" {
    expect_every_tile_right 'gemm type=e4m3 scale=block m=5 n=264 k=272 batch=3'
}

@test "every promoting tile without block scales is right, over two tiles a block" {
    expect_every_tile_right 'gemm type=e4m3 scale=row m=5 n=264 k=272 batch=3'
}

@test "every direct tile is right with row scales and a bias" {
    expect_every_tile_right 'gemm type=i8 scale=row m=5 n=136 k=144 beta=1 bias=vector act=relu'
}

@test "every swapped tile reads TF32 with n contiguous, in place" {
    expect_every_tile_right 'gemm type=f32 mul=tf32 m=37 n=44 k=68 layout=nn beta=1'
    expect_equal "$(rows 'DISTINCT workspace_bytes' 1)" 0
}

@test "results held into the next tile keep their own scales and bias" {
    expect_all_right --config 128x256 'gemm type=e4m3 scale=row m=3 n=200 k=128 batch=5 beta=1 bias=vector alpha=2'
}

@test "every type and result is right, in any layout and alignment" {
    expect_all_right \
        'gemm m=9 n=48 k=144 type=e4m3,e5m2 b_type=e4m3,e5m2 scale=tensor out=e4m3 beta=1 bias=vector act=gelu' \
        'gemm m=9 n=21 k=37 type=e4m3 acc=fast scale=row layout=tn offset=1 out=f16,f32,e4m3 beta=1' \
        'gemm m=9 n=40 k=0,150 type=i8 scale=block batch=2 batching=pointers shared=b' \
        'gemm m=9 n=40 k=160 type=i8 out=i32 beta=0,1' \
        'gemm m=9 n=36 k=37 type=f32 mul=tf32,f16,bf16 layout=tt beta=1'
}

@test "integer sums stay exact under every kind of split" {
    expect_all_right 'gemm m=5 n=8 k=2048 type=i8 out=i32 split_k=2 split_mode=serial,parallel,stream'
}

@test "slices of k find their own block scales" {
    expect_all_right 'gemm m=5 n=24 k=640 type=e4m3 scale=block split_k=3 split_mode=parallel,stream'
}

@test "a slice of 8-bit operands is 128 of k" {
    run ridgeline list --configs --device host --kernel sm90 'gemm m=8 n=8 k=256 type=e4m3 split_k=3'
    expect_output "cannot split k = 256 into 3: slices begin at multiples of 128"
}

@test "fp8 groups may be empty, short or longer than a tile" {
    expect_all_right --all-configs 'grouped type=e4m3 scale=block sizes=3+0+18+1 n=264 k=128'
    expect_all_right 'grouped type=e5m2 scale=row sizes=130+0+2 n=8,9 k=20 layout=nn beta=1'
}

@test "an fp8 gate scales each half by its own columns" {
    expect_all_right --all-configs 'gemm type=e4m3 scale=row gate=gelu m=5 n=72 k=48 layout=nn' \
        'grouped type=e4m3 scale=block gate=silu sizes=2+0+3 n=128 k=144'
}
