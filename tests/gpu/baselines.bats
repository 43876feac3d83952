#!/usr/bin/env bats
# The sequences that we put around the vendor's calls. A wrong baseline does not fail a run, so these ask the database.
# bats file_tags=untimed

load ../helper

setup() {
    common_setup
    need_gpu
}

# expect_right KERNEL CASE...: on every case its first candidate passes.
expect_right() {
    local kernel=$1
    shift
    need_plugin "cuda/$kernel"
    run ridgeline run "$@" --kernel "$kernel" --no-baselines --validate-only --no-report
    expect_equal "$(count "kernel = '$kernel' AND status = 'ok'")" "$(ridgeline list "$@" | wc -l)"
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
SHARED_AND_GATED=(
    'gemm m=72 n=40 k=56 batch=3 shared=a,b batching=strided,pointers'
    'gemm m=72 n=40,37 k=56 type=bf16 gate=silu,gelu'
    'gemm m=72 n=40 k=56 beta=1 bias=vector act=silu'
    'gemm m=72 n=40 k=56 type=f32 mul=bf16'
)
GROUPS_OF_16_BITS=(
    'grouped sizes=48+0+72+72+1 n=64 k=96 layout=nt,nn gate=none,silu'
    'grouped sizes=48+0+72+72+1 m=64 n=96 layout=tn ragged=k type=bf16 beta=0,2'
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
        --config 'acc32-*' --no-baselines --validate-only --no-report
    expect_equal "$(count "status = 'ok' AND notes LIKE '%fp32 sums%'")" 2
}

@test "cublaslt's notes do not put a tf32 kernel on CUDA cores" {
    need_plugin cuda/cublaslt
    ridgeline run 'gemm m=8192 n=3072 k=768 type=f32 mul=tf32' --kernel cublaslt --no-baselines --validate-only --no-report
    expect_equal "$(count "status = 'ok' AND notes LIKE '%fp32 sums%' AND notes NOT LIKE '%CUDA cores%'")" 1
}

@test "cublaslt computes gemm and b2b" {
    expect_right cublaslt "${GEMMS[@]:0:3}" "${GEMMS[@]:4}" \
        'b2b m=72 k0=96 n0=48 n1=64 batch=1,2 beta0=1 bias0=matrix,vector act0=relu beta1=2 bias1=vector'
}

@test "cublas and cublaslt compute shared operands, gates, SiLU and groups" {
    expect_right cublas "${SHARED_AND_GATED[@]}" "${GROUPS_OF_16_BITS[@]}"
    expect_right cublaslt "${SHARED_AND_GATED[@]}" "${GROUPS_OF_16_BITS[@]}"
}

@test "cublaslt computes 8-bit and int4 cases" {
    need_hopper
    expect_right cublaslt 'gemm m=37,64 n=136 k=400 type=e4m3 scale=tensor,row,block' \
        'gemm m=37 n=45 k=150 type=e4m3 scale=block layout=tn batch=2' \
        'gemm m=37 n=48 k=160 type=i8,e5m2 scale=row' 'gemm m=37 n=45 k=150 type=i8 out=i32' \
        'grouped sizes=48+0+70+1 n=136 k=400 type=e4m3 scale=block' 'gemm m=5 n=48 k=256 b_type=i4'
}

@test "dequantise widens int4 weights in every launch, and cublaslt beforehand" {
    need_plugin cuda/dequantise
    ridgeline run 'gemm m=5 n=48 k=250 b_type=i4 zero_points=yes layout=nt,nn' --kernel dequantise --validate-only --no-report
    expect_equal "$(count "kernel = 'dequantise' AND status = 'ok' AND NOT is_baseline AND notes LIKE '%dequantises B%'")" 2
    expect_equal "$(count "kernel = 'cublaslt' AND status = 'ok' AND config LIKE '16bit-%'")" 2
}

@test "cublaslt computes 1 x 1 convolutions" {
    expect_right cublaslt 'conv n=1 c=16 h=8 w=8 k=24 r=1 s=1 pass=fprop,dgrad,wgrad layout=nhwc,nchw beta=0,1 bias=vector'
}

@test "padded computes ragged cases" {
    expect_right padded "${RAGGED[0]}" "${RAGGED[2]}"
}

@test "padded declines what needs no padding" {
    need_plugin cuda/padded
    run ridgeline list 'gemm m=35 n=64 k=64' --configs --kernel padded
    expect_output "nothing to pad"
}

@test "cudnn computes three dimensions and uneven padding, also on a padded or a transposed copy" {
    local case='conv n=1 c=3 d=3 h=4 w=5 k=4 t=2 r=2 s=3 pad_d=1 pad_d_end=0 pad_h=2 pad_h_end=1 pad_w_end=2 beta=2' route
    expect_right cudnn "$case layout=nhwc,nchw pass=fprop,dgrad,wgrad"
    for route in padded nhwc-padded; do
        ridgeline run "$case layout=nchw pass=fprop,dgrad" --kernel cudnn --config "$route-e0" --no-baselines --validate-only --no-report
        expect_equal "$(count "status = 'ok'")" 2
    done
}

@test "cudnn computes scaled int8, SiLU and groups" {
    need_hopper
    expect_right cudnn 'gemm m=72 n=48 k=160 type=i8 scale=row' 'gemm m=72 n=48 k=160 act=silu' \
        'grouped sizes=48+0+72+1 n=64 k=96'
}

@test "im2col computes fprop" {
    expect_right im2col "${FPROPS[@]}"
}

@test "direct computes fprop" {
    expect_right direct "${FPROPS[@]}"
}
