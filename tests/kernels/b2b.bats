#!/usr/bin/env bats
# Every fused b2b configuration of every family, and the unfused pair, on the emulator.

load ../helper
load emulated

fused=(--kernel sm75 --kernel sm80 --kernel sm90)

defaults_of() {
    ridgeline list --configs --device host "${fused[@]}" "$1" | awk '/^ / && !seen[$1]++ { print $2 }' | xargs
}

@test "every configuration is right in every type" {
    local text='b2b m=40 k0=72 n0=136 n1=72 beta0=1 bias0=vector act0=relu beta1=-2'
    expect_right --all-configs "$text" "$text type=bf16" "$text acc=f16"
    expect_equal "$(rows 'count(DISTINCT kernel)' "status = 'ok'")" 4
    RIDGELINE_EMULATOR_LIMIT=inf first_offers targets/b2b |
        awk '$1 != "unfused" && $2 != "two_gemms" { print $1, $2 }' | sort >offered
    expect_equal "$(configurations_that_ran | sort | comm -23 offered -)" ""
}

@test "every configuration is right with odd sizes, a matrix C0, GELU and an fp32 result" {
    expect_right --all-configs "${fused[@]}" \
        'b2b m=21 k0=13 n0=67 n1=35 batch=2 alpha0=0.5 beta0=2 act0=gelu beta1=1 bias1=vector act1=relu out=f32'
}

@test "sm90 is right when a block keeps its weights for several tiles, and when they do not fit" {
    expect_right --kernel sm90 --config registers_128x128x64 'b2b m=300 k0=16 n0=136 n1=72 batch=3' \
        'b2b m=520 k0=328 n0=264 n1=8' 'b2b m=8 k0=840 n0=136 n1=8'
}

@test "with every input 0.1 and every alpha and beta 1, the result is what a user works out by hand" {
    # D0 = 96 * 0.01 + 0.1 = 1.06, and D1 = 80 * 1.06 * 0.1 + 0.1 = 8.58, less what fp16 loses.
    expect_right --all-configs --fill 0.1 --dump dump 'b2b m=8 k0=96 n0=80 n1=8 beta0=1 beta1=1 out=f32'
    local result
    for result in dump/result.*.npy; do
        expect_equal "$(tail -c 256 "$result" | od -An -v -w4 -f | awk '{ printf "%.1f\n", $1 }' | sort -u)" 8.6
    done
}

@test "every configuration is right on random cases" {
    expect_right_on_random b2b 2
}

@test "the unfused pair takes the newest family that the card has for the type" {
    printf 'fit sm75\nb2b m=8 k0=8 n0=8 n1=8 type=f16,bf16\n' >turing.suite
    expect_right --kernel unfused turing.suite 'b2b m=9 k0=8 n0=8 n1=8 type=f16,f32'
    expect_equal "$(rows "notes" "status = 'ok'" | grep -o 'of .*' | xargs)" "of sm75 of simt of sm90 of simt"
}

@test "a chain that fusing does not suit runs as two GEMMs, and says so" {
    local wide='b2b m=4096 k0=1024 n0=4096 n1=1024' tiny='b2b m=128 k0=64 n0=64 n1=64'
    expect_equal "$(RIDGELINE_EMULATOR_LIMIT=inf defaults_of "$wide")" "two_gemms two_gemms two_gemms"
    [[ $(defaults_of "$tiny") != *two_gemms* ]] || fail "a tiny chain is not fused"
    expect_right "${fused[@]}" --config two_gemms 'b2b m=9 k0=200 n0=1030 n1=35 batch=2 beta0=1 act0=silu beta1=1 out=f32'
    expect_equal "$(rows 'count(DISTINCT kernel)' "status = 'ok' AND notes GLOB 'not fused: *'")" 3
}
