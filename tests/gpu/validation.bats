#!/usr/bin/env bats
# The reference and the checks as they run on a card.

load ../helper

setup() {
    common_setup
    need_gpu
}

@test "selftest catches every fault on the GPU" {
    run ridgeline selftest
    expect_status 0
    expect_output " caught, 0 missed, 0 false alarms"
}

@test "the GPU and the host draw the same exact inputs and agree on their reference" {
    local text='b2b m=70 k0=300 n0=130 n1=67 batch=2 beta0=1 act0=relu' options file
    options=(--kernel selftest --config ignores_beta0 --no-baselines --validate-only --no-report)
    run ridgeline run "$text" "${options[@]}" --plugin "$BUILD/lib/selftest/cuda.so" --dump gpu
    expect_status 1
    run ridgeline run "$text" "${options[@]}" --plugin "$BUILD/lib/selftest/host.so" --dump host --device host
    expect_status 1
    for file in A.npy exact/{A,B0,C0,B1,reference}.npy; do
        cmp "gpu/$file" "host/$file"
    done
}

@test "the GPU and the host draw the same scaled inputs, and the reference crosses groups within a tile" {
    local text options=(--kernel selftest --config honest --no-baselines --validate-only --no-report) file
    for text in 'grouped sizes=0+70+1+0+57+64+3 n=70 k=260 type=e4m3 scale=block gate=silu' \
        'grouped sizes=0+70+1+2057 ragged=k m=9 n=70 type=i8 scale=block' 'gemm m=9 n=70 k=261 b_type=i4 zero_points=yes'; do
        rm -rf gpu host
        run -0 ridgeline run "$text" "${options[@]}" --plugin "$BUILD/lib/selftest/cuda.so" --dump gpu
        run -0 ridgeline run "$text" "${options[@]}" --plugin "$BUILD/lib/selftest/host.so" --dump host --device host
        for file in A B B_scale; do
            cmp "gpu/$file.npy" "host/$file.npy"
        done
    done
}

@test "an honest kernel passes seeded random cases on the GPU" {
    ridgeline list --random 60 --seed 3 >random.suite
    run ridgeline run random.suite --plugin "$BUILD/lib/selftest/cuda.so" --kernel selftest --no-baselines \
        --validate-only --no-report
    expect_status 0
}

@test "--sanitize names a missing barrier by its lines, and passes the kernel that has it" {
    command -v compute-sanitizer >/dev/null || skip "no compute-sanitizer"
    command -v nvcc >/dev/null || skip "no nvcc"
    local options=('gemm m=64 n=64 k=64' --sanitize --validate-only --no-baselines --no-report)
    cp "$SOURCE/examples/tutorial/2_tiled.cu" right.cu
    tac right.cu | sed '0,/__syncthreads();/s///' | tac >racy.cu
    run ridgeline run "${options[@]}" --plugin right.cu
    expect_status 0
    run ridgeline run "${options[@]}" --plugin racy.cu
    expect_status 1
    expect_output "racecheck finds a race in shared memory between"
    expect_output "racy.cu:"
}
