#!/usr/bin/env bats
# The files that `report` writes. stored.bats describes the runs of stored/version-1.db.
load ../helper
load stored/setup

@test "a report has its pages and plots, and the scripts draw them again" {
    need_command gnuplot
    run -0 ridgeline report --image-base 'https://example.org/a b'
    expect_output plots/run-3/report.md
    cd plots/latest
    grep -qF '(https://example.org/a%20b/roofline.png)' report.md
    for name in roofline speedup error; do
        grep -q '<use' $name.svg
        rm $name.png
    done
    gnuplot draw.gp
    [ -s roofline.png ]
}

@test "a wrong result gets its cause and an error map" {
    need_command gnuplot
    ridgeline report 1 --out wrong
    grep -q '^\*\*FAILED' wrong/report.md
    grep -q '^> Cause: ' wrong/report.md
    [ -s wrong/error-map-1.png ]
}

@test "without gnuplot the tables are still written, and old pictures go" {
    ridgeline report --out out
    run -0 env PATH=/nonexistent "$BUILD/ridgeline" report --out out
    expect_output "gnuplot is not installed"
    grep -q 'Speed-up' out/report.md
    [ -s out/roofline.dat ]
    [ ! -e out/roofline.png ]
}

@test "a report removes the figures of the one before it, and nothing else" {
    ridgeline report 1 --out out
    touch out/error-map-1.png out/mine.png
    ridgeline report 3 --out out
    expect_equal "$(echo out/error-map* out/mine.*)" "out/error-map* out/mine.png"
}

# use_page SCRIPT: runs it on out/report.html, and sets `seen` to what it noted.
use_page() {
    need_command gnuplot
    need_command chromium
    { cat out/report.html && echo '<script>' && cat "$SOURCE/tests/cli/stored/$1" && echo '</script>'; } >used.html
    HOME=$PWD timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --host-resolver-rules='MAP * ~NOTFOUND' --window-size=1280,900 --dump-dom "file://$PWD/used.html" \
        >seen.html 2>browser.log
    seen=$(sed -n 's|.*<title>\(.*\)</title>.*|\1|p;T;q' seen.html)
}

@test "the page sorts and filters its tables in a browser" {
    ridgeline report --out out
    use_page use_tables.js
    expect_equal "$seen" 'ascends descends filters offline'
}

@test "every point of a crowded page can be reached, and rows and points highlight each other" {
    need_command sqlite3
    cp "$SOURCE/results/h200.db" recorded.db && chmod u+w recorded.db
    sqlite3 recorded.db "PRAGMA foreign_keys = ON; DELETE FROM runs WHERE suite <> 'targets/gemm'"
    # Each entry twice, so that points lie on top of each other.
    for table in entries measurements sample_series; do
        sqlite3 recorded.db "CREATE TEMP TABLE copy AS SELECT * FROM $table;
            UPDATE copy SET entry = entry + (SELECT planned_entries FROM runs WHERE run_id = copy.run_id);
            INSERT INTO $table SELECT * FROM copy"
    done
    sqlite3 recorded.db 'UPDATE runs SET planned_entries = 2 * planned_entries'
    ridgeline report --db recorded.db --out out "$(value --db recorded.db "SELECT run_id FROM runs WHERE suite = 'targets/gemm'")"
    use_page use_points.js
    expect_equal "$seen" 'hovers-all keys-all point-lights-row row-rings-points click-opens-row click-finds-point'
}

@test "a report that is killed while it draws leaves the old one whole" {
    need_command gnuplot
    ridgeline report 3 --out out
    cp -r out before
    mkdir bin
    # shellcheck disable=SC2016 # for the script to expand
    printf '#!/bin/sh\necho half >roofline.png\nkill -KILL $PPID\n' >bin/gnuplot
    chmod +x bin/gnuplot
    PATH=$PWD/bin:$PATH run -137 ridgeline report 2 --out out
    diff -r -x .report-draft before out
    ridgeline report 2 --out out
    grep -q '^Run 2 ' out/report.md
    [ ! -e out/.report-draft ]
}

@test "a report that finds no room leaves the old one whole" {
    need_command gnuplot
    ridgeline report 3 --out out
    cp -r out before
    for kilobytes in 1 20 48; do
        run -3 bash -c "trap '' XFSZ; ulimit -f $kilobytes; ridgeline report 2 --out out"
        expect_output "what was there is kept"
        diff -r before out
    done
}

@test "two databases do not share a folder" {
    run_on_host 'gemm m=8 n=8 k=8 type=f32' --db a.db
    run_on_host 'gemm m=8 n=8 k=16 type=f32' --db b.db
    for file in results/results.db a.db b.db a.db; do PATH=/nonexistent "$BUILD/ridgeline" report 1 --db $file; done
    grep -q FAILED plots/run-1/report.md
    expect_equal "$(cat plots/run-1-*/report.md | grep -c '^Run 1 of gemm')" 2
    grep -q '^Run 1 of gemm m=8 n=8 k=8 ' plots/latest/report.md
}

@test "a run that varies one size draws a sweep" {
    need_command gnuplot
    run_on_host 'gemm m=8:40:8 n=m k=8 type=f32'
    ridgeline report --out out
    grep -qF '(sweep-1.png)' out/report.md
    grep -qF 'Sweep of gemm m=* n=* k=8' out/sweep-1.svg
    [ ! -e out/sweep-2.svg ]
}

@test "hostile names stay text" {
    need_command gnuplot
    need_command xmllint
    echo 'gemm type=f32 @shapes.csv' >"\`touch ran\`.suite"
    cat >shapes.csv <<'EOF'
name,tag,m,n,k
"`touch ran`'; system('touch ran') #",%s%n,8,8,8
"</title><script>alert(1)</script>&#x",'); DROP TABLE runs; --,8,8,16
"=cmd|[a](b)""\",@everyone,8,8,32
]]>,<![CDATA[]]>,8,8,40
EOF
    run_on_host ./*.suite
    run -0 ridgeline report --out out
    refute_output failed
    [ -z "$(find . -name ran)" ]
    xmllint --noout out/*.svg
    run ! grep -F -e '<script>alert' -e '[a](b)' -e '@everyone' out/report.md
    run ! grep -F '<script>alert' out/report.html
    ridgeline export --format junit | xmllint --noout -
    ridgeline export --format tsv | grep -qF $'\t\'=cmd|'
    ridgeline export | grep -qF ",\"'=cmd|[a](b)\"\"\\\","
}

@test "an escape in a stored name does not reach the terminal" {
    need_command sqlite3
    sqlite3 results/results.db "UPDATE entries SET name = 'red' || char(27) || '[31m' || char(155), tag = char(27) || 'c'"
    for command in "compare 2 3" "export --format tsv" "export --format csv" "export --format json"; do
        # shellcheck disable=SC2086 # several words
        run ridgeline $command
        expect_output red
        refute_output $'\e'
        refute_output $'\xc2\x9b'
    done
}
