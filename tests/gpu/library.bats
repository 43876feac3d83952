#!/usr/bin/env bats
# The callable library, on the card.
# bats file_tags=untimed

load ../helper

setup() {
    common_setup
    need_gpu
    export LD_LIBRARY_PATH=$BUILD/lib:${LD_LIBRARY_PATH-}
}

@test "random cases of every operation are right through the library, as captured graphs" {
    { echo 'kernels none' && ridgeline list --random 80 --seed "${TEST_SEED:-1}"; } >cases.suite
    run ridgeline run cases.suite --no-baselines --no-report --validate-only --plugin "$BUILD/lib/tests/through_library_on_card.so"
    expect_status 0
    expect_equal "$(ridgeline query --no-header "SELECT case_key, reason FROM latest WHERE status <> 'ok' AND acc <> 'f16'
        AND case_key NOT GLOB '*split_*' OR status = 'ok' AND kernel_count IS NULL")" ""
}

@test "the example builds and is right" {
    nvcc=$("$SOURCE/scripts/find-nvcc")
    [ -n "$nvcc" ] || skip "there is no nvcc"
    "$nvcc" -o example "$SOURCE/examples/library.c" -I"$SOURCE/include" -L"$BUILD/lib" -lridgeline
    ./example
}

@test "the torch operators are right" {
    python3 -c 'import pytest, torch' || skip "torch or pytest is not installed"
    PYTHONPATH=$BUILD/share/python python3 -B -m pytest --quiet -p no:cacheprovider "$SOURCE/tests/python/torch_ops_test.py"
}
