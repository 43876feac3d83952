#!/usr/bin/env bats
load ../helper

setup() {
    common_setup
    need_gpu
    KERNELS=$SOURCE/tests/gpu/python
}

need_module() {
    "${RIDGELINE_PYTHON:-python3}" -c "import importlib.util as u; exit(not u.find_spec('$1'))" || skip "Python has no $1"
}

# run_alone CASE OPTION...: without our families. The rows are printed, to be seen if the test fails.
run_alone() {
    printf 'kernels none\n%s\n' "$1" >cases.suite
    run ridgeline run cases.suite --no-baselines --no-report --verdict-only --time-cap 0.2 "${@:2}"
    ridgeline query "SELECT m, kernel, config, status, time_us, gated, kernel_count, function, notes, diagnosis, reason
                     FROM latest GROUP BY entry, position" || true
}

# rows CONDITION
rows() { ridgeline query --no-header "SELECT count(DISTINCT entry || '/' || position) FROM latest WHERE $1"; }
timed_as_graph="status = 'ok' AND time_us > 0 AND kernel_count > 0 AND NOT gated"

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

@test "a packed copy that fits the L2 is as cold as B itself" {
    need_module torch
    run_alone 'gemm m=16 n=4096 k=2048' --plugin "$KERNELS/with_torch.py:on_a_copy" --plugin "$KERNELS/with_torch.py:in_place"
    expect_status 0
    expect_equal "$(rows "pack_us > 0 AND time_us > 0.92 * (SELECT min(time_us) FROM latest WHERE kernel = 'in_place')")" 1
}

@test "a kernel that reads the offsets on the host is captured anew when they change" {
    need_module torch
    run_alone 'grouped groups=5 m=300 n=64 k=96 type=f32 spread=random' --plugin "$KERNELS/with_torch.py:group_by_group"
    expect_status 0
    expect_equal "$(rows "$timed_as_graph AND host_offsets")" 1
}

# peer FILE 'CASE' ROWS: that many cases have a correct candidate.
peer() {
    run_alone "$2" --validate-only --all-configs --plugin "$SOURCE/examples/peers/$1"
    expect_equal "$(ridgeline query --no-header "SELECT count(DISTINCT entry) FROM latest WHERE status = 'ok'")" "$3"
}

@test "PyTorch's scaled and grouped GEMMs pass as peers" {
    need_module torch
    need_hopper
    peer torch_scaled_mm.py 'gemm m=256 n=512 k=1024 type=e4m3 scale=tensor,row,block' 3
    peer torch_grouped_mm.py 'grouped groups=5 m=700 n=256 k=512 type=bf16 spread=random layout=nt,nn' 2
}

@test "DeepGEMM passes as a peer" {
    need_module deep_gemm
    need_hopper
    peer deepgemm.py $'gemm m=256 n=512 k=1024 type=e4m3 scale=block\ngrouped groups=4 m=512 n=256 k=512 type=bf16' 2
}

@test "Humming passes as a peer" {
    need_module humming
    need_hopper
    peer humming_int4.py 'gemm m=16 n=1024 k=1024 b_type=i4' 1
}
