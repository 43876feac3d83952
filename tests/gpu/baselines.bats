#!/usr/bin/env bats
# The sequences that we put around the vendor's calls. A wrong baseline does not fail a run, so these ask the database.
load ../helper

setup() {
    common_setup
    need_gpu
}

# expect_right KERNEL CASE...: on every case it has a candidate that passes, and none crashes.
expect_right() {
    local kernel=$1
    shift
    need_plugin "cuda/$kernel"
    run ridgeline run "$@" --kernel "$kernel" --no-baselines --time-cap 0.01 --no-report
    expect_equal "$(count "kernel = '$kernel' AND status = 'ok'")" "$(ridgeline list "$@" | wc -l)"
    expect_equal "$(count "kernel = '$kernel' AND status IN ('crashed', 'timeout')")" 0
}

count() { ridgeline query --no-header "SELECT count(DISTINCT entry) FROM latest WHERE $1"; }

GEMMS=(
    'gemm m=72 n=40 k=56 layout=nt,nn,tn,tt acc=f32,f16 batch=1,3'
    'gemm m=72 n=40 k=56 beta=-2 bias=matrix,vector act=none,relu,gelu'
    'gemm m=72 n=40 k=56 type=f16,bf16 beta=1 bias=vector act=none,relu,gelu'
    'gemm m=72 n=40 k=56 batch=5 batching=pointers beta=1 bias=vector act=none,gelu'
    'gemm m=72 n=40 k=56 type=f16,bf16,f32 out=f16,bf16,f32 beta=2'
    'gemm m=72 n=40 k=56 type=f32 mul=tf32,f16'
)
RAGGED=(
    'gemm m=131 n=67 k=101 layout=nt,nn,tn,tt type=f16,f32'
    'gemm m=33 n=40 k=48 lda=51 ldb=56 ldd=47 offset=0,8 batch=3 batching=strided,pointers'
    'gemm m=33 n=40 k=48 lda=51 ldb=56 ldd=47 offset=1 batch=3'
    'gemm m=33 n=45 k=48 beta=2 bias=matrix,vector'
)
FPROPS=(
    'conv n=2 c=16 h=9 w=11 k=24 r=3 s=2 pad_h=1 stride_w=2 dilation_h=2 groups=1,2,8 layout=nhwc,nchw'
    'conv n=2 c=16 h=8 w=8 k=24 r=1 s=1 layout=nhwc,nchw beta=2 bias=matrix,vector'
    'conv n=1 c=5 h=20 w=21 k=7 r=3 s=3 pad=1 layout=nchw type=f32 filter_type=f16 mul=f32,f16'
)

@test "cublas computes every kind of gemm" {
    expect_right cublas "${GEMMS[@]}" "${RAGGED[@]}" 'gemm m=16 n=24 k=0 beta=0,2'
}

@test "cublas offers the Hgemm functions for fp16 sums" {
    need_plugin cuda/cublas
    run ridgeline list 'gemm m=64 n=64 k=64 batch=4 acc=f16 batching=strided,pointers' --configs
    expect_output cublasHgemmBatched
    expect_output cublasHgemmStridedBatched
}

@test "cublaslt also offers fp32 sums where fp16 ones are allowed" {
    need_plugin cuda/cublaslt
    ridgeline run 'gemm m=72 n=40 k=560 acc=f16' 'b2b m=72 k0=96 n0=48 n1=64 acc=f16' --kernel cublaslt \
        --config 'acc32-*' --no-baselines --time-cap 0.01 --no-report
    expect_equal "$(count "status = 'ok' AND notes LIKE '%fp32 sums%'")" 2
}

@test "cublaslt computes gemm and b2b" {
    expect_right cublaslt "${GEMMS[@]:0:3}" "${GEMMS[@]:4}" \
        'b2b m=72 k0=96 n0=48 n1=64 batch=1,2 beta0=1 bias0=matrix,vector act0=relu beta1=2 bias1=vector'
}

@test "padded computes ragged cases" {
    expect_right padded "${RAGGED[0]}" "${RAGGED[2]}"
}

@test "padded declines what needs no padding" {
    need_plugin cuda/padded
    run ridgeline list 'gemm m=35 n=64 k=64' --configs --kernel padded
    expect_output "nothing to pad"
}

@test "cudnn computes all three passes" {
    expect_right cudnn "${FPROPS[@]}" 'conv n=2 c=16 h=9 w=9 k=24 r=3 s=3 stride=2 pass=dgrad,wgrad layout=nhwc,nchw'
}

@test "cudnn's Winograd and FFT engines are not held to be exact" {
    need_plugin cuda/cudnn
    ridgeline run 'conv n=8 c=64 h=56 w=56 k=64 r=3 s=3 pad=1 type=f32 pass=fprop,dgrad,wgrad layout=nhwc,nchw' \
        --kernel cudnn --all-configs --no-baselines --time-cap 0.01 --no-report
    local transforms="(function LIKE '%winograd%' OR function LIKE '%fft%')"
    expect_equal "$(count "$transforms AND case_key LIKE '%wgrad%' AND status = 'ok'")" 2
    expect_equal "$(count "$transforms AND NOT transform")" 0
}

@test "im2col computes fprop" {
    expect_right im2col "${FPROPS[@]}"
}

@test "direct computes fprop" {
    expect_right direct "${FPROPS[@]}"
}
