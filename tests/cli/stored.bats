#!/usr/bin/env bats
# compare, query, export and merge. stored/version-1.db is a file of the first release, which every later
# one must open: never write to it or make it again. Run 1 is a wrong kernel on the host; 2 and 3 are from a GPU.
load ../helper
load stored/setup

@test "a file of version 1 is read without a change, and takes new runs" {
    expect_equal "$(value 'SELECT count(DISTINCT run_id) FROM results')" 3
    cmp results/results.db "$SOURCE/tests/cli/stored/version-1.db"
    run_on_host 'gemm m=8 n=8 k=8 type=f32'
    expect_equal "$(value 'SELECT count(DISTINCT run_id) FROM results')" 4
}

@test "runs are named by id, commit and file" {
    commit=$(value 'SELECT substr(git_commit, 1, 8) FROM runs WHERE run_id = 3')
    for name in 3 latest "$commit" results/results.db results/results.db:3; do
        expect_equal "$(ridgeline export "$name" | tail -n 1 | cut -d, -f1)" 3
    done
    run -2 ridgeline report 99
    expect_output "no run or commit '99'"
    run -2 ridgeline compare nowhere.db 3
    expect_output "there is no database nowhere.db"
    [ ! -e plots ]
}

@test "compare passes a run against itself, fails a slower one and refuses another device" {
    need_command sqlite3
    run -0 ridgeline compare 3 3
    expect_output "No regression"
    expect_output "OLD and NEW name the same run"
    run -2 ridgeline compare 1 3
    expect_output "--force"
    cp results/results.db slower.db
    sqlite3 slower.db "UPDATE sample_series SET base_ns = base_ns * 2 WHERE (run_id, entry, position) IN
        (SELECT run_id, entry, position FROM results WHERE kernel = 'sm80' AND entry = 1)"
    run -1 ridgeline compare 3 slower.db --out change
    expect_output "SLOWER"
    grep -q '^\*\*REGRESSION' change/report.md
    run -0 ridgeline compare 3 slower.db --threshold 200
}

@test "compare takes --kernel, and a narrower selection is no regression" {
    need_command sqlite3
    cp results/results.db wrong.db
    sqlite3 wrong.db "UPDATE plugins SET kernel = 'other', is_baseline = 0 WHERE kernel = 'cublas'"
    cp wrong.db right.db
    sqlite3 wrong.db "UPDATE measurements SET rel_l2_err = 9 * rel_l2_err WHERE (run_id, entry, position) IN
        (SELECT run_id, entry, position FROM results WHERE kernel = 'sm80')"
    run -1 ridgeline compare right.db wrong.db --kernel 'sm8?'
    run -0 ridgeline compare right.db wrong.db --kernel other
    refute_output sm80
    run -2 ridgeline compare right.db wrong.db --kernel sm8
    expect_output "matches no kernel"
    run_on_host 'gemm m=8,16 n=8 k=8 type=f32' --validate-only
    run_on_host 'gemm m=8 n=8 k=8 type=f32' --validate-only
    run -0 ridgeline compare 4 5
    expect_output "1 still correct, 1 not selected"
}

@test "a branch is one of the new run's repository, and 'latest' keeps to the current one" {
    need_command sqlite3
    need_command git
    for name in a b; do
        git init -q -b main $name
        git -C $name -c user.name=A -c user.email=a@example.org commit -q --allow-empty -m $name
    done
    for name in a b a b; do
        run_on_host 'gemm m=8 n=8 k=8 type=f32' --validate-only
        sqlite3 results/results.db "UPDATE runs SET repository = '$(realpath $name)', git_dirty = run_id > 5,
            git_commit = '$(git -C $name rev-parse main)' WHERE run_id = (SELECT max(run_id) FROM runs)"
    done
    run -0 ridgeline compare main latest
    expect_output "against run 5 "
    cd a
    run -0 ridgeline compare main latest --db ../results/results.db
    expect_output "taking run 6"
    expect_output "against run 4 "
}

@test "compare says when it could not look at speed, and refuses a run without a verdict" {
    for options in "" --validate-only --fill=1; do
        run_on_host 'gemm m=8 n=8 k=8 type=f32' $options
    done
    run -0 ridgeline compare 4 5
    expect_output "speed was not compared"
    run -2 ridgeline compare 5 6
    expect_output "differ in inputs"
}

@test "a query may start with a comment" {
    run -0 ridgeline query --no-header $'-- a question\nSELECT 6 * 7'
    expect_equal "$output" 42
}

@test "query only reads, and explains mistakes" {
    for statement in 'DELETE FROM runs' 'SELECT 1; DROP TABLE runs' "ATTACH 'new.db' AS new" '' 'SELECT nothing_here'; do
        run -2 ridgeline query "$statement"
    done
    expect_output "no such column"
    cmp results/results.db "$SOURCE/tests/cli/stored/version-1.db"
    [ ! -e new.db ]
    run -3 bash -c 'ridgeline query "SELECT 1" >/dev/full'
}

@test "exports hold every result" {
    rows=$(value 'SELECT count(*) FROM latest')
    expect_equal "$(ridgeline export --format csv | grep -c '^3,')" "$rows"
    need_command sqlite3
    ridgeline export --format json >run.json
    expect_equal "$(sqlite3 :memory: "SELECT json_array_length(CAST(readfile('run.json') AS TEXT))")" "$rows"
    run -0 ridgeline export 1 --format junit
    expect_output '<failure message="wrong: '
}

@test "merged shards make one report, which names a missing one" {
    for shard in 1 2 3; do
        run_on_host 'gemm m=8,16,24,32,40,48 n=8 k=8 type=f32' --shard $shard/3 --db $shard.db
    done
    run -2 ridgeline merge 1.db typo.db --db all.db
    [ ! -e all.db ]
    ridgeline merge 1.db 3.db --db all.db
    ridgeline report --db all.db --out out
    grep -q 'missing shard 2 of 3' out/report.md
    ridgeline merge ./*.db --db all.db
    expect_equal "$(value --db all.db 'SELECT count(*) FROM runs')" 3
    ridgeline report --db all.db --out out
    grep -q 'No wrong result on 6 cases' out/report.md
    run ! grep -q missing out/report.md
}

@test "the manual's commands run, and its queries find something" {
    queries=0
    while read -r -d ';' query; do
        [ -n "$(value -- "$query")" ] || fail "no rows from: $query"
        queries=$((queries + 1))
    done < <(sed -n '/^...sql$/,/^...$/{/^...\(sql\)\?$/!p}' "$SOURCE/docs/database.md")
    [ $queries -ge 8 ]
    grep -h '^ridgeline ' "$SOURCE"/docs/{database,reports,compare}.md >commands.sh
    cp results/results.db old.db
    bash -e commands.sh
}
