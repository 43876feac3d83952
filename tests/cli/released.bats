# What users keep from the first release (commit e462299) must mean the same in every later one.
# That release wrote both files in released/: never write to them or make them again. results.db has wrong results,
# an older variant, yardsticks and shards, and holds the release's own views. suites.txt has the start of the SHA-256
# of each `ridgeline list SUITE --labels`.
load ../helper

released=$BATS_TEST_DIRNAME/released
views=(results samples coverage latest failures best history case_scores tag_means)

setup() {
    common_setup
    mkdir folder
    cp "$released/results.db" folder/results.db
    chmod u+w folder/results.db
}

teardown() { chmod -R u+w "$BATS_TEST_TMPDIR"; }

columns_of() { sqlite3 "$1" "SELECT group_concat(name) FROM pragma_table_info('$2')"; }
rows_of() { sqlite3 -quote "$1" "SELECT $2 FROM $3" | sort; }

# Any write upgrades the file; this one adds nothing.
upgrade() { ridgeline merge "$released/results.db" --db folder/results.db; }

@test "every released suite lists the same cases, besides those in fp8 that accumulate has gained" {
    while read -r suite checksum; do
        expect_equal "$suite $(ridgeline list "$suite" --labels | grep -v ' type=e4m3' | sha256sum | cut -c 1-16)" "$suite $checksum"
    done <"$released/suites.txt"
}

@test "after the upgrade, every released view starts with the same columns and has the same rows" {
    need_command sqlite3
    cp folder/results.db before.db
    upgrade
    expect_equal "$(sqlite3 before.db 'PRAGMA user_version')" 1
    (($(sqlite3 folder/results.db 'PRAGMA user_version') > 1))
    expect_equal "$(sqlite3 folder/results.db 'PRAGMA integrity_check; PRAGMA foreign_key_check')" ok
    for view in "${views[@]}"; do
        columns=$(columns_of before.db "$view")
        [[ $(columns_of folder/results.db "$view"), == "$columns",* ]] || fail "$view has other columns"
        rows_of before.db '*' "$view" >before
        [ -s before ] || fail "$view is empty, and proves nothing"
        rows_of folder/results.db "$columns" "$view" | diff before - || fail "$view has other rows"
    done
}

@test "a read-only file in a read-only folder reads as the upgraded one, and stays as it was" {
    local plain_user=()
    # Root writes anywhere, unless it gives up that right.
    [ "$(id -u)" != 0 ] || plain_user=(setpriv --bounding-set=-dac_override --inh-caps=-dac_override)
    chmod a-w folder folder/results.db
    "${plain_user[@]}" test ! -w folder || skip "no folder is read-only for this user"
    for view in "${views[@]}"; do
        "${plain_user[@]}" ridgeline query --db folder/results.db "SELECT * FROM $view" | sort >"$view"
    done
    "${plain_user[@]}" ridgeline export 3 --db folder/results.db --format csv | grep '^3,'
    cmp folder/results.db "$released/results.db"
    chmod u+w folder folder/results.db
    upgrade
    for view in "${views[@]}"; do
        ridgeline query --db folder/results.db "SELECT * FROM $view" | sort | diff "$view" -
    done
}

@test "the upgrade gives each plug-in its role, and keeps the reasons for missing ones" {
    need_command sqlite3
    sqlite3 folder/results.db "UPDATE runs SET environment = 'A=1' || char(10) || 'missing plug-in=no libcudnn' ||
        char(10) || 'missing plug-in=no libcublas' || char(10) WHERE run_id = 2"
    upgrade
    expect_equal "$(sqlite3 folder/results.db 'SELECT run_id, reason FROM missing_plugins')" $'2|no libcudnn\n2|no libcublas'
    for pair in family:simt,sm75,sm80,sm90 baseline:cublas,cublaslt,cudnn,im2col yardstick:direct,padded,unfused \
        'user:cutlass,host_gemm,short_rows,sm80#2'; do
        expect_equal "$(rows_of folder/results.db 'DISTINCT kernel' "plugins WHERE role = '${pair%:*}'" | tr -d "'" |
            paste -sd ,)" "${pair#*:}"
    done
}

@test "a file of format 2 keeps its rows, and has no effort, pack or offsets on the host" {
    need_command sqlite3
    sqlite3 folder/results.db ".read '$SOURCE/src/store/schema_2.sql'" 'PRAGMA user_version = 2' \
        "UPDATE runs SET repository = 'mine'; UPDATE measurements SET checked_launches = 7"
    columns=$(columns_of folder/results.db measurements)
    rows_of folder/results.db '*' measurements >before
    upgrade
    expect_equal "$(sqlite3 folder/results.db 'PRAGMA user_version; PRAGMA integrity_check')" $'3\nok'
    rows_of folder/results.db "$columns" measurements | diff before -
    expect_equal "$(rows_of folder/results.db \
        'DISTINCT repository, effort, candidates_timed, packed_bytes, pack_us, host_offsets' results)" \
        "'mine',NULL,NULL,NULL,NULL,0"
}
