#!/usr/bin/env bats
load ../helper

# lists EXPECTED ARGUMENT...
lists() {
    run ridgeline list "${@:2}"
    expect_status 0
    expect_equal "$output" "$1"
}

# refuses MESSAGE ARGUMENT...
refuses() {
    run --separate-stderr timeout 20 ridgeline list "${@:2}"
    expect_status 2
    expect_output "$1"
    expect_equal "$output" ""
}

@test "lists multiply out, the first key slowest" {
    lists $'gemm m=1 n=3 k=4\ngemm m=1 n=3 k=4 acc=f16\ngemm m=2 n=3 k=4\ngemm m=2 n=3 k=4 acc=f16' \
        'gemm m=1,2 n=3 k=4 acc=f32,f16 tag=x'
}

@test "sizes take ranges, and follow the sizes that they are tied to" {
    lists "$(printf 'gemm m=%s n=%s k=%s\n' 512{,,} 1024{,,} 1536{,,})" 'gemm k=n n=M m=512:2000:512'
    lists "$(printf 'gemm m=%s n=1 k=1\n' 3 6 12 24 100 7 8 9)" 'gemm m=3:47:x2,100,7:9 n=1 k=1'
    lists "$(printf 'gemm m=4 n=%s k=1\n' 4 2)" 'gemm m=4 n=m,2 k=1'
    lists 'conv n=1 c=6 h=8 w=8 k=6 r=2 s=2 stride_h=2 stride_w=2 groups=6' 'conv n=1 c=6 h=8 w=h k=c r=2 s=r stride=r groups=k'
    printf 'm,k\n2,3\n4,5\n' >s.csv
    lists $'gemm m=2 n=2 k=3\ngemm m=4 n=4 k=5' 'gemm n=m @s.csv'
}

@test "bad ranges and ties name their cause" {
    while IFS='|' read -r keys message; do
        refuses "$message" "gemm $keys"
    done <<'END'
m=4096:512:512 n=1 k=1|m=4096:512:512: the range runs backward
m=512:512:4096 n=1 k=1|the order is FIRST:LAST:STEP
m=1:8:0 n=1 k=1|never advances
m=1:8:x1 n=1 k=1|never advances
m=1 n=1 k=0:8:x2|cannot start at 0
m=1:8:x1.5 n=1 k=1|in whole numbers
m=8: n=1 k=1|a range is FIRST:LAST
m=0:8 n=1 k=1|within 1 to 2147483647
m=1:99999999999999999999 n=1 k=1|within 1 to 2147483647
m=1:2000000000 n=1 k=1|limit is a million
m=1:1000 n=1:1000 k=1:2|with k=1:2 this makes 2000000
m=1 n=1 k=1 alpha=1:2|alpha takes a finite number
m=n n=k k=n|cycle: n=k leads back to n
m=m n=1 k=1|cycle
m=1 n=batch k=1|n is tied to batch, which is not given
m=1 n=layout k=1|layout is none
m=1 n=1 k=1 alpha=m|alpha is none
m=k n=1 k=1,0|m is tied to k=0, but takes only 1 to 2147483647 (at k=0)
END
    refuses 'name one, such as pad_h' 'conv n=1 c=1 h=1 w=1 k=1 r=pad s=1 pad=1'
}

@test "an override replaces a key in lines, lists and columns, and ties follow it" {
    printf 'm,n,k,type\n1,2,3,\n4,5,6,f32\n' >s.csv
    lists "$(printf 'gemm m=8 n=%s k=%s type=bf16\n' 8 7 2 3 5 6)" type=bf16 'gemm m=64 n=m k=7' s.csv m=8
    lists "$(printf 'gemm m=%s n=%s k=1\n' 2{,} 4{,})" 'gemm m=1 n=1 k=1' 'm=2:4:x2 n=m'
    lists 'conv n=1 c=1 h=1 w=1 k=1 r=1 s=1 pad_h=2 pad_w=1' 'conv n=1 c=1 h=1 w=1 k=1 r=1 s=1 pad=1' pad_h=2
    printf 'n,k\n2,3\n' >weights.csv
    lists $'gemm m=1 n=2 k=3\ngemm m=16 n=2 k=3' weights.csv m=1,16
    refuses 'weights.csv:1: gemm is missing a value for m' weights.csv
    echo 'gemm m=9 n=9 k=9' >m=1
    lists 'gemm m=9 n=9 k=9' m=1
}

