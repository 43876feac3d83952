#!/usr/bin/env bats
# ridgeline code, on a database of the first release. tests/gpu/code.bats runs the programs.
load ../helper

GEMM='gemm m=128 n=128 k=64'
CONV='conv n=1 c=16 h=12 w=12 k=32 r=3 s=3 pad=1'

setup() {
    common_setup
    cp "$BATS_TEST_DIRNAME/released/results.db" old.db
    chmod u+w old.db
}

# expect_compiles RUN CASE KERNEL: leaves the program in winner.c.
expect_compiles() {
    local nvcc
    nvcc=$("$SOURCE/scripts/find-nvcc")
    [ -n "$nvcc" ] || skip "no CUDA Toolkit"
    [ "$3" != cudnn ] || [ -f "${nvcc%/bin/nvcc}/include/cudnn.h" ] || return 0
    ridgeline code "old.db:$1" "$2" --kernel "$3" >winner.c
    "${CC:-cc}" -std=c11 -Wall -Wextra -Werror -fsyntax-only -I "$SOURCE/include" -isystem "${nvcc%/bin/nvcc}/include" winner.c
}

# pretend KERNEL CASE CONFIG: the kernel's first result in run 4 becomes that one.
pretend() {
    need_command sqlite3
    local key rows="FROM measurements JOIN plugins USING (run_id, plugin) JOIN entries USING (run_id, entry)
        WHERE run_id = 4 AND kernel = '$1' ORDER BY entry"
    key=$(ridgeline list "$2")
    cp "$BATS_TEST_DIRNAME/released/results.db" old.db
    sqlite3 old.db "UPDATE cases SET case_key = '$key' WHERE case_id = (SELECT case_id $rows LIMIT 1);
        UPDATE configurations SET config = '$3' WHERE configuration_id IN (SELECT configuration_id $rows)"
}

@test "the winner is the fastest correct kernel, ours or the vendor's" {
    run ridgeline code old.db:4 "$GEMM"
    expect_output '"gemm m=128 n=128 k=64", "sm90", "64x32"'
    expect_output 'Ridgeline stored 4.90 us'
    run ridgeline code old.db:4 "$CONV"
    expect_output '"sm75"'
    run ridgeline code 1 'gemm k=2048 n=2048 m=2048' --db old.db
    expect_output 'cublasLtMatmul('
}

@test "every setting of a stored name reaches the program" {
    run ridgeline code old.db:1 'gemm m=2048 n=2048 k=2048 acc=f16' --kernel cublaslt
    for text in CUBLAS_COMPUTE_16F ' 39, &algorithm' 'TILE_ID, uint32_t, 20' 'STAGES_ID, uint32_t, 35' \
        'CLUSTER_SHAPE_ID, uint16_t, 3' 'SPLITK_NUM, int32_t, -1' 'REDUCTION_SCHEME, uint32_t, 2' 'alpha.half = 0x3c00'; do
        expect_output "$text"
    done
    run ridgeline code old.db:4 "$CONV" --kernel cudnn
    expect_output 'ENGINE_GLOBAL_INDEX, 45'
    expect_output '{{2, 5}, {5, 3}, {14, 6}}'
    run ridgeline code old.db:1 'gemm m=128 n=128 k=16384 split_k=16 split_mode=parallel' --kernel sm80
    expect_output '"16x64x128_s4/parallel16"'
}

@test "programs for the first release's winners compile" {
    for kernel in cublas cublaslt sm90; do expect_compiles 4 "$GEMM" $kernel; done
    for kernel in cudnn sm90; do expect_compiles 4 "$CONV" $kernel; done
    for kernel in cublaslt sm80; do expect_compiles 4 'b2b m=96 k0=64 n0=64 n1=64 act0=relu' $kernel; done
}

@test "programs for later kinds of case compile" {
    while IFS='|' read -r kernel case config; do
        pretend "$kernel" "$case" "$config"
        expect_compiles 4 "$case" "$kernel"
    done <<'END'
cublaslt|gemm m=8 n=16 k=512 type=e4m3 scale=block beta=1 bias=vector act=gelu|a66t20s36c3
cublaslt|grouped sizes=3+0+9 n=16 k=32|streams4-a66t20s35c3
cublas|grouped sizes=3+0+9 m=8 n=16 ragged=k layout=tn|cublasGemmGroupedBatchedEx
cublas|gemm m=8 n=8 k=8 batch=2 batching=pointers acc=f16|cublasHgemmBatched
cudnn|conv n=1 c=8 d=4 h=4 w=4 k=8 t=2 r=1 s=1 pass=dgrad alpha=2 beta=3 act=silu|fused-alpha-beta-silu-e4
cudnn|gemm m=8 n=16 k=32 type=i8 scale=row|e4
sm90|grouped sizes=3+0+9 n=16 k=256 b_type=i4 zero_points=yes gate=silu|any
END
}

@test "a program says which passes of the stored time it leaves out" {
    pretend cublaslt 'gemm m=8 n=16 k=32 gate=silu' a66t20s35c3
    run --separate-stderr ridgeline code old.db:4 'gemm m=8 n=16 k=32 gate=silu' --kernel cublaslt
    expect_status 0
    # shellcheck disable=SC2154 # bats sets it
    [[ $stderr == *"call alone"*"a pass over D"* && $output == *"leaves out:"*"a pass over D"* ]]
}

@test "stored text stays text" {
    pretend sm90 "$GEMM" 'a"b\ */ @CASE@ %s ??/'
    sqlite3 old.db "UPDATE runs SET device = 'card */ stray' || char(10) || '#error /*'"
    expect_compiles 4 "$GEMM" sm90
    grep -qF '"a\042b\134 \052/ \100CASE\100 \045s \077\077/"' winner.c
    pretend cublaslt "$GEMM" 'a66t20); exit(0'
    run ridgeline code old.db:4 "$GEMM" --kernel cublaslt
    expect_status 2
    expect_output "is no algorithm of cuBLASLt"
}

@test "a missing case or kernel is explained" {
    run ridgeline code old.db:1 "$GEMM"
    expect_status 2
    expect_output "but run 4 has the case"
    run ridgeline code old.db 'gemm m=3 n=3 k=3'
    expect_output "no run in old.db"
    run ridgeline code old.db:4 "$GEMM" --kernel cublastl
    expect_output "these did: sm90, cublaslt"
    run ridgeline code old.db:4 "$CONV" --kernel im2col
    expect_output "but not im2col"
    run ridgeline code old.db:4 'gemm m=1,2 n=8 k=8'
    expect_status 2
}
