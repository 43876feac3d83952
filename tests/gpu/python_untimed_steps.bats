#!/usr/bin/env bats
# shellcheck disable=SC2154 # python.bash sets $timed_as_graph
load ../helper
load python

setup() {
    common_setup
    need_gpu
    KERNELS=$SOURCE/tests/gpu/python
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
