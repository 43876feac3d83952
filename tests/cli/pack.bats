# The untimed pack step.
load ../helper
load scripted

@test "a packed copy follows B through validation and timing, and its time is stored" {
    for mode in cold sustained; do
        SCRIPTED='pack' SCRIPTED_BASELINE='pack' scripted_run "$CASE" m=2 n=200 k=200 --mode "$mode"
        expect_equal "$(ask 'SELECT DISTINCT status, packed_bytes, pack_us > 0, checked_launches > 0 FROM latest')" \
            ok:160000:1:1
    done
}

@test "a candidate that does not pack has neither a size nor a time for it" {
    scripted_run "$CASE"
    expect_equal "$(rows 'packed_bytes IS NULL AND pack_us IS NULL AND NOT host_offsets')" 1
}

@test "the packed buffer is guarded and read-only, and pack cannot read A" {
    SCRIPTED='pack-overruns pack-spoilt pack-peeks pack-refuses pack' run scripted_run "$CASE" --all-configs
    expect_equal "$(rows 'config, status')" \
        'pack:ok pack-overruns:wrong pack-peeks:wrong pack-refuses:crashed pack-spoilt:wrong'
    [[ $(rows 'config, diagnosis') == *'overruns:it overruns its packed buffer'*'spoilt:it changes its packed copy'* ]]
    [[ $(rows reason) == *'pack failed: no room'* ]]
}
