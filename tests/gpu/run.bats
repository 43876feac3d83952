# The parts of `ridgeline run` that only a card exercises.

load ../helper
load ../cli/scripted

setup() {
    need_gpu
    common_setup
}

quick_run() { ridgeline run --no-report --time-cap 0.02 "$@"; }

@test "a timed row has its roof, its launch and its provenance" {
    quick_run 'gemm m=512 n=512 k=512' --kernel simt
    expect_equal "$(ask "SELECT DISTINCT status, roof, roof_fraction BETWEEN 0 AND 1, registers > 0, speedup > 0
        FROM latest WHERE kernel = 'simt'")" "ok:ffma:1:1:1"
    expect_equal "$(ask 'SELECT launch_floor_us > 0, length(device_uuid), power_limit_w > 0 FROM runs')" "1:40:1"
    expect_equal "$(ask 'SELECT gated FROM entries')" 0
}

@test "8-bit roofs are about twice the 16-bit one of the same instruction, and TF32's is at most half" {
    quick_run 'gemm m=64 n=64 k=64' --kernel simt --no-baselines
    ridgeline query 'SELECT * FROM roofs'
    (($(ask 'SELECT compute_capability FROM runs') >= 80)) || skip "this card has no such roofs"
    expect_equal "$(ask "WITH best AS (SELECT mul, max(rate) AS rate FROM roofs WHERE name GLOB '*mma*' GROUP BY mul)
        SELECT sum(mul IN ('i8', 'tf32')), min(rate / (SELECT rate FROM best WHERE mul = 'f16') / iif(mul = 'tf32', 0.5, 2)
            BETWEEN 0.45 AND 1.15) FROM best WHERE mul IN ('i8', 'e4m3', 'tf32')")" 2:1
}

@test "a launch that cannot be captured puts the whole case behind the gate" {
    quick_run 'gemm m=64 n=64 k=64 type=f32' --kernel simt --plugin "$BUILD/lib/tests/uncapturable.so"
    expect_equal "$(ask "SELECT DISTINCT status, time_us > 0 FROM latest WHERE kernel IN ('simt', 'uncapturable')")" "ok:1"
    expect_equal "$(ask 'SELECT gated FROM entries')" 1
}

@test "work on another stream is wrong even if it cannot be captured" {
    STRAY=1 run quick_run 'gemm m=64 n=64 k=64 type=f32' --kernel uncapturable --no-baselines \
        --plugin "$BUILD/lib/tests/uncapturable.so"
    expect_status 1
    expect_equal "$(ask "SELECT DISTINCT status, diagnosis LIKE '%another stream%' FROM latest")" wrong:1
}

@test "sustained mode runs" {
    quick_run 'gemm m=1024 n=1024 k=1024' --kernel simt --mode sustained --no-baselines
    expect_equal "$(ask 'SELECT DISTINCT mode, status, time_us > 0 FROM latest')" "sustained:ok:1"
}

@test "rows measured beside another process are marked, and their winners are not kept" {
    mkdir other
    RIDGELINE_LOCK_DIR=other ridgeline run 'gemm m=4096 n=4096 k=1024,1032,1040' --kernel simt --no-baselines \
        --precision 0.01 --time-cap 10 --no-report --db other.db >/dev/null 2>other/log 3>&- &
    other=$!
    timeout 30 bash -c 'until grep -qs "^\[1/" other/log; do sleep 0.05; done'
    run quick_run 'gemm m=256 n=256 k=256' --kernel simt --no-baselines
    quick_run 'gemm m=256 n=256 k=256' --kernel simt --no-baselines --contention ignore >ignoring || true
    kill "$other"
    wait "$other" || true
    expect_output "another process is using the card"
    grep -q 'because of --contention ignore' ignoring
    expect_equal "$(ask 'SELECT contended, interrupted, (SELECT count(*) FROM tunings) FROM entries ORDER BY run_id')" \
        "1:1:0 0:1:0"
}

@test "a process that only holds the card voids nothing" {
    mkdir other
    RIDGELINE_LOCK_DIR=other ridgeline run 'gemm m=1024 n=1024 k=1024,1032,1040' --kernel simt --no-baselines \
        --precision 0.01 --time-cap 10 --no-report --db other.db >/dev/null 2>other/log 3>&- &
    other=$!
    timeout 30 bash -c 'until grep -qs "^\[1/" other/log; do sleep 0.05; done'
    mapfile -t worker < <(grep -lsx "PPid:.$other" /proc/[0-9]*/status | cut -d / -f 3)
    kill -STOP "${worker[@]}"
    run quick_run 'gemm m=256 n=256 k=256' --kernel simt --no-baselines
    kill -KILL "$other" "${worker[@]}"
    wait "$other" || true
    expect_status 0
    expect_equal "$(ask 'SELECT contended, interrupted FROM entries')" "0:0"
    [ "$(ask 'SELECT other_processes FROM entries')" = 0 ] || expect_output "was not seen to use it"
}

@test "the vendor's GEMM can be measured as a roof, and lies under that of the card's fastest instruction" {
    need_plugin cuda/cublaslt
    RIDGELINE_VENDOR_ROOF='m=4096 n=4096 k=4096' quick_run 'gemm m=256 n=256 k=256' --kernel simt
    expect_equal "$(ask "SELECT mul, rate / (SELECT max(rate) FROM roofs WHERE name GLOB '*mma*' AND mul = 'f16') BETWEEN 0.4 AND 1.05
        FROM roofs WHERE name = 'vendor GEMM'")" "f16:1"
}

@test "a hidden card and a missing one are exit 3 with the cause" {
    CUDA_VISIBLE_DEVICES='' run quick_run smoke
    expect_status 3
    expect_output CUDA_VISIBLE_DEVICES
    run quick_run smoke --device 99
    expect_status 3
    expect_output "there is no card 99"
}
