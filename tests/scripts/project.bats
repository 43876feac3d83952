# The project's own lists, which a new file or stage must not miss.
load ../helper

@test "the tarball has every tracked file but those of git and CI" {
    git -C "$SOURCE" ls-files --error-unmatch configure.ac >/dev/null 2>&1 || skip "this is no checkout"
    make -s -C "$BUILD" distdir distdir="$PWD/packed" >/dev/null
    git -C "$SOURCE" ls-files | grep -vE '^\.(ci/|git)' | sort >tracked
    expect_equal "$(cd packed && find . -type f -o -type l | cut -c 3- | sort | comm -13 - ../tracked)" ""
}

@test "the workflows and the manual name every stage of CI" {
    [ -f "$SOURCE/.ci/run" ] || skip "this is no checkout"
    stages=$(sed -n 's/^stage_\(.*\)() {$/\1/p' "$SOURCE/.ci/run" | sort)
    expect_equal "$(sed -n 's/^ *stage: \[\(.*\)\]/\1/p' "$SOURCE"/.github/workflows/{checks,nightly}.yml |
        tr -s ', ' '\n' | sort)" "$stages"
    for stage in $stages; do
        grep -qF "| \`$stage\` |" "$SOURCE/docs/contributing.md" || fail "docs/contributing.md lacks $stage"
    done
}

@test "the README lists every page of the manual" {
    for page in "$SOURCE"/docs/*.md; do
        grep -qF "](docs/${page##*/})" "$SOURCE/README.md" || fail "README.md lacks ${page##*/}"
    done
}

@test "every link of the manual leads to a file, and to its heading" {
    cd "$SOURCE/docs"
    links=$(grep -oE '\]\([^): ]+\)' ./*.md ../README.md |
        sed -E 's,^\./(.*):\]\(#,:](\1#,; s,^(\.\./README.md):\]\(#,:](\1#,; s,^\.\./.*:\]\(,../,; s,.*:\]\(,,; s,\)$,,; s,^\.\./docs/,,' | sort -u)
    headings=$(grep -E '^#+ ' ./*.md ../README.md |
        awk -F ':#+ ' '{ sub(/^\.\//, ""); gsub(/[^A-Za-z0-9 _-]/, "", $2); gsub(/ /, "-", $2); print $1 "#" tolower($2) }')
    cut -d '#' -f 1 <<<"$links" | xargs ls -d >/dev/null
    expect_equal "$(grep -F '#' <<<"$links" | grep -vxFe "$headings")" ""
}
