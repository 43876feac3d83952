#!/usr/bin/env bats
# The callable library, on the emulator.

load ../helper

setup() {
    common_setup
    export LD_LIBRARY_PATH=$BUILD/lib
}

# program FILE: builds it, or standard input, against the library.
program() {
    local sanitizers=()
    ! ldd "$BUILD/lib/libridgeline.so" | grep -q asan || sanitizers=('-fsanitize=address,undefined')
    cc -o program -x c "$1" -I"$SOURCE/include" "${sanitizers[@]}" -pthread -L"$BUILD/lib" -lridgeline
}

@test "every operation and type is right through the library" {
    {
        echo 'kernels none'
        echo 'gemm m=5 n=24 k=64 b_type=i4 group_size=32 zero_points=yes'
        echo 'gemm m=9 n=16 k=136 type=e4m3 scale=block batch=2 batching=pointers'
        echo 'gemm m=9 n=7 k=5 type=f32 offset=1 beta=1'
        echo 'grouped groups=3 m=20 n=16 k=24 gate=silu spread=random'
        echo 'conv n=1 c=8 d=2 h=3 w=4 k=8 t=2 r=2 s=2 pass=wgrad'
        echo 'b2b m=9 k0=16 n0=16 n1=8 beta1=1 type=f16,f32'
    } >cases.suite
    run ridgeline run cases.suite --device host --no-baselines --no-report --plugin "$BUILD/lib/tests/through_library.so"
    expect_status 0
    expect_equal "$(ridgeline query --no-header "SELECT count(DISTINCT entry) FROM latest WHERE status = 'ok'")" 7
}

@test "it needs neither SQLite nor a vendor's library" {
    run ldd "$BUILD/lib/libridgeline.so"
    expect_output libc.so
    refute_output sqlite
    refute_output libcu
}

@test "plans serve any addresses and threads, and mistakes get a reason" {
    program "$SOURCE/tests/kernels/library_user.c"
    printf '%s\r\n' 'device;case;family;config' 'host;gemm m=8 n=8 k=16 type=f16 out=f32;sm75;CONFIG' \
        'another card;gemm m=8 n=8 k=16 out=f32;simt;none' 'host;gemm m=9 n=8 k=16;sm80;no longer offered' >winners.csv
    config=$(ridgeline list --configs --device host 'gemm m=8 n=8 k=16 out=f32' | awk '$1 == "sm75" { print $2; exit }')
    sed -i "s|CONFIG|$config|" winners.csv
    run ./program winners.csv
    expect_status 0
    expect_equal "$output" "2 winners
sm75 $config
4 threads are right
sm90
k is out of range
b.data is NULL, and this problem needs it
a.data is 2 bytes past a multiple of 16, and the problem's offset says 0
sm80: it does not offer 1x1 for this case"
}

@test "a stored winner runs though it is no longer among the candidates that tuning tries" {
    local case='gemm m=200 n=200 k=72' config=64x32_2x2
    run ridgeline list --configs --device host --kernel sm90 "$case"
    expect_output "sm90 64x32"
    refute_output "$config"
    program - <<EOF
#include <ridgeline/ridgeline.h>
int main(void) {
    rl_error error;
    rl_library *library = rl_open(RL_TARGET_EMULATED, NULL);
    rl_plan *plan = rl_plan_config(library, "$case", "sm90", "$config", &error);
    puts(plan ? rl_plan_config_name(plan) : error.text);
    rl_release(plan);
    rl_close(library);
}
EOF
    expect_equal "$(./program)" "$config"
    ridgeline run "$case" --device host --no-baselines --no-report --kernel sm90 --config "$config"
    expect_equal "$(ridgeline query --no-header 'SELECT config, status FROM latest')" "$config"$'\tok'
}

@test "a stored unfused pair runs though tuning no longer tries it, or it is of an older family" {
    local case='b2b m=200 k0=72 n0=200 n1=200' older
    older=$(ridgeline list --configs --device host --kernel sm75 'gemm m=200 n=200 k=72' | awk '$1 == "sm75" { print $2; exit }')
    for config in 64x32_2x2+64x32 "$older+$older"; do
        ridgeline list --configs --device host --kernel unfused "$case" >listed
        run ! grep -F "$config" listed
        ridgeline run "$case" --device host --no-baselines --no-report --kernel unfused --config "$config"
    done
    expect_equal "$(ridgeline query --no-header 'SELECT config, notes, status FROM results ORDER BY run_id')" \
        "64x32_2x2+64x32	two GEMMs of sm90	ok
$older+$older	two GEMMs of sm75	ok"
    run ridgeline run "$case" --device host --no-baselines --no-report --kernel unfused --config "64x32+$older"
    refute_output "two GEMMs"
    ((status != 0))
}

@test "a file that holds no winners is refused with the cause" {
    program "$SOURCE/tests/kernels/library_user.c"
    echo 'm,n,k' >shapes.csv
    run ./program shapes.csv
    expect_status 1
    expect_output "no column 'device'"
}

@test "export gives each case's fastest family" {
    mkdir results && cp "$SOURCE/results/h200.db" results/results.db
    ridgeline export --format winners >winners.csv
    expect_equal "$(head -n 1 winners.csv)" device,case,family,config,time_us
    expect_equal "$(($(wc -l <winners.csv) - 1))" \
        "$(ridgeline query --no-header "SELECT count(DISTINCT device || case_key) FROM history WHERE kernel GLOB 's[mi]*' OR kernel = 'unfused'")"
    (($(wc -l <winners.csv) > 1))
}