@test "what an override leaves out is said, with its count" {
    printf '%s\n' 'gemm m=1 n=8 k=2 layout=nt,tn,tt' 'gemm m=1 n=8 k=2 name=again' 'gemm m=1 n=8 k=2 tag=other' \
        'gemm m=1 n=8 k=2 count=3' 'gemm m=1,2 n=8 k=2 ldb=4' 'conv n=1:3 c=1 h=1 w=1 k=1 r=1 s=1' 'b2b m=1 k0=1 n0=1 n1=1' >a.suite
    run -0 --separate-stderr ridgeline list a.suite layout=nn --labels
    expect_equal "$output" "$(printf 'gemm m=1 n=8 k=2 layout=nn%s\n' '' ' tag=other' ' count=3')"
    expect_output "layout=nn leaves out 3 conv cases: layout cannot be 'nn'"
    expect_output "leaves out 1 b2b case: b2b has no key 'layout'"
    expect_output "leaves out 2 invalid cases: a.suite:5: ldb=4 is less than"
    expect_output "leaves out 3 repeated cases"
    refuses "layuot=nn leaves no case: gemm has no key 'layuot'; did you mean 'layout'?" a.suite layuot=nn
    refuses 'pad takes a whole number' a.suite pad=x
    refuses 'm is given twice' a.suite m=1 m=2
    refuses 'limit is a million' a.suite m=1:900000
    refuses 'an override goes with a suite' layout=nn
    refuses 'random cases take no override' a.suite layout=nn --random 1
}

@test "a line may have any letter case, spaces, quotes and a comment" {
    lists $'gemm m=1 n=3 k=4 name="a #1, ""b""" count=5\ngemm m=2 n=3 k=4 name="a #1, ""b""" count=5' --labels \
        " GEMM  M = 1 , 2 n=3, k=4 Type=HALF name='a #1, \"b\"' count=5 # why"
}

@test "kernels and fit reach included files, and do not come back from them" {
    mkdir -p 'my suites/inner'
    printf '%s\n' 'kernels sm80, simt' 'include inner/b.suite' 'gemm m=3 n=1 k=1' >'my suites/a.suite'
    printf '%s\n' 'gemm m=1 n=1 k=1' 'fit sm86' 'kernels all' 'gemm @../s.csv k=1' >'my suites/inner/b.suite'
    printf 'm,n\n2,1\n' >'my suites/s.csv'
    lists "$(printf '%s\n' 'kernels sm80 simt' 'gemm m=1 n=1 k=1' 'kernels all' 'fit sm86' 'gemm m=2 n=1 k=1' \
        'kernels sm80 simt' 'fit none' 'gemm m=3 n=1 k=1')" --labels 'my suites/a.suite'
}

@test "families follow kernels lines through includes, unless --kernel overrides them" {
    printf 'kernels SM8* # why\r\ninclude inner.suite' >outer.suite
    echo 'gemm m=1 n=1 k=1' >inner.suite
    lists sm80 --families outer.suite
    lists $'simt\nsm90' --families outer.suite --kernel sm90 --kernel 'si*'
    lists '' --families outer.suite --kernel cublas
    all=$(ridgeline list --families)
    [[ $all == *simt*sm90* ]]
    lists "$all" --families outer.suite inner.suite
}

