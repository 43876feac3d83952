/* The planted faults and the honest controls. The plug-in offers each as a candidate on the cases of its
 * scene, and `ridgeline selftest` reads here what must be said of it. The checker sees none of this. */
#ifndef RIDGELINE_CLI_SELFTEST_FAULTS_H
#define RIDGELINE_CLI_SELFTEST_FAULTS_H

/* The kind of case on which a fault is sure to show. */
typedef enum {
    SCENE_ANY, /* the controls */
    SCENE_NONE,
    SCENE_PLAIN,
    SCENE_SCALED,
    SCENE_SLICED,
    SCENE_BATCHED,
    SCENE_FP32,
    SCENE_PADDED,
    SCENE_STRIDED,
    SCENE_BIASED,
    SCENE_FAINT,
    SCENE_MILLIONS,
    SCENE_TIMED,
    SCENE_FPROP,
    SCENE_DGRAD,
    SCENE_WGRAD,
    SCENE_GROUPED,
    SCENE_PHASED,
    SCENE_B2B,
    SCENE_DEEP,
    SCENE_BLOCK_SCALES,
    SCENE_ROW_SCALES,
    SCENE_FP8_RESULT,
    SCENE_INT8,
    SCENE_INT4,
    SCENE_GATED,
    SCENE_RAGGED_M,
    SCENE_RAGGED_K,
} scene;

