#!/usr/bin/env bats
# What a user sees of validation, with the selftest plug-in as the kernel.

load ../helper

# check CONFIG ARGUMENTS...
check() {
    run ridgeline run --device host --plugin "$BUILD/lib/selftest/host.so" --kernel selftest --no-baselines \
        --validate-only --time-cap 0 --no-report --config "$@"
}

column() { ridgeline query --no-header "SELECT $1 FROM latest GROUP BY entry, position"; }

@test "selftest catches every fault and raises no false alarm" {
    run --separate-stderr ridgeline selftest --device host
    expect_status 0
    [[ ${lines[-1]} =~ ^([0-9]+)\ caught,\ 0\ missed,\ 0\ false\ alarms$ ]] || fail "no summary"
    [ "${BASH_REMATCH[1]}" -ge 117 ]
    [ ! -e results ]
}

@test "an honest kernel passes seeded random cases of every operation" {
    ridgeline list --random 45 --seed 3 >random.suite
    check honest random.suite
    expect_status 0
    expect_equal "$(column "status, deterministic" | sort -u)" "ok	1"
}

@test "rounding to fp16 after every product is honest under acc=f16" {
    check honest_backwards 'gemm m=300 n=300 k=256 acc=f16'
    expect_status 0
}

@test "a wrong result gives the count, the worst element and where the errors lie" {
    check skips_edge_tile 'gemm m=70 n=40 k=32'
    expect_status 1
    expect_output "240 of 2800 outputs are wrong"
    expect_output "the worst, at row 69, column 39, is nan"
    expect_output "within row 64 to 69, at the tile edge"
    expect_output "never written"
}

@test "errors in a batch are placed by item" {
    check first_item_only 'gemm m=8 n=8 k=32 batch=4'
    expect_output "within batch item 1 to 3"
}

@test "the shrunk case is small and its command fails for the same cause" {
    check drops_k_tail 'gemm m=200 n=90 k=500'
    expect_status 1
    [[ $(column shrunk_case) =~ ^gemm\ m=1\ n=[0-9]+\ k=[0-9]+$ ]] || fail "not small: $(column shrunk_case)"
    run bash -c "$(column reproduce) --no-report"
    expect_status 1
    expect_output "the last 8 of k are dropped"
}

@test "the probes store the precision that a kernel really has" {
    check honest 'gemm m=1 n=1 k=512 acc=f32,f16'
    expect_equal "$(column "acc_bits, partial_bits" | xargs)" "24 24 11 11"
    check bf16_partials 'gemm m=8 n=8 k=512 split_k=4'
    expect_equal "$(column "acc_bits, partial_bits" | xargs)" "24 8"
    check honest 'gemm m=8 n=8 k=64 type=f32 mul=f32,tf32'
    expect_equal "$(column operand_bits | xargs)" "24 11"
}

@test "the probes tell promoted fp8 sums from fast ones, under a gate and in groups too" {
    check honest_truncating_adder 'gemm m=1 n=1 k=300 type=e4m3 gate=none,silu acc=f32,fast' \
        'grouped groups=3 m=2 n=1 k=131 type=e5m2 out=e4m3 ragged=k acc=f32,fast'
    expect_status 0
    expect_equal "$(column "acc, acc_bits" | sort -u | xargs)" "f32 24 fast 14"
}

@test "rounding an i4 weight is honest even where every output shares that weight" {
    check honest_truncating_adder 'gemm m=2000 n=1 k=1,2 b_type=i4 zero_points=yes out=f32 type=f16,bf16 batch=1:3'
    expect_status 0
}

@test "timed launches of the new types are judged on inputs that change" {
    run ridgeline run --device host --plugin "$BUILD/lib/selftest/host.so" --kernel selftest --no-baselines \
        --time-cap 0.02 --no-report --config honest 'gemm m=4 n=9 k=40 b_type=i4 gate=silu' \
        'grouped sizes=3+0+2 n=9 k=40 type=i8 scale=block beta=1'
    expect_status 0
    expect_equal "$(column "checked_launches > 5, time_us > 0" | sort -u | xargs)" "1 1"
}

@test "a kernel that declares early rounding is marked, and only where it needs the allowance" {
    check honest_two_passes 'gemm m=32 n=32 k=64 beta=0,1 out=f16,f32'
    expect_status 0
    expect_equal "$(ridgeline query --no-header "SELECT DISTINCT case_key FROM latest WHERE notes LIKE 'rounds early%'")" \
        "gemm m=32 n=32 k=64 beta=1"
}

