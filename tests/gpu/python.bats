#!/usr/bin/env bats
# shellcheck disable=SC2154 # python.bash sets $timed_as_graph
load ../helper
load python

setup() {
    common_setup
    need_gpu
    KERNELS=$SOURCE/tests/gpu/python
}

@test "torch.mm takes as long as the same cuBLAS kernel from C, and starts soon" {
    need_module torch
    need_plugin cuda/cublas
    run "$SOURCE/benchmarks/python-bridge"
    echo "# ${output//$'\n'/$'\n'# }" >&3
    expect_status 0
}

@test "the cheats are wrong, and their honest twins are not" {
    need_module torch
    run_alone 'gemm m=40 n=24 k=64 type=f32' --all-configs --validate-only \
        --plugin "$BUILD/share/python/ridgeline/selftest_kernels.py:on_card"
    expect_equal "$(rows "status = 'ok' AND config LIKE 'does=honest%'")" 4
    expect_equal "$(rows "status = 'wrong' AND config NOT LIKE 'does=honest%'")" 9
    expect_equal "$(rows "config IN ('does=leaves_stream', 'does=starts_early') AND diagnosis LIKE '%another stream%'")" 2
    expect_equal "$(rows "config NOT LIKE 'does=leaves_%' AND diagnosis LIKE '%another stream%'")" 1
}

@test "graphs keep their temporaries and packed weights, cold and sustained" {
    need_module torch
    for mode in cold sustained; do
        run_alone 'gemm m=1024,1100 n=1024 k=1024' --mode $mode --plugin "$KERNELS/with_torch.py:with_temporaries" \
            --plugin "$KERNELS/with_torch.py:packed"
        expect_status 0
        expect_equal "$(rows "$timed_as_graph")" 4
    done
}

@test "what cannot be captured is launched directly, says so, and is not flattered" {
    need_module torch
    run_alone 'gemm m=4096 n=4096 k=4096' --plugin "$KERNELS/with_torch.py:synchronises" \
        --plugin "$KERNELS/with_torch.py:on_default_stream" --plugin "$KERNELS/with_torch.py:packed"
    expect_status 0
    expect_output "synchronises cannot be captured"
    expect_output "on_default_stream cannot be captured"
    expect_equal "$(rows "status = 'ok' AND notes LIKE '%launched directly%'
        AND time_us > 0.8 * (SELECT min(time_us) FROM latest WHERE kernel = 'packed')")" 3
}

@test "a torch.compile'd function is captured, and its compiling is no hang" {
    need_module torch
    run_alone 'gemm m=512 n=512 k=512 act=relu' --plugin "$KERNELS/with_compile.py" --timeout 8
    expect_status 0
    expect_equal "$(rows "$timed_as_graph")" 1
}

@test "CuPy's RawKernel and its library calls are validated and timed" {
    need_module cupy
    run_alone 'gemm m=70 n=200 k=50 type=f32' --all-configs --plugin "$KERNELS/with_cupy.py:raw" \
        --plugin "$KERNELS/with_cupy.py:drops_last_term" --plugin "$KERNELS/with_cupy.py:library" \
        --plugin "$KERNELS/with_cupy.py:writes_a_row_too_many"
    expect_equal "$(rows "kernel = 'raw' AND status = 'ok' AND time_us > 0 AND function = 'multiply'")" 2
    expect_equal "$(rows "kernel = 'drops_last_term' AND status = 'wrong'")" 1
    expect_equal "$(rows "status = 'wrong' AND diagnosis LIKE '%past the end%'")" 1
    expect_equal "$(rows "kernel = 'library' AND status = 'ok' AND time_us > 0")" 1
}

@test "each config of triton.autotune is validated and timed" {
    need_module triton
    run_alone 'gemm m=200 n=72 k=100' --all-configs --plugin "$SOURCE/tests/python/kernels/with_triton.py:matmul"
    expect_equal "$(rows "$timed_as_graph AND config LIKE '%xFalse-%' AND function = 'tiles'")" 2
    expect_equal "$(rows "status = 'wrong' AND config = '16xTrue-w4s3'")" 1
    expect_equal "$(ridgeline query --no-header "SELECT count(DISTINCT blocks) FROM latest WHERE status = 'ok'")" 2
}

@test "a new Triton project is tuned" {
    need_module triton
    ridgeline new triton .
    run_alone 'gemm m=1008 n=2000 k=1008 type=bf16' --plugin kernel.py:matmul
    expect_status 0
    expect_equal "$(rows "$timed_as_graph AND pick = 'tuned'")" 1
}
