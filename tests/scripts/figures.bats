# The tables that benchmarks/write_figures.py makes from the record.
load ../helper

setup() {
    common_setup
    need_command python3
    export RIDGELINE=$BUILD/ridgeline
}

write_figures() { python3 -B "$SOURCE/benchmarks/write_figures.py" "$@"; }

# changed_record FILE SQL
changed_record() {
    need_command sqlite3
    cp "$SOURCE/results/h200.db" "$1" && chmod u+w "$1"
    sqlite3 -bail "$1" "PRAGMA foreign_keys = ON; $2"
}

# shard_of_record I: every unsharded run of the record, as if it had been made with --shard I/3.
shard_of_record() {
    changed_record "shard-$1.db" "DELETE FROM entries WHERE (entry - 1) % 3 + 1 <> $1
            AND run_id IN (SELECT run_id FROM runs WHERE shard_count = 1);
        UPDATE runs SET uuid = '$1' || substr(uuid, 2), shard = $1, shard_count = 3,
            planned_entries = (SELECT count(*) FROM entries e WHERE e.run_id = runs.run_id)
            WHERE shard_count = 1"
}

@test "the published figures are those of the record" {
    local page
    for page in README.md docs/performance.md; do
        sed '/^<!-- figures:/,/^<!-- end of figures/{/^<!--/!d}' "$SOURCE/$page" >"${page##*/}"
        run ! cmp -s "$SOURCE/$page" "${page##*/}"
    done
    write_figures README.md performance.md
    diff "$SOURCE/README.md" README.md
    diff "$SOURCE/docs/performance.md" performance.md
}

@test "a case that is not scored withholds its mean, and a run that was cut short is refused" {
    printf '<!-- figures: gemm -->\n<!-- end of figures -->\n' >page.md
    local gemm="run_id = (SELECT run_id FROM runs WHERE suite = 'targets/gemm')"
    changed_record record.db "UPDATE entries SET contended = 1 WHERE $gemm AND entry = 1"
    write_figures --db record.db page.md
    grep -F '| large | 8 | not all scored |' page.md
    sqlite3 record.db "UPDATE runs SET planned_entries = 38 WHERE $gemm"
    run -1 write_figures --db record.db page.md
    expect_output "has 37 of its 38 cases"
}

@test "a run without any speed-up is refused" {
    printf '<!-- figures: losses -->\n<!-- end of figures -->\n' >page.md
    changed_record record.db "UPDATE entries SET contended = 1 WHERE run_id = (SELECT run_id FROM runs WHERE suite = 'targets/gemm')"
    run -1 write_figures --db record.db page.md
    expect_output "targets/gemm has no speed-ups"
}

@test "a run with less than full effort, or of uncommitted code, is refused" {
    printf '<!-- figures: headline -->\n<!-- end of figures -->\n' >page.md
    changed_record record.db "UPDATE runs SET effort = 'quick' WHERE suite = 'targets/unseen'"
    run -1 write_figures --db record.db page.md
    expect_output "targets/unseen was not made with --effort full"
    changed_record record.db "UPDATE runs SET git_dirty = 1 WHERE suite = 'targets/unseen'"
    run -1 write_figures --db record.db page.md
    expect_output "targets/unseen was built with uncommitted changes"
}

@test "shards give the figures of the whole run, and none without all of one build" {
    local shard
    for shard in 1 2 3; do shard_of_record $shard; done
    cp "$SOURCE/docs/performance.md" page.md && chmod u+w page.md
    ridgeline merge shard-3.db shard-1.db --db record.db
    run -1 write_figures --db record.db page.md
    expect_output "lacks the shards 2/3"

    ridgeline merge shard-2.db --db record.db
    write_figures --db record.db page.md
    diff "$SOURCE/docs/performance.md" page.md

    sqlite3 record.db "UPDATE runs SET build_hash = 'another' WHERE shard = 2"
    run -1 write_figures --db record.db page.md
    expect_output "lacks the shards"
}

@test "a suite's last run replaces its earlier ones, in whatever order they were merged" {
    changed_record earlier.db "UPDATE runs SET uuid = 'x' || substr(uuid, 2), started_at = '2000' || substr(started_at, 5),
        git_commit = 'older'; DELETE FROM entries WHERE entry > 2"
    cp "$SOURCE/docs/performance.md" page.md && chmod u+w page.md
    ridgeline merge earlier.db "$SOURCE/results/h200.db" --db first.db
    ridgeline merge "$SOURCE/results/h200.db" earlier.db --db last.db
    local db
    for db in first.db last.db; do
        write_figures --db $db page.md
        diff "$SOURCE/docs/performance.md" page.md
    done
}