@test "--fill reports the error without a verdict" {
    check drops_k_tail 'gemm m=4 n=4 k=100' --fill 1
    expect_status 0
    expect_output "not judged"
    expect_equal "$(column "max_abs_err = 8, err_score IS NULL, time_us IS NULL" | xargs)" "1 1 1"
}

@test "--fill still catches what no rounding excuses" {
    check reads_unused_c 'gemm m=4 n=4 k=100' --fill 1
    expect_status 1
    expect_output "although beta is 0"
}

@test "b2b with every input 0.1 and every alpha and beta 1 is off by its last rounding alone" {
    check honest 'b2b m=8 k0=64 n0=64 n1=8 beta0=1 beta1=1' --fill 0.1
    expect_status 0
    expect_equal "$(column "max_abs_err <= 1.0 / 512")" 1
}

@test "--inputs reads back what --dump saved" {
    local text
    for text in 'gemm m=5 n=7 k=40 batch=2 batching=pointers lda=43 ldd=9 beta=1 type=bf16' \
        'conv n=2 c=4 h=5 w=6 k=6 r=3 s=2 groups=2 beta=1 bias=vector' 'b2b m=5 k0=9 n0=7 n1=3 beta0=1' \
        'grouped sizes=2+0+3 n=3 k=130 type=e4m3 scale=block' 'gemm m=2 n=3 k=41 b_type=i4 group_size=16 zero_points=yes' \
        'grouped sizes=2+0+3 ragged=k m=2 n=3 type=i8 out=i32 beta=1'; do
        rm -rf first second
        check honest "$text" --dump first
        expect_status 0
        check honest "$text" --inputs first --dump second
        expect_status 0
        diff -r first second
    done
}

@test "--dump keeps cases apart, and the exact pass that failed" {
    check ignores_beta 'gemm m=4,5 n=4 k=32 beta=1' --dump saved
    expect_status 1
    ls saved/{A,B,C,reference,result.selftest.ignores_beta}.npy saved/exact/A.npy saved/gemm_m=5_n=4_k=32_beta=1/A.npy
}

@test "--dump overwrites no arrays but its own" {
    check honest 'gemm m=4 n=6 k=32' --dump saved
    check honest 'gemm m=4 n=6 k=32' --dump saved/. --inputs saved
    expect_status 2
    expect_output "overwrite the --inputs"
    mkdir mine
    echo precious >mine/A.npy
    check honest 'gemm m=4 n=6 k=32' --dump mine
    expect_status 2
    expect_equal "$(cat mine/*)" precious
}

@test "bad --inputs and --dump are refused with the cause" {
    check honest 'gemm m=4 n=6 k=32' --dump saved
    check honest 'gemm m=4 n=6 k=32 layout=nn' --inputs saved
    expect_status 2
    expect_output "B.npy has shape (6, 32), but this case's layout stores it as (32, 6)"
    check honest 'gemm m=4 n=6 k=32 beta=1' --inputs saved
    expect_status 2
    expect_output "C.npy: No such file"
    check honest 'gemm m=4 n=6 k=32' --dump saved/A.npy
    expect_status 2
    expect_output "saved/A.npy"
}

@test "--inputs refuses offsets and integers that the case cannot hold" {
    check honest 'grouped sizes=2+3 n=4 k=8 type=i8' --dump saved
    check honest 'grouped sizes=2+4 n=4 k=8 type=i8' --dump longer
    cp longer/offsets.npy saved/
    check honest 'grouped sizes=2+3 n=4 k=8 type=i8' --inputs saved
    expect_status 2
    expect_output "end at the ragged size, 5"
    check honest 'grouped sizes=2+3 n=4 k=8 b_type=i4' --inputs saved
    expect_status 2
    expect_output "i4 takes whole numbers from 0 to 15"
}

@test "a huge alpha and beta leave honest kernels right, and a wrong one wrong" {
    check honest 'gemm m=9 n=7 k=40 alpha=3e38 beta=3e38 type=f16,bf16,f32 out=f32' 'gemm m=9 n=7 k=40 alpha=3e38 beta=3e38'
    expect_status 0
    check ignores_beta 'gemm m=9 n=7 k=40 alpha=3e38 beta=3e38 out=f32'
    expect_status 1
}

@test "declared flushing is noted, and costs nothing else" {
    check honest_flushing 'gemm m=40 n=24 k=56 layout=nn lda=64'
    expect_status 0
    expect_equal "$(column notes)" "flushes subnormals"
}
