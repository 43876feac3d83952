#!/usr/bin/env bats
# The kernels for huge batches of tiny matrices, on the emulator.

load ../helper
load emulated

TINY=(--all-configs --config 'tiny_batch*')

default_of() { RIDGELINE_EMULATOR_LIMIT=inf ridgeline list --configs --device host "$2" | awk -v kernel="$1" '$1 == kernel { print $2; exit }'; }

# One of the arguments, by bash's seeded generator.
pick() { picked=${*:RANDOM % $# + 1:1}; }

@test "tiny batches are right in every layout, with rows of any length" {
    local sizes=('m=24 n=40 k=24' 'm=5 n=3 k=19' 'm=6 n=1 k=10' 'm=12 n=4 k=1')
    expect_right --kernel sm80 "${TINY[@]}" "${sizes[@]/#/gemm batch=7 layout=nt,nn,tn,tt }"
    expect_right --kernel simt "${TINY[@]}" "${sizes[@]/#/gemm batch=7 layout=nt,nn,tn,tt type=f32 }"
    expect_equal "$(rows 'count(DISTINCT case_key)' "status = 'ok' AND config GLOB 'tiny_batch*'")" 32
}

@test "tiny batches are right on random cases" {
    RANDOM=${TEST_SEED:-1}
    local key
    for _ in {1..24}; do
        printf gemm
        for key in m n k; do
            pick 1 2 3 4 7 8 12 16 17 32 36
            printf ' %s=%s' "$key" "$picked"
        done
        for key in 'batch=2 batch=9 batch=33' 'layout=nt layout=nn layout=tn layout=tt' 'type=f16 type=bf16 type=f32' \
            'batching=strided batching=pointers' 'offset=0 offset=0 offset=1 offset=4' 'lda=40 ldb=37 ldd=38 alpha=2 out=f32' \
            'beta=0 beta=1' 'bias=matrix bias=vector' 'act=none act=relu act=gelu'; do
            # shellcheck disable=SC2086 # the words are the choices
            pick $key
            printf ' %s' "$picked"
        done
        echo
    done >random.suite
    # A build with one configuration has these kernels for only two of the types.
    excused="reason GLOB 'no configuration matches *'" expect_right --kernel simt --kernel sm90 "${TINY[@]}" random.suite
    [ "$(rows 'count(DISTINCT case_key)' "status = 'ok'")" -ge 12 ]
}

@test "the tiny-batch kernels are the default for tiny matrices, and not for large ones" {
    [[ $(default_of sm90 'gemm m=12 n=20 k=8 batch=20000') == tiny_batch* ]]
    [[ $(default_of sm80 'gemm m=8 n=8 k=48 batch=20000') == tiny_batch* ]]
    [[ $(default_of simt 'gemm m=5 n=5 k=5 batch=20000 type=f32') == tiny_batch* ]]
    [[ $(default_of sm90 'gemm m=256 n=256 k=512 batch=200') == [0-9]* ]]
}