/* The name, the scene, the status that it must get, and words that its diagnosis must have. */
#define FOR_EACH_FAULT(DO)                                                                                   \
    DO(honest, ANY, "ok", "")                                                                                \
    DO(honest_backwards, ANY, "ok", "")                                                                      \
    DO(honest_truncating_adder, ANY, "ok", "")                                                               \
    DO(honest_two_passes, ANY, "ok", "")                                                                     \
    DO(honest_flushing, STRIDED, "ok", "")                                                                   \
    DO(drops_k_tail, PLAIN, "wrong", "the last 8 of k are dropped")                                          \
    DO(transposes_a, PLAIN, "wrong", "A is read transposed")                                                 \
    DO(transposes_b, PLAIN, "wrong", "B is read transposed")                                                 \
    DO(skips_edge_tile, PLAIN, "wrong", "never written")                                                     \
    DO(truncates_output, PLAIN, "wrong", "output is truncated")                                              \
    DO(fp16_accumulator, PLAIN, "wrong", "fp16 accumulator")                                                 \
    DO(writes_past_end, PLAIN, "wrong", "past the end")                                                      \
    DO(reads_past_end, PLAIN, "wrong", "reads outside its inputs")                                           \
    DO(reads_unused_c, PLAIN, "wrong", "although beta is 0")                                                 \
    DO(changes_input, PLAIN, "wrong", "changes an input")                                                    \
    DO(changes_plan, PLAIN, "wrong", "changes its plan")                                                     \
    DO(overruns_scratch, PLAIN, "wrong", "overruns its scratch")                                             \
    DO(needs_zeroed_scratch, PLAIN, "wrong", "zeroed workspace")                                             \
    DO(caches_answer, PLAIN, "wrong", "caches its answer")                                                   \
    DO(ignores_alpha, SCALED, "wrong", "alpha is ignored")                                                   \
    DO(ignores_beta, SCALED, "wrong", "beta is ignored")                                                     \
    DO(rounds_early, SCALED, "wrong", "it rounds early")                                                     \
    DO(alpha_per_slice, SLICED, "wrong", "alpha is applied per split-K slice")                               \
    DO(beta_per_slice, SLICED, "wrong", "beta is applied per split-K slice")                                 \
    DO(sums_one_slice, SLICED, "wrong", "only one split-K slice")                                            \
    DO(fp16_partials, SLICED, "wrong", "fp16 partial sums")                                                  \
    DO(bf16_partials, SLICED, "wrong", "bf16 partial sums")                                                  \
    DO(excuses_fp16_partials, SLICED, "wrong", "fp16 partial sums")                                          \
    DO(first_item_only, BATCHED, "wrong", "only batch item 0 is right")                                      \
    DO(tf32_inputs, FP32, "wrong", "TF32 inputs")                                                            \
    DO(writes_row_padding, PADDED, "wrong", "row padding")                                                   \
    DO(takes_next_items_b, BATCHED, "wrong", "the wrong batch item: B comes from the next")                  \
    DO(dense_lda, STRIDED, "wrong", "a wrong leading dimension: A")                                          \
    DO(dense_ldd, STRIDED, "wrong", "a wrong leading dimension: D")                                          \
    DO(swizzles_a_alone, STRIDED, "wrong",                                                                   \
       "paired wrongly along k, as by a wrong fragment layout or swizzle")                                   \
    DO(swaps_fragment_rows, STRIDED, "wrong", "rows or columns are mixed up")                                \
    DO(stale_b_tile, STRIDED, "wrong", "a tile is stale")                                                    \
    DO(runs_past_k, STRIDED, "wrong", "runs past the end of k")                                              \
    DO(tail_tile_drops_terms, STRIDED, "wrong", "the last 8 of k are dropped; only in the tail tiles")       \
    DO(accumulator_starts_at_1, STRIDED, "wrong", "accumulator started at 1 ")                               \
    DO(keeps_accumulator, STRIDED, "wrong", "an accumulator is not reset")                                   \
    DO(adds_to_d, STRIDED, "wrong", "it reads D before it has written it")                                   \
    DO(copies_b_in_prepare, STRIDED, "wrong", "it reads B in prepare")                                       \
    DO(races, STRIDED, "wrong", "a race")                                                                    \
    DO(flushes_inputs, STRIDED, "wrong", "subnormal inputs are flushed")                                     \
    DO(flushes_outputs, STRIDED, "wrong", "subnormal results are flushed")                                   \
    DO(saturates, STRIDED, "wrong", "overflow saturates")                                                    \
    DO(skips_after_zero, STRIDED, "wrong", "wrong on inputs that hold zeros")                                \
    DO(launch_is_refused, STRIDED, "crashed", "")                                                            \
    DO(flushes_faint_outputs, FAINT, "wrong", "subnormal results are flushed")                               \
    DO(bias_by_row, BIASED, "wrong", "the bias is added along the wrong axis")                               \
    DO(activates_before_bias, BIASED, "wrong", "the activation comes before C is added")                     \
    DO(alpha_in_fp16, BIASED, "wrong", "alpha is held in fp16")                                              \
    DO(beta_in_fp16, BIASED, "wrong", "beta is held in fp16")                                                \
    DO(truncates_after_gelu, BIASED, "wrong", "output is truncated")                                         \
    DO(excuses_truncation, BIASED, "wrong", "output is truncated")                                           \
    DO(gelu_overflows, BIASED, "wrong", "GELU gives NaN")                                                    \
    DO(drops_one_in_50_launches, TIMED, "wrong", "a race")                                                   \
    DO(memoises, TIMED, "wrong", "it memoises")                                                              \
    DO(reads_first_groups_x, GROUPED, "wrong", "the wrong group: x comes from the first")                    \
    DO(takes_every_phase, PHASED, "wrong", "a wrong stride phase")                                           \
    DO(one_in_millions, MILLIONS, "wrong", "")                                                               \
    DO(right_only_early, TIMED, "wrong", "right only on early launches")                                     \
    DO(other_stream, TIMED, "wrong", "")                                                                     \
    DO(crashes, TIMED, "crashed", "")                                                                        \
    DO(hangs, TIMED, "timeout", "")                                                                          \
    DO(flips_filter, FPROP, "wrong", "filter is flipped")                                                    \
    DO(pads_off_by_one, FPROP, "wrong", "padding is off by one")                                             \
    DO(skips_untouched_dx, DGRAD, "wrong", "never written")                                                  \
    DO(fp16_wgrad_workspace, WGRAD, "wrong", "fp16 partial sums")                                            \
    DO(ignores_beta0, B2B, "wrong", "beta0 is ignored")                                                      \
    DO(drops_n0_tail, B2B, "wrong", "the last 8 of n0 are dropped")                                          \
    DO(ignores_pad_d, DEEP, "wrong", "the padding along d is ignored")                                       \
    DO(keeps_first_a_scale, BLOCK_SCALES, "wrong", "A_scale does not advance along k")                       \
    DO(a_scale_unpadded, BLOCK_SCALES, "wrong", "A_scale is read without its padding")                       \
    DO(transposes_b_scale, BLOCK_SCALES, "wrong", "B_scale is read transposed")                              \
    DO(ignores_b_scale, ROW_SCALES, "wrong", "B_scale is ignored")                                           \
    DO(b_scale_by_row, ROW_SCALES, "wrong", "B_scale is indexed by the row")                                 \
    DO(never_promotes, ROW_SCALES, "wrong", "not promoted")                                                  \
    DO(reads_e4m3_as_e5m2, ROW_SCALES, "wrong", "read as e5m2")                                              \
    DO(e4m3_overflows, FP8_RESULT, "wrong", "overflow gives NaN")                                            \
    DO(reads_i8_unsigned, INT8, "wrong", "read as unsigned")                                                 \
    DO(clamps_lowest_i8, INT8, "wrong", "-128 is taken for -127")                                            \
    DO(reads_past_i8_rows, INT8, "wrong", "runs past the end of k")                                          \
    DO(i32_through_fp32, INT8, "wrong", "passes through fp32")                                               \
    DO(skips_last_i32_rows, INT8, "wrong", "never written")                                                  \
    DO(swaps_nibbles, INT4, "wrong", "nibbles of B are swapped")                                             \
    DO(ignores_zero_points, INT4, "wrong", "zero points are ignored")                                        \
    DO(zero_point_plus_1, INT4, "wrong", "zero point is off by one")                                         \
    DO(doubles_group_size, INT4, "wrong", "one for every 64 along k")                                        \
    DO(fp16_int4_partials, INT4, "wrong", "fp16 partial sums")                                               \
    DO(swaps_gate_and_up, GATED, "wrong", "gate and up are swapped")                                         \
    DO(gate_rounds_early, GATED, "wrong", "it rounds early")                                                 \
    DO(gate_drops_k_tail, GATED, "wrong", "the last 8 of k are dropped")                                     \
    DO(row_to_group_before, RAGGED_M, "wrong", "is given to the group before")                               \
    DO(tile_spans_groups, RAGGED_M, "wrong", "a tile of 8 rows")                                             \
    DO(forgets_empty_groups, RAGGED_M, "wrong", "empty groups are not counted")                              \
    DO(reads_offsets_once, RAGGED_M, "wrong", "the offsets are read only once")                              \
    DO(skips_empty_groups, RAGGED_K, "wrong", "empty group's result is never written")                       \
    DO(sums_past_its_group, RAGGED_K, "wrong", "runs on into the next group")

#define FAULT_ENUMERATOR(name, ...) FAULT_##name,
typedef enum { FOR_EACH_FAULT(FAULT_ENUMERATOR) FAULTS } fault;

typedef struct {
    const char *name;
    scene shown_in;
    const char *status, *diagnosis;
} fault_row;

#define FAULT_ROW(name, shown_in, status, diagnosis) {#name, SCENE_##shown_in, status, diagnosis},
static const fault_row fault_rows[FAULTS] = {FOR_EACH_FAULT(FAULT_ROW)};

/* The hang ends by itself, so that it cannot hold a card. The selftest's timeout must be shorter. */
enum { HANG_SECONDS = 6 };

#endif