@test "shape files read the same however they were saved" {
    expected=$'gemm m=1 n=2 k=3 alpha=0.5 name=é\ngemm m=4 n=5 k=6 type=bf16'
    printf 'name,m,n,k,type,alpha\né,1,2,3,f16,0.5\n,4,5,6,bf16,\n' >plain.csv
    printf '\xef\xbb\xbfShapes for m, n, k;;\r\n;;\r\n K ;N;"M";Type;Name;Alpha;Notes;\r\n' >excel.csv
    printf '3;2;1.0;FP16;é;0,5;"a;b";\r\n\r\n6;5; 4 ;bfloat16;;\r\n' >>excel.csv
    tr , '\t' <plain.csv | iconv -f UTF-8 -t UTF-16 >tabs.csv
    iconv -f UTF-8 -t UTF-16BE plain.csv >unmarked.csv
    iconv -f UTF-8 -t ISO-8859-1 plain.csv | tr '\n' '\r' >old.csv
    for file in *.csv; do
        lists "$expected" --labels "gemm @$file"
        lists "$expected" --labels "$file"
    done
}

@test "a long file keeps its rows and line numbers across read buffers" {
    { echo m,n,k && seq -f '%g,1,1' 9000; } | sed 's/$/\r/' | iconv -t UTF-16 >long.csv
    lists "$(seq -f 'gemm m=%g n=1 k=1' 9000)" long.csv
    { echo m,n,k && seq -f '%g,1,1' 9000 && echo x,1,1; } | sed 's/$/\r/' >long.csv
    refuses 'long.csv:9002: m takes' long.csv
}

@test "a character survives the edge of a read buffer, and damaged UTF-16 is refused" {
    name=$(printf '😀%.0s' $(seq 40))
    for shift in '' ' '; do
        { echo "m,n,k,name$shift" && seq -f "%g,1,1,$name" 300; } | iconv -f UTF-8 -t UTF-16 >wide.csv
        lists "$(seq -f "gemm m=%g n=1 k=1 name=$name" 300)" --labels wide.csv
    done
    head -c -5 wide.csv >cut.csv
    refuses 'ends in the middle of a character' cut.csv
    printf '\xff\xfem\0\0\xdc' >lone.csv
    refuses 'UTF-16 is damaged' lone.csv
}

@test "faults in a suite get file, line, cause and the nearest word" {
    printf '# title\n\ngemm m=1 n=1 k=1\ngemm m=1 n=1 k=1 split_mode=paralel\n' >a.suite
    echo 'include a.suite' >b.suite
    refuses "ridgeline: a.suite:4: split_mode cannot be 'paralel'; did you mean 'parallel'?" b.suite
    echo 'inlcude a.suite' >b.suite
    refuses "b.suite:1: unknown operation 'inlcude'; did you mean 'include'?" b.suite
    printf '\ninclude absent.suite' >b.suite
    refuses 'b.suite:2: cannot read absent.suite' b.suite
    echo 'fit sm8' >b.suite
    refuses "fit cannot be 'sm8'" b.suite
    echo 'gemm m=1 n=1 k=4,9 lda=8' >b.suite
    refuses 'b.suite:1: lda=8 is less than the 9 elements in a stored row of A (at k=9)' b.suite
    echo '# nothing' >b.suite
    refuses 'has no cases' b.suite
}

@test "unclear arguments are refused" {
    refuses "did you mean 'smoke'?" smoek
    refuses 'in quotes' gemm m=1 n=1 k=1
    refuses 'm=4,096 is unclear' 'gemm m=4,096 n=1 k=1'
    refuses 'm has an empty value' 'gemm m= n=1 k=1'
    refuses 'k has an empty value' 'gemm m=1 n=1 k=1,'
    refuses 'quote is not closed' 'gemm m=1 n=1 k=1 name="a'
    refuses 'is a directory' .
    refuses '--seed goes with --random' smoke --seed 1
    refuses "no case has the tag 'absent'" smoke --tag absent
}

@test "a file that a shipped suite's name hides is pointed out" {
    echo 'gemm m=1 n=2 k=3' >moe
    run -0 ridgeline list moe
    expect_output 'moe is the shipped suite; write ./moe for your file'
    lists 'gemm m=1 n=2 k=3' ./moe
}

