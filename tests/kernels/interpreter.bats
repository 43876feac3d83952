#!/usr/bin/env bats
# Ordinary CUDA on the CPU. tutorial.bats has whole GEMMs, and an ordinary bug in each.
load ../helper
load ../interpreter/helper

setup() {
    common_setup
    need_interpreter
}

line_of() { echo "scenarios.cu:$(grep -n "// $1\$" "$SOURCE/tests/interpreter/scenarios.cu" | cut -d: -f1)"; }

# expect_error SCENARIO GLOB
expect_error() {
    local found
    found=$(ask "SELECT status, reason FROM latest WHERE config = '$1!'")
    # shellcheck disable=SC2053 # it is a pattern
    [[ $found == crashed*$2* ]] || fail "$1: expected a crash with '$2', got '$found'"
}

# run_naive FLAG...: on the tutorial's first step, built by hand.
run_naive() {
    "$NVCC" -shared -Xcompiler=-fPIC -I"$SOURCE/include" "$SOURCE/examples/tutorial/1_naive.cu" -o naive.so "$@"
    run ridgeline run 'gemm m=9 n=17 k=5' --device emulator --plugin ./naive.so --kernel naive --no-report
}

@test "sound kernels pass, in whatever order their warps run" {
    for seed in 1 2 3; do
        run_scenarios --device emulator --seed $seed
        expect_status 0
        expect_equal "$(ask 'SELECT DISTINCT status, emulated FROM latest')" $'ok\t1'
    done
}

@test "each bug is named, with its lines, in whatever order the warps run" {
    for seed in 1 2; do
        BUGS=1 run_scenarios --device emulator --seed $seed
        expect_status 1
        expect_equal "$(ask "SELECT config, status FROM latest WHERE status <> 'crashed'")" $'unsupported!\tskipped'
        expect_error read_after_write "$(line_of READS_TILE): race: *no barrier*$(line_of WRITES_TILE)"
        expect_error within_warp "$(line_of READS_NEIGHBOUR): race"
        expect_error write_after_read "$(line_of OVERWRITES): race: writes*since the read*$(line_of READS_FIRST)"
        expect_error unwritten "$(line_of READS_UNWRITTEN): uninitialised"
        expect_error async_copy "$(line_of READS_IN_FLIGHT): race: *no wait"
        expect_error awaited_copy "$(line_of READS_UNAWAITED): race: *no wait"
        expect_error bulk_copy "$(line_of READS_UNAWAITED): race: *no wait"
        expect_error sum_of_blocks "$(line_of ADDS_PLAINLY): race: *no atomic"
        expect_error flag "$(line_of READS_UNFENCED): race: *fence"
        expect_error global_overrun "thread 127, at $(line_of WRITES_PAST_D): out of bounds: *byte 512 of D"
        expect_error shared_overrun "$(line_of WRITES_PAST_FIRST): out of bounds: *byte 512 of first"
        expect_error local_overrun "$(line_of WRITES_PAST_COPIES): out of bounds: *local arrays"
        expect_error named_barriers "deadlock: *$(line_of WAITS_FOR_ALL)"
        expect_error grid_barrier "$(line_of READS_RELAY): race: *of relay"
        expect_error misaligned "$(line_of READS_VECTOR): misaligned"
        expect_error skipped_barrier "$(line_of WAITS_ALONE): divergent barrier"
        expect_error early_return "$(line_of SHUFFLES): divergent warp: shuffles from lane 31"
        expect_error assertion "$(line_of ASSERTS): assertion failed: T + bug < size"
        expect_error big_block 'CUDA refuses*1025 x 1 x 1 threads'
        expect_error empty_grid 'CUDA refuses*is empty'
        expect_error much_shared 'CUDA refuses*cudaFuncSetAttribute'
        expect_error default_stream 'launch of plain is on the default stream'
        expect_error default_memset 'cudaMemset is on the default stream'
        expect_error fork 'does not wait for call->stream'
        expect_error join 'call->stream does not wait for'
    done
    expect_equal "$(ask "SELECT reason FROM latest WHERE status = 'skipped'")" \
        "cannot be emulated: unsupported uses wgmma.fence.sync.aligned at $(line_of USES_WGMMA)"
}

@test "instructions give what the host computes" {
    build_interpreted_instructions
    run ./interpreted
    expect_status 0
    expect_output wmma_product
}

@test "a call to a library declines the case by name, unless only main makes it" {
    {
        cat "$SOURCE/examples/tutorial/1_naive.cu"
        echo 'extern "C" int cublasInit(); int main() { return cublasInit(); }'
    } >unused.cu
    sed -e '1i extern "C" int cublasInit();' -e 's/^static int launch.*/& cublasInit();/' unused.cu >used.cu
    run ridgeline run 'gemm m=9 n=17 k=5' --device emulator --plugin unused.cu --kernel naive --no-report
    expect_status 0
    expect_equal "$(ask 'SELECT status FROM latest')" ok
    run ridgeline check --device emulator --plugin used.cu
    [ "$status" -ne 0 ] || fail "it passed"
    expect_output 'cannot be emulated: it calls cublasInit'
}

@test "a debug build for an older card runs, and one with CUDA's own runtime is told how to" {
    run_naive -G -arch=compute_75 -cudart=none -no-compress
    expect_status 0
    expect_equal "$(ask 'SELECT status FROM latest')" ok
    run_naive -arch=compute_75
    expect_status 2
    expect_output '-cudart=none -no-compress'
}

@test "a pack step runs on the CPU too" {
    run ridgeline run 'gemm m=5 n=37 k=20' --device emulator --plugin "$SOURCE/examples/packed_gemm.cu" --kernel none --no-report
    expect_status 0
    expect_equal "$(ask 'SELECT DISTINCT packed_bytes FROM latest')" 1480
}
