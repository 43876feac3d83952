#!/usr/bin/env bats
# The examples, built as docs/building.md says.
load ../helper

@test "the host example builds with one line and passes validation on every key that it accepts" {
    cc -O2 -shared -fPIC -fvisibility=hidden -I"$SOURCE/include" "$SOURCE/examples/host_gemm.c" -o host_gemm.so
    run ridgeline run 'gemm m=9 n=7 k=20 type=f32 layout=nn,nt,tn,tt batch=2 lda=23 ldd=8 offset=1 alpha=2 beta=0,-1' \
        --device host --plugin ./host_gemm.so --kernel host_gemm --validate-only --no-report
    expect_status 0
    expect_equal "$(ridgeline query --no-header "SELECT count(*) FROM latest WHERE status = 'ok'")" 8
}
