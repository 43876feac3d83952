# Shared by the tests that run our kernels on the emulator.

load ../skips

rows() { ridgeline query --no-header "SELECT $1 FROM results WHERE emulated AND ($2)"; }

# The kernels that mark no mainloop, in which the emulator counts no bank conflicts.
uncounted="k = 0 OR op = 'b2b' AND kernel = 'sm90' OR config GLOB 'tiny*' OR config GLOB 'halo_*'
    OR config GLOB 'thin_*' OR config GLOB 'depthwise*' OR config GLOB 'few_channels_*'"

# expect_right ARGUMENTS...: every kernel takes each case within its limits, is right, and has no bank
# conflicts. `excused` may hold an SQL condition for further skips.
expect_right() {
    run ridgeline run --device host --no-baselines --no-report "$@"
    expect_equal "$(rows 'DISTINCT reason, reproduce' "status NOT IN ('ok', 'skipped')")" ""
    expect_no_other_skips "${excused:-0}"
    expect_equal "$(rows 'DISTINCT kernel, config, case_key, bank_conflicts' \
        "status = 'ok' AND ifnull(bank_conflicts > 0, NOT ($uncounted))")" ""
    expect_status 0
}

# expect_right_on_random OPERATION COUNT: under every configuration. TEST_SEED chooses other cases.
expect_right_on_random() {
    ridgeline list --random "$2" --seed "${TEST_SEED:-1}" --op "$1" >random.suite
    expect_right random.suite --all-configs --seed "${TEST_SEED:-1}"
}

# Prints "KERNEL NAME LABEL CASE" for the first of these cases on which each configuration is offered.
# Those for tiny batches are without number, and have tests of their own.
first_offers() {
    ridgeline list "$@" >offering.suite
    ridgeline list --configs --device host offering.suite | awk '
        !/^ / { text = $0; next }
        $2 != "declines:" && $2 !~ /^tiny_batch/ { name = $2; sub(/\/.*/, "", name); if (!seen[$1, name]++) print $1, name, $2, text }'
}

configurations_that_ran() { rows 'DISTINCT kernel, config' "status = 'ok'" | tr '\t' ' '; }

# expect_the_rest_right CASES...: a kernel offers only what suits a shape, so this looks through many shapes
# for configurations that the test has not run yet, and runs each once. Put the small shapes first.
expect_the_rest_right() {
    local kernel name label text
    configurations_that_ran >ran
    first_offers "$@" >offers
    while read -r kernel name label text; do
        grep -qxF "$kernel $name" ran || expect_right "$text" --kernel "$kernel" --config "$label"
    done <offers
}

# Turns "sm90 128x256_2x1" into "sm90 128x256" and "sm90 2x1".
name_parts() { awk '{ for (i = split($2, parts, "_"); i > 0; i--) print $1, parts[i] }' | sort -u; }

# expect_nothing_untested SUITE...: the test has run every tile and variant that is on offer at full size.
expect_nothing_untested() {
    RIDGELINE_EMULATOR_LIMIT=inf first_offers "$@" | name_parts >offered
    [ -s offered ] || fail "no configuration is on offer"
    expect_equal "$(configurations_that_ran | name_parts | comm -23 offered -)" ""
}
