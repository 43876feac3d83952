# Shared by every bats file, with `load ../helper`. Each test starts in an empty folder of its own, with
# `ridgeline` on the path. A file that defines its own `setup` calls `common_setup` first.
# shellcheck disable=SC2154 # bats sets $status, $output and $stderr

bats_require_minimum_version 1.5.0

SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=$(cd "${RIDGELINE_BUILD:-$SOURCE/build}" && pwd)
export SOURCE BUILD PATH="$BUILD:$PATH"

common_setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export RIDGELINE_LOCK_DIR=$BATS_TEST_TMPDIR RIDGELINE_CACHE_DIR=$BATS_TEST_TMPDIR/cache
}

setup() { common_setup; }

# Only a machine without NVIDIA hardware skips: with a card that does not work, the test runs and fails.
need_gpu() { "$SOURCE/scripts/has-nvidia-hardware" || skip "no GPU"; }
need_hopper() { [ "$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -n 1)" = 9.0 ] || skip "needs Hopper"; }
need_command() { command -v "$1" >/dev/null || skip "$1 is not installed"; }
# need_plugin cuda/cudnn
need_plugin() { [ -f "$BUILD/lib/$1.so" ] || skip "lib/$1.so is not built"; }

fail() {
    printf '%s\n' "$1" "--- output" "${output-}" "${stderr-}" >&2
    return 1
}

# These look at the last `run`, on both streams.
expect_status() { [ "$status" -eq "$1" ] || fail "expected exit status $1, got $status"; }
expect_output() { [[ $output${stderr-} == *"$1"* ]] || fail "expected the output to contain: $1"; }
refute_output() { [[ $output${stderr-} != *"$1"* ]] || fail "expected the output not to contain: $1"; }

expect_equal() { [ "$1" = "$2" ] || fail "expected '$2', got '$1'"; }
