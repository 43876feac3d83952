#!/usr/bin/env bats
# Run by `make installcheck`, which sets RIDGELINE_PREFIX.
load ../helper

setup() {
    common_setup
    PATH=${RIDGELINE_PREFIX:?}/bin:$PATH
}

@test "the installed program finds its suites and kernels, and reports, from any folder" {
    [[ $(readlink -f "$(command -v ridgeline)") == "$(readlink -f "$RIDGELINE_PREFIX")"/* ]]
    ridgeline run smoke --device host --no-report
    ridgeline report
    [ -s plots/latest/report.md ]
}

@test "the host example builds against the installed header, and runs" {
    need_command pkg-config
    # shellcheck disable=SC2162 # pkg-config escapes the spaces in a path
    read -a flags < <(PKG_CONFIG_PATH=$RIDGELINE_PREFIX/share/pkgconfig pkg-config --cflags ridgeline)
    cc -shared -fPIC -O2 "${flags[@]}" "$SOURCE/examples/host_gemm.c" -o mine.so -lm
    ridgeline run 'gemm m=16 n=16 k=16 type=f32' --device host --plugin ./mine.so --no-report
    [ "$(ridgeline query --no-header "SELECT count(*) FROM results WHERE status = 'ok' AND NOT emulated")" -gt 0 ]
}

@test "the man page, the completion and the Slurm script are there" {
    grep -q 'validate\\-only' "$RIDGELINE_PREFIX/share/man/man1/ridgeline.1"
    bash -n "$RIDGELINE_PREFIX/share/bash-completion/completions/ridgeline"
    ridgeline-slurm --help
}

@test "a new project's kernel is compiled and checked by the installed program" {
    [ -n "$("$SOURCE/scripts/find-nvcc")" ] || skip "there is no nvcc"
    ridgeline new cuda project
    ridgeline check --plugin project/kernel.cu --device emulator 'm<40 n<40 k<40'
}

@test "a program links the installed library, which finds its kernels" {
    need_command pkg-config
    # shellcheck disable=SC2162 # pkg-config escapes the spaces in a path
    read -a flags < <(PKG_CONFIG_PATH=$RIDGELINE_PREFIX/share/pkgconfig pkg-config --cflags --libs ridgeline)
    cc -o user -pthread "$SOURCE/tests/kernels/library_user.c" "${flags[@]}"
    echo device,case,family,config >winners.csv
    run ./user winners.csv
    expect_status 0
    expect_output '4 threads are right'
}
