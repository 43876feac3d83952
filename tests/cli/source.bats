#!/usr/bin/env bats
# Plug-ins given as source, their cache, and --build.
load ../helper
load own_kernel

@test "a source is compiled once, and again when a header, a flag or the compiler changes" {
    write_kernel 'my kernel #1$.c'
    validate() { run ridgeline run "$SMALL" --device host --plugin 'my kernel #1$.c' --kernel mine --validate-only --no-report; }
    validate
    expect_status 0
    expect_output 'compiling my kernel #1$.c'
    validate
    refute_output compiling

    touch -r settings.h stamp
    sed -i 's/SCALE 1/SCALE 2/' settings.h
    touch -r stamp settings.h
    validate
    expect_status 1
    sed -i 's/SCALE 2/SCALE 1/' settings.h
    validate
    expect_status 0
    refute_output compiling

    CFLAGS=-DOFFSET=1 validate
    expect_status 1
    echo '/* ridgeline flags: "-DOFFSET=(2 - 1)" */' >>'my kernel #1$.c'
    validate
    expect_status 1
    sed -i '$d' 'my kernel #1$.c'

    # shellcheck disable=SC2016 # the text is for the file
    printf '#!/bin/sh\n[ "$1" != --version ] || exec echo one\nexec cc "$@"\n' >compiler
    chmod +x compiler
    CC=./compiler validate
    expect_status 0
    sed -i 's/one/two/; s/exec cc/exec cc -DOFFSET=1/' compiler
    CC=./compiler validate
    expect_status 1
}

@test "an edit during compiling is refused, but another run may put kernel.h into the cache meanwhile" {
    write_kernel mine.c
    # shellcheck disable=SC2016 # the text is for the file
    printf '#!/bin/sh\n[ "$1" = --version ] || { sleep 0.05 && touch $TOUCHED; }\nexec cc "$@"\n' >compiler
    chmod +x compiler
    list() { CC=./compiler TOUCHED=$1 run ridgeline list "$SMALL" --configs --device host --plugin mine.c --kernel mine; }
    list settings.h
    expect_status 2
    expect_output 'settings.h changed while it was being compiled'
    list "$RIDGELINE_CACHE_DIR/include/*/ridgeline/kernel.h"
    expect_status 0
    expect_output 'compiling mine.c'
}

@test "the compiler's errors are shown as they are, and nothing stale runs" {
    write_kernel mine.c
    ridgeline list "$SMALL" --configs --device host --plugin mine.c --kernel mine
    echo 'int broken = nowhere;' >>settings.h
    run ridgeline list "$SMALL" --configs --device host --plugin mine.c --kernel mine
    expect_status 2
    expect_output 'settings.h:3:'
    expect_output nowhere
    expect_output 'mine.c does not compile'
}

@test "what is wrong with a source plug-in is said of its file, not of the cache" {
    echo 'int nothing;' >empty.c
    run ridgeline run "$SMALL" --device host --plugin empty.c
    expect_status 2
    expect_output 'empty.c is no plug-in'
    run ridgeline run "$SMALL" --device host --plugin empty.c:name
    expect_output "leave out ':name'"
    run ridgeline run "$SMALL" --device host --plugin absent.cu
    expect_output 'cannot read the plug-in absent.cu'
    CC=no-such-cc run ridgeline run "$SMALL" --device host --plugin empty.c
    expect_status 3
    expect_output 'needs a C compiler'
}

@test "flags run no command, and name no second source" {
    # shellcheck disable=SC2016 # the text is for the file
    echo '// ridgeline flags: $(touch ran)' >mine.c
    run ridgeline run "$SMALL" --device host --plugin mine.c
    expect_status 2
    expect_output 'commands are not run here'
    [ ! -e ran ]
    echo '// ridgeline flags: other.c' >mine.c
    run ridgeline run "$SMALL" --device host --plugin mine.c
    expect_output 'second source, other.c'
}

@test "--build makes the plug-in with the flags and the header that it is given" {
    write_kernel mine.c
    run ridgeline run "$SMALL" --device host --build "$BUILD_COMMAND" --plugin mine.so --kernel mine --validate-only --no-report
    expect_status 0
    run ridgeline run "$SMALL" --device host --build 'echo trouble; exit 7' --plugin mine.so
    expect_status 2
    expect_output trouble
    expect_output 'failed with status 7'
}

@test "flags are read from a file as Windows saves it, and only from the start of a comment" {
    write_kernel plain.c
    { printf '\xef\xbb\xbf//Ridgeline Flags: -DOFFSET=1\r\n' && sed 's/$/\r/' plain.c; } >mine.c
    run ridgeline check --device host --plugin mine.c m=2 n=2 k=2
    expect_status 1
    sed -i '1s|//|// no |' mine.c
    run ridgeline check --device host --plugin mine.c m=2 n=2 k=2
    expect_status 0
}

@test "a path that nvcc would expand is refused" {
    touch "a\$HOME.cu"
    NVCC=true run ridgeline check --device host --plugin "a\$HOME.cu"
    expect_status 2
    expect_output "nvcc cannot handle the '\$'"
}
