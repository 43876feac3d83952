#!/usr/bin/env bats
# The programs of `ridgeline code` give right results. How their times compare is a matter for benchmarks.
load ../helper

setup() {
    common_setup
    need_gpu
    nvcc=$("$SOURCE/scripts/find-nvcc")
    [ -n "$nvcc" ] || skip "no CUDA Toolkit"
}

# expect_right KERNEL CASE FLAG...
expect_right() {
    need_plugin "cuda/$1"
    ridgeline run "$2" --kernel "$1" --no-baselines --time-cap 0.01 --no-report
    ridgeline code latest "$2" --kernel "$1" >winner.c
    "$nvcc" winner.c -o winner -lcuda "${@:3}"
    LD_LIBRARY_PATH=$BUILD/lib:${LD_LIBRARY_PATH-} run ./winner
    expect_status 0
    expect_output "us from a cold L2"
}

@test "programs for cuBLAS and cuBLASLt are right" {
    expect_right cublas 'gemm m=72 n=40 k=56 batch=3 batching=pointers beta=2' -lcublas
    expect_right cublaslt 'gemm m=256 n=512 k=512 beta=1 bias=vector act=gelu' -lcublasLt
    expect_right cublaslt 'grouped sizes=48+0+72 n=64 k=96' -lcublasLt
}

@test "a program for cuDNN is right" {
    expect_right cudnn 'conv n=2 c=64 h=14 w=14 k=64 r=3 s=3 pad=1 pass=dgrad' -lcudnn
}

@test "programs for our own kernels are right" {
    local case
    for case in 'gemm m=40 n=64 k=256 b_type=i4' 'grouped sizes=48+0+72 n=64 k=96 gate=silu' \
        'conv n=2 c=16 h=9 w=9 k=16 r=3 s=3 pass=wgrad' 'b2b m=72 k0=96 n0=48 n1=64 beta0=1 beta1=1 bias1=vector'; do
        expect_right sm80 "$case" -I"$SOURCE/include" -L"$BUILD/lib" -lridgeline
    done
}

@test "a program notices a wrong call" {
    expect_right cublas 'gemm m=64 n=64 k=64' -lcublas
    sed -i 's/handle, CUBLAS_OP_T/handle, CUBLAS_OP_N/' winner.c
    "$nvcc" winner.c -o winner -lcuda -lcublas
    run ./winner
    expect_status 1
    expect_output WRONG
}
