# The tables that benchmarks/write_figures.py makes from the record.
load ../helper

setup() {
    common_setup
    need_command python3
    export RIDGELINE=$BUILD/ridgeline
}

write_figures() { python3 -B "$SOURCE/benchmarks/write_figures.py" "$@"; }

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
    need_command sqlite3
    printf '<!-- figures: gemm -->\n<!-- end of figures -->\n' >page.md
    cp "$SOURCE/results/h200.db" record.db && chmod u+w record.db
    local gemm="run_id = (SELECT run_id FROM runs WHERE suite = 'targets/gemm')"
    sqlite3 record.db "UPDATE entries SET contended = 1 WHERE $gemm AND entry = 1"
    write_figures --db record.db page.md
    grep -F '| large | 8 | not all scored |' page.md
    sqlite3 record.db "UPDATE runs SET planned_entries = 38 WHERE $gemm"
    run -1 write_figures --db record.db page.md
    expect_output "has 37 of its 38 cases"
}

@test "a run with less than full effort is refused" {
    need_command sqlite3
    printf '<!-- figures: headline -->\n<!-- end of figures -->\n' >page.md
    cp "$SOURCE/results/h200.db" record.db && chmod u+w record.db
    sqlite3 record.db "UPDATE runs SET effort = 'quick' WHERE suite = 'targets/unseen'"
    run -1 write_figures --db record.db page.md
    expect_output "targets/unseen was not made with --effort full"
}
