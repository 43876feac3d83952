#!/usr/bin/env bats
# Takes barriers, waits and bounds checks out of the real kernels, one at a time: see mutant.cpp.

load ../helper
load emulated

# The mutant has its family's name, so it runs from a copy of the build in which it takes that place.
use_mutant() {
    mkdir -p copy/lib/host
    cp "$BUILD/ridgeline" copy/
    cp "$BUILD/lib/tests/mutant_$1.so" "copy/lib/host/$1.so"
    arguments=("${@:2}" --device host --no-report)
    run copy/ridgeline run "${arguments[@]}"
    expect_status 0
}

# expect_caught MUTATION PATTERN
expect_caught() {
    MUTATION=$1 run copy/ridgeline run "${arguments[@]}"
    [ "$status" -eq 1 ] || fail "nothing failed without $1"
    output=$(ridgeline query --no-header "SELECT reason FROM latest WHERE status IN ('wrong', 'crashed')")
    [[ $output =~ $2 ]] || fail "without $1, expected a reason that matches: $2"
}

# expect_each_caught WRAPPER FILE PATTERN: for each call of the wrapper in that file of kernels/.
expect_each_caught() {
    local line calls
    calls=$(grep -n "ptx::$1" "$SOURCE/kernels/$2" | cut -d: -f1)
    [ -n "$calls" ] || fail "$2 does not call $1"
    for line in $calls; do
        expect_caught "$2:$line" "$3"
    done
}

# barrier_after WRAPPER FILE: the FILE:LINE of the first sync_block that follows a call of the wrapper.
barrier_after() {
    awk -v call="ptx::$1" -v file="$2" '
        index($0, call) { found = 1 }
        found && /ptx::sync_block/ { print file ":" NR; exit }' "$SOURCE/kernels/$2"
}

@test "sm80 fails without the barrier in its mainloop, or the one after it" {
    use_mutant sm80 'gemm m=120 n=120 k=392 split_k=1' --config '128x128*'
    expect_caught "$(barrier_after wait_copies sm80/mainloop.cuh)" 'race: '
    expect_caught "$(barrier_after mainloop_ends sm80/mainloop.cuh)" 'race: '
}

@test "sm80 fails without the sync_warps of its epilogue" {
    use_mutant sm80 'gemm m=64 n=64 k=64 split_k=1'
    expect_caught 'warp/epilogue.cuh:*' 'race: '
}

@test "sm80 fails without its wait for cp.async" {
    use_mutant sm80 'gemm m=64 n=64 k=256 split_k=1'
    expect_caught wait_copies 'race: reads .* before the wait'
}

@test "sm80 fails without its loaders' bounds checks" {
    use_mutant sm80 'gemm m=40 n=40 k=64 split_k=1'
    expect_caught copy_bounds 'out of bounds: reads 16 bytes at byte [0-9]+ of [AB]'
}

@test "the double-buffered mainloop fails without its first barrier, or its last" {
    use_mutant sm75 'gemm m=120 n=120 k=160 split_k=1' --config '128x128*'
    expect_caught "$(barrier_after mainloop_begins warp/double_buffer.cuh)" 'race: '
    expect_caught "$(barrier_after mainloop_ends warp/double_buffer.cuh)" 'race: '
}

@test "sm90 fails without any one wait of its ring or its mainloop" {
    # The large tile has a mainloop of its own, and convolution a loader.
    use_mutant sm90 'gemm m=128 n=256 k=1024 split_k=1' 'conv n=1 c=128 h=8 w=8 k=64 r=3 s=3 pad=1 split_k=1' \
        --all-configs --config '128x[26][54]*'
    expect_each_caught barrier_wait sm90/pipeline/ring.cuh 'race: |too many|deadlock|exits before'
    expect_each_caught wgmma_wait sm90/pipeline/mainloop.cuh 'race: |wgmma|deadlock'
}

@test "sm90 fails without the proxy fence before its stores" {
    use_mutant sm90 'gemm m=256 n=256 k=64 split_k=1' --all-configs --config '128x256*'
    expect_caught fence_async_proxy 'no proxy fence'
}

@test "sm90 fails without the bounds of its tensor maps" {
    # Tiles begin at multiples of 8 rows, so 36 makes the last one reach past the end.
    use_mutant sm90 'gemm m=36 n=36 k=72 split_k=1'
    expect_caught tensor_bounds 'out of bounds: reads [0-9]+ bytes at byte [0-9]+ of [AB]'
}

@test "a candidate that is offered and cannot be planned is a crash, not a skip" {
    use_mutant sm90 'gemm m=64 n=64 k=512 split_k=1' --config '64x*'
    expect_caught tensor_maps 'launch failed: the tensor map is refused'
}

@test "these tests notice a family that declines a case within its limits" {
    RIDGELINE_EMULATOR_LIMIT=1000000 ridgeline run --device host --no-report --kernel sm80 'gemm m=8,512 n=64 k=64'
    run -1 expect_no_other_skips
    expect_output "too big for the emulator"
}