@test "unclear shape files are refused" {
    while IFS='|' read -r content message; do
        printf '%b' "$content" >s.csv
        refuses "$message" 'gemm batch=2 @s.csv'
    done <<'END'
m,n,k,layuot\n1,2,3,nn|s.csv:1: gemm has no key 'layuot'; did you mean 'layout'?
m,n,k,batch\n1,2,3,4|s.csv:1: batch is given twice
m,n,k\n1,2,3\n\n1,2|s.csv:4: the row has fewer cells
m,n,k\n1,2,3,4|s.csv:2: '4' is in column 4, which has no heading
m,n,k\n1,,3|s.csv:2: n has an empty value
m,n,k\n"1,024",2,3|s.csv:2: m takes a whole number
m;n;k;alpha\n1;2;3;1,500|s.csv:2: alpha takes
m,n,k,lda\n1,2,3,3\n1,2,3,2|s.csv:3: lda=2
name,m,n,k\na,1,2,3\nTotal,1,2,3|s.csv:3: 'Total' looks like a row of sums
1,2,3\nm,n,k\n1,2,3|s.csv:1: this looks like a row
1,2,3|s.csv:1: expected a header
m,n,k\n|no rows
PK\03\04\0\0|not a text file
END
}

@test "cycles and runaway suites are refused" {
    echo 'include b.suite' >a.suite
    echo 'include ./a.suite' >b.suite
    refuses 'b.suite:1: include cycle: a.suite' a.suite
    list=$(seq -s, 1000)
    refuses 'limit is a million' "gemm m=$list n=$list k=$list batch=$list"
    printf 'gemm m=%s n=%s k=1\n' "$list" "$list" 1 1 >a.suite
    refuses 'a.suite:2: too many cases: this makes 1000001' a.suite
    for level in $(seq 40); do
        printf 'include %s.suite\n' $((level + 1)) $((level + 1)) >"$level.suite"
    done
    touch 41.suite
    refuses 'deeper than the limit of 32' 1.suite
    refuses 'more includes than the limit' 15.suite
}

@test "every shipped suite reads back from its own listing" {
    names=$(ridgeline list | cut -d' ' -f1)
    [[ $names == *smoke*targets/gemm* ]]
    for name in $names; do
        flat=$(ridgeline list "$name" --labels)
        lists "$flat" --labels - <<<"$flat"
        [[ $name == targets/* ]] || ridgeline list "$name" --tag small >/dev/null
    done
}

@test "random cases depend on the seed alone" {
    ridgeline list --random 40 --seed 5 --op conv >random.suite
    expect_equal "$(grep -c '^conv ' random.suite)" 40
    lists "$(cat random.suite)" --random 40 --seed 5 --op conv
    lists "$(cat random.suite)" random.suite
    [ "$(ridgeline list --random 40 --seed 6 --op conv)" != "$(cat random.suite)" ]
}

@test "commas between sizes, and pad without pad_d, get a hint" {
    run -0 ridgeline list 'grouped sizes=48,72 n=8 k=8'
    expect_output "join its sizes with +"
    run -0 ridgeline list 'conv n=1 c=1 d=4 h=4 w=4 k=1 t=3 r=3 s=3 pad=1'
    expect_output "give pad_d"
}

@test "the manual names every key" {
    keys=$(ridgeline list --keys | awk '/^  / { print $1 }' | sed -E 's/^(alpha|beta|bias|act)[01]$/\1/; s/_[hw]$//')
    [[ $keys == *filter_type* ]]
    for key in $keys; do
        grep -q "\`$key\`" "$SOURCE/docs/cases.md" || fail "docs/cases.md lacks $key"
    done
}

@test "run takes an override too" {
    run -0 ridgeline run 'gemm m=8 n=8 k=8' 'b2b m=8 k0=8 n0=8 n1=8' type=f32 k=4 --device host --no-report \
        --plugin "$BUILD/lib/examples/host_gemm.so" --kernel host_gemm --validate-only
    expect_output "leaves out 1 b2b case"
    expect_equal "$(ridgeline query --no-header 'SELECT DISTINCT case_key FROM results')" 'gemm m=8 n=8 k=4 type=f32'
}
