# Shared by the tests of sm90's GEMMs on a card.
# shellcheck disable=SC2154 # bats sets $output

load ../skips
load sanitizer

setup() {
    common_setup
    need_gpu
    need_plugin cuda/sm90
    run ridgeline list --configs 'gemm m=64 n=64 k=64'
    [[ $output != *"needs compute capability 9.0 exactly"* ]] || skip "the card is not a Hopper"
}

OPTIONS=(--kernel sm90 --no-baselines --no-report --validate-only)

# expect_right CASE|FILE|OPTION... Every case runs, and every candidate that is tried is right.
expect_right() {
    run ridgeline run "${OPTIONS[@]}" "$@"
    expect_status 0
    expect_equal "$(ridgeline query --no-header "SELECT DISTINCT status FROM latest")" ok
}
