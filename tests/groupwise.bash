# Cases for the groupwise kernels, shared by their tests on the emulator and on a card.

# every_form SIZES: each compiled filter and width of group, in each way of striding. dgrad without a stride
# is fprop's kernel.
every_form() {
    local form taps width layer
    for form in 3:4 5:1 7:1 3:16 5:16 3:24 3:32 3:40 3:64; do
        taps=${form%:*} width=${form#*:}
        layer="conv $1 c=$((width < 8 ? 8 : 2 * width)) k=c r=$taps s=r pad=$((taps / 2)) groups=$((width == 1 ? 8 : 2))"
        echo "$layer pass=fprop,wgrad"
        echo "$layer pass=fprop,dgrad,wgrad stride=2 type=bf16"
    done
}

# random_layers COUNT MOST_IMAGES LONGEST_SIDE: TEST_SEED chooses others.
random_layers() {
    local widths=(1 1 1 2 4 8 16 24 32 56) passes=(fprop dgrad wgrad) types=(f16 bf16)
    local epilogues=('' 'beta=1 bias=vector act=relu' 'alpha=2 beta=-1' 'out=f32')
    local i width channels taps r s
    RANDOM=${TEST_SEED:-1}
    for ((i = 0; i < $1; i++)); do
        width=${widths[RANDOM % 10]}
        channels=$((width <= 8 ? 8 * (2 + RANDOM % 4) : 2 * width)) taps=$((width <= 8 ? 7 : width == 16 ? 5 : 3))
        r=$((1 + RANDOM % taps)) s=$((1 + RANDOM % taps))
        if ((width > 16 && r * s == 1)); then s=2; fi
        echo "conv n=$((1 + RANDOM % $2)) c=$channels k=c groups=$((channels / width)) r=$r s=$s" \
            "h=$((r + RANDOM % $3)) w=$((s + RANDOM % $3)) pad_h=$((RANDOM % (r + 1))) pad_w=$((RANDOM % (s + 1)))" \
            "pad_h_end=$((RANDOM % 4)) stride=$((1 + RANDOM % 2))" \
            "pass=${passes[i % 3]} type=${types[RANDOM % 2]} ${epilogues[RANDOM % 4]}"
    done
}
