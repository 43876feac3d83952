#!/usr/bin/env bats
# What the baselines do under tuning. A wrong baseline does not fail a run, so these ask the database.
load ../helper

setup() {
    common_setup
    need_gpu
}

count() { ridgeline query --no-header "SELECT count(DISTINCT entry) FROM latest WHERE $1"; }

# Its first pick may be an engine with fp16 partial sums, and then the next takes over.
@test "cudnn has a right engine for all three passes" {
    need_plugin cuda/cudnn
    ridgeline run 'conv n=2 c=16 h=9 w=11 k=24 r=3 s=2 pad_h=1 stride_w=2 dilation_h=2 groups=2,8 layout=nhwc,nchw' \
        'conv n=2 c=16 h=8 w=8 k=24 r=1 s=1 layout=nchw beta=2 bias=matrix,vector' \
        'conv n=1 c=5 h=20 w=21 k=7 r=3 s=3 pad=1 layout=nchw type=f32 filter_type=f16 mul=f32,f16' \
        'conv n=2 c=16 h=9 w=9 k=24 r=3 s=3 stride=2 pass=dgrad,wgrad layout=nhwc,nchw' \
        --kernel cudnn --no-baselines --effort 0.01 --time-cap 0.01 --no-report
    expect_equal "$(count "status = 'ok'")" 12
    expect_equal "$(count "status IN ('crashed', 'timeout')")" 0
}

@test "a searched setting of cublaslt or cudnn runs again by its name" {
    local case kernel name
    for case in 'cublaslt:gemm m=256 n=512 k=512' 'cudnn:conv n=2 c=64 h=14 w=14 k=64 r=3 s=3 pad=1'; do
        kernel=${case%%:*} case=${case#*:}
        need_plugin "cuda/$kernel"
        ridgeline run "$case" --kernel "$kernel" --no-baselines --time-cap 0.01 --no-report --verbose 2>log
        name=$(sed -n "s/.*tuning $kernel \([^ :/]*\).*found by search.*/\1/p" log | head -n 1)
        [ -n "$name" ] || fail "the search found nothing"
        ridgeline run "$case" --kernel "$kernel" --no-baselines --config "$name" --validate-only --no-report
        expect_equal "$(count "status = 'ok' AND config = '$name'")" 1
    done
}

@test "cudnn's Winograd and FFT engines are not held to be exact" {
    need_plugin cuda/cudnn
    ridgeline run 'conv n=8 c=64 h=56 w=56 k=64 r=3 s=3 pad=1 type=f32 pass=fprop,dgrad,wgrad layout=nhwc,nchw' \
        --kernel cudnn --all-configs --no-baselines --time-cap 0.01 --no-report
    local transforms="(function LIKE '%winograd%' OR function LIKE '%fft%')"
    expect_equal "$(count "$transforms AND case_key LIKE '%wgrad%' AND status = 'ok'")" 2
    expect_equal "$(count "$transforms AND NOT transform")" 0
}
