#!/usr/bin/env bats
# The emulator's own strictness, on the small kernels in scenarios/.

load ../helper

scenario() { "$BUILD/tests/kernels/scenario" "$@"; }

# provoke NAME PATTERN: under every seed the sound kernel is right, and the faulty one fails like this.
provoke() {
    local seed
    for seed in 1 2 3; do
        output=$(scenario "$1" sound "$seed") || fail "the sound $1 fails with seed $seed"
        [[ $output =~ ^right,\ with\ (0\ bank\ conflicts|no\ mainloop)$ ]] || fail "the sound $1 has bank conflicts"
        output=$(scenario "$1" faulty "$seed") && fail "the faulty $1 passes with seed $seed"
        [[ $output =~ $2 ]] || fail "expected the faulty $1 to match: $2"
    done
}

@test "an error names the kernel, the block, the thread and the line" {
    local line
    line=$(grep -n ' trap();' "$SOURCE/tests/kernels/scenarios/threads.cpp" | cut -d: -f1)
    provoke trapping "^trapping, block \(0, 2, 0\), thread 33, at threads.cpp:$line: trap$"
}

@test "global accesses stay inside their tensors, aligned, and off the inputs" {
    provoke read_past_the_end 'block \(63, 0, 0\), thread 63.*out of bounds: reads 4 bytes at byte 16384 of A'
    provoke write_before_the_start 'thread 0.*out of bounds: writes 4 bytes at byte -4 of D'
    provoke copy_past_the_end 'out of bounds: reads 4 bytes at byte 16384 of A'
    provoke write_to_an_input 'writes to an input'
    provoke misaligned_global 'misaligned: reads .* no multiple of 16'
}

@test "shared accesses stay inside the block's memory, and aligned" {
    provoke shared_past_the_end 'thread 31.*out of bounds: 4 bytes at byte 128 of shared memory'
    provoke misaligned_shared 'misaligned: .* no multiple of 16'
}

@test "shared memory starts as NaN" {
    provoke unwritten_shared 'word 0 is 0xffffffff'
}

@test "a cp.async lands only at the wait for its group" {
    provoke copy_without_wait 'race: reads .* before the wait'
    provoke copies_on_a_barrier 'race: reads .* before the wait'
}

@test "a missing barrier is a race, even when the result is right" {
    provoke read_before_barrier 'race: .* with no barrier since'
    provoke write_before_barrier 'race: .* with no barrier since'
    provoke lanes_without_sync 'race: .* with no barrier since'
}

@test "warp-wide instructions need the whole warp" {
    provoke diverged_warp 'the warp has diverged'
    provoke exited_lane 'needs all 32 lanes, but lane 9'
}

@test "a deadlock says who waits where" {
    provoke unmatched_barrier 'deadlock: .*thread 0 waits at threads.cpp:[0-9]+ in sync_block.*thread 32 .* named barrier'
    provoke wait_for_later_block 'deadlock: block \(0, 0, 0\), thread 0 waits at .* in spin_until'
}

@test "a flag that is raised before its data is written spoils the result" {
    provoke flag_before_data '^wrong'
}

@test "a dependent launch must wait before it reads the scratch" {
    provoke early_dependent 'before wait_for_previous_kernel'
}

@test "a launch past the hardware's limits is refused" {
    run -1 scenario too_many_threads sound 1
    expect_output "too_many_threads: a block of 1056 threads"
    run -1 scenario too_much_shared sound 1
    expect_output "wants 233472 bytes of shared memory"
    run -1 scenario too_tall_a_grid sound 1
    expect_output "a grid of 1 x 65536 x 1 blocks"
}

@test "the order of warps comes from the seed" {
    local first
    run -1 scenario warp_order sound 1
    first=$output
    run -1 scenario warp_order sound 1
    expect_equal "$output" "$first"
    run -1 scenario warp_order sound 2
    refute_output "$first"
}

@test "bank conflicts are counted in the mainloop alone, and can be made errors" {
    run -0 scenario read_before_barrier sound 1
    expect_output "with no mainloop"
    run -0 scenario strided_words sound 1
    expect_output "with 0 bank conflicts"
    run -0 scenario strided_words faulty 1
    expect_output "with 6 bank conflicts"
    run -0 scenario unswizzled_rows faulty 1
    expect_output "with 28 bank conflicts"
    export RIDGELINE_BANK_CONFLICTS=fail
    provoke strided_words 'memory.cpp:[0-9]+: bank conflict, 4-way'
    provoke unswizzled_rows 'memory.cpp:[0-9]+: bank conflict, 8-way'
}

@test "ldmatrix and mma.sync have their true fragment layouts" {
    provoke fragments '^wrong'
}

@test "every fp16 value rounds to the nearest even" {
    run -0 scenario rounding sound 1
}

@test "a TMA load lands only when its mbarrier's phase ends" {
    provoke barrier_not_published 'initialised'
    provoke load_not_awaited 'race: '
    provoke too_few_bytes 'race: reads .* before the wait'
    provoke too_many_bytes 'deadlock: .*phase 0 lacks 0 arrivals, 8192 bytes'
    provoke misaligned_box 'misaligned: a box starts at element 4'
}

@test "a wgmma holds its registers and operands until its wait" {
    provoke no_wgmma_fence 'without a wgmma_fence'
    provoke sums_read_early 'word 0 is 0xffffffff'
    provoke sums_written_early 'accumulators of this wgmma were written before its wait'
    provoke operand_overwritten 'race: writes .* before the wait for the read'
}

@test "a TMA store needs its fence, and holds its source until its wait" {
    provoke no_proxy_fence 'no proxy fence since the write'
    provoke source_overwritten 'race: writes .* before the wait for the read'
    provoke store_not_awaited 'exits before this store has read'
}

@test "the blocks of a cluster must wait for each other at both ends" {
    provoke no_cluster_wait 'initialised'
    provoke peer_exited 'which has exited'
    provoke arrival_not_awaited 'exits before it has waited for this arrival'
    provoke arrival_not_released 'exits before it has waited for this arrival'
}
