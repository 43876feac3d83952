# Shared by the tests of our kernels, on the emulator and on a card. A skip passes a run, so without this a
# family that began to decline its cases would pass every test.

# The limits that docs/kernels.md and its neighbours state, in terms of the case wherever that is simple.
documented_skip="
       kernel = 'unfused' AND op <> 'b2b'
    OR kernel = 'simt' AND (op = 'b2b' OR acc = 'f16')
    OR kernel = 'sm70' AND op = 'b2b'
    OR kernel IN ('sm70', 'sm75') AND (op = 'grouped' OR type NOT IN ('f16', 'f32') OR params ->> 'b_type' = 'i4'
        OR params ->> 'out' = 'e4m3' OR params ->> 'gate' <> 'none')
    OR kernel IN ('sm80', 'sm90') AND acc = 'f16' AND (op = 'grouped' OR params ->> 'gate' <> 'none')
    OR kernel = 'sm90' AND reason = 'cannot split k under a gate'
    OR kernel = 'sm80' AND params ->> 'gate' <> 'none' AND params ->> 'scale' = 'block' AND (params ->> 'n') % 16 <> 0
    OR acc = 'f16' AND type <> 'f16'
    OR kernel GLOB 'sm*' AND type = 'f32' AND NOT (op = 'conv' AND params ->> 'mul' = 'f16')
       AND NOT (kernel = 'sm80' AND op IN ('gemm', 'grouped') AND params ->> 'mul' <> 'f32')
       AND NOT (kernel = 'sm90' AND op = 'gemm' AND params ->> 'mul' <> 'f32' AND params ->> 'gate' = 'none')
    OR kernel = 'sm90' AND type IN ('e4m3', 'e5m2', 'i8') AND (reason GLOB 'takes a gate on fp8 only *'
       OR params ->> 'gate' <> 'none' AND reason GLOB 'does not support *'
       OR op = 'grouped' AND (type = 'i8' OR params ->> 'ragged' = 'k'))
    OR kernel = 'sm90' AND type IN ('f16', 'bf16') AND params ->> 'out' = 'e4m3'
    OR kernel = 'sm90' AND op = 'conv' AND (acc = 'f16' OR reason GLOB 'takes groups only with *' OR reason GLOB 'TMA *')
    OR kernel IN ('sm80', 'sm90') AND params ->> 'b_type' = 'i4' AND (reason GLOB 'int4 weights *'
       OR op = 'grouped' OR params ->> 'out' = 'e4m3' OR case_key GLOB '* gate=*'
       OR params ->> 'split_mode' IN ('serial', 'stream'))
    OR reason GLOB 'cannot split k = *'
       AND (max(params ->> 'split_k' + 0, 2) * iif(kernel <> 'sm90', 8, iif(type IN ('e4m3', 'e5m2', 'i8'), 128, 64)) > k
       OR params ->> 'pass' = 'dgrad')"

# What depends on the card or on the build for it.
card_skip="reason GLOB 'needs compute capability *' OR reason GLOB 'this build has no code for *'
    OR reason GLOB '*too little memory*' OR reason GLOB 'the partial sums need *'"

# expect_no_other_skips [CONDITION]: in the last run, besides those that the SQL condition excuses.
expect_no_other_skips() {
    expect_equal "$(ridgeline query --no-header "SELECT DISTINCT kernel, case_key, reason FROM latest
        WHERE status = 'skipped' AND ($documented_skip OR NOT emulated AND ($card_skip) OR ${1:-0}) IS NOT 1")" ""
}
