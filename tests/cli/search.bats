# Tuning beyond the listed candidates. In $SCRIPTED, the neighbours of a word after the bar are the next two.
# shellcheck disable=SC2030,SC2031,SC2154 # each test is a subshell; bats sets $stderr
load ../helper
load scripted

tuned() { ask "SELECT ${2:-config} FROM latest WHERE kernel = '${1:-vendor}' AND pick = 'tuned'"; }

@test "a quick search climbs to a faster neighbour, and ends where none is faster" {
    SCRIPTED_BASELINE='slower | slow good' scripted_run "$CASE"
    expect_equal "$(tuned vendor 'config, status, effort, candidates_timed')" good:ok:quick:3
    SCRIPTED_BASELINE='slow | slower1 slower2 slower3 slower4 good' scripted_run "$CASE" --retune
    expect_equal "$(tuned)" slow
}

@test "a full search crosses slower candidates, and later runs start from its winner" {
    export SCRIPTED_BASELINE='slow | slower1 slower2 slower3 slower4 good'
    scripted_run "$CASE" --effort full
    expect_equal "$(tuned vendor 'config, effort, candidates_timed')" good:full:6
    scripted_run "$CASE"
    expect_equal "$(tuned vendor 'config, candidates_timed IS NULL')" good:1
    # Another time cap tunes anew, as another build does.
    ridgeline merge results/results.db --db merged.db
    mv merged.db results/results.db
    ridgeline run "$CASE" --device host --no-report --time-cap 0.01 --kernel scripted \
        --plugin "$BUILD/lib/tests/scripted.so" --plugin "$BUILD/lib/tests/vendor.so"
    expect_equal "$(tuned vendor 'config, candidates_timed > 1')" good:1
    ridgeline report
    grep -q 'Tuning effort | quick' plots/run-3/report.md
}

# 200 of these sleep for longer than the 2 s that a search must also wait.
@test "a full search ends after 200 tries without a gain, and --verbose says so" {
    SCRIPTED_BASELINE="good | $(echo slower{1..260})" run scripted_run "$CASE" --effort full --verbose
    expect_status 0
    [[ $output =~ searching\ vendor\ ends\ after\ [0-9.]+\ s\ and\ 200\ tries:\ good ]]
}

@test "a searched candidate that is wrong, refuses or crashes costs only itself" {
    SCRIPTED='slower | wrong1 unready wrong2 abort wrong3 wrong4 slow' run scripted_run "$CASE" --effort full
    expect_status 1
    expect_equal "$(rows 'config, status')" \
        'abort:crashed slow:ok slower:ok wrong1:wrong wrong2:wrong wrong3:wrong wrong4:wrong'
    expect_equal "$(tuned scripted)" slow
}

@test "--config reaches a candidate that only a search would find" {
    SCRIPTED='good | good2 good3 halves' scripted_run "$CASE" --config halves/serial2
    expect_equal "$(rows 'config, split_k')" halves:2
}

@test "a winner that the rounds show to be slower gives way to the default" {
    SCRIPTED_BASELINE='slow tires' scripted_run "$CASE"
    expect_equal "$(ask "SELECT config, pick FROM latest WHERE kernel = 'vendor' ORDER BY 1, 2")" \
        'slow:default slow:tuned tires:other'
}

@test "--effort takes quick, full or seconds" {
    scripted_run "$CASE" --effort 0.5
    expect_equal "$(rows effort)" '0.5 s'
    run scripted_run "$CASE" --effort long
    expect_status 2
    [[ $output == *"--effort is quick, full or up to 3600 seconds, not 'long'"* ]]
}
