/* One point of a cutlass_profiler sweep, as a case. */
#ifndef RIDGELINE_IMPORT_CUTLASS_PROBLEM_H
#define RIDGELINE_IMPORT_CUTLASS_PROBLEM_H

#include "import/call_counts.h"

/* The options that take a number come first. */
typedef enum {
    CUTLASS_M,
    CUTLASS_N,
    CUTLASS_K,
    CUTLASS_BATCH,
    CUTLASS_SLICES,
    CUTLASS_CHANNELS,
    CUTLASS_DEPTH,
    CUTLASS_H,
    CUTLASS_W,
    CUTLASS_T,
    CUTLASS_R,
    CUTLASS_S,
    CUTLASS_GROUPS,
    CUTLASS_PAD_D,
    CUTLASS_PAD_H,
    CUTLASS_PAD_W,
    CUTLASS_STRIDE_D,
    CUTLASS_STRIDE_H,
    CUTLASS_STRIDE_W,
    CUTLASS_DILATION_D,
    CUTLASS_DILATION_H,
    CUTLASS_DILATION_W,
    CUTLASS_Z,
    CUTLASS_P,
    CUTLASS_Q,
    CUTLASS_ALPHA,
    CUTLASS_BETA,
    CUTLASS_OPERATION,
    CUTLASS_GEMM_KIND,
    CUTLASS_CONV_KIND,
    CUTLASS_SPLIT_MODE,
    CUTLASS_A,
    CUTLASS_B,
    CUTLASS_C,
    CUTLASS_D,
    CUTLASS_ACCUMULATOR,
    CUTLASS_CONV_MODE,
    CUTLASS_OP_CLASS,

    CUTLASS_GROUP_SIZES,   /* any option of a grouped GEMM */
    CUTLASS_NARROW_FORMAT, /* any option of scaled operands, or of a type chosen at run time */
    CUTLASS_KERNELS,
    CUTLASS_OPTIONS
} cutlass_option;

/* CUTLASS_OPTIONS for any other. Letter case counts: --c is not --C. */
cutlass_option cutlass_option_named(const char *name);

/* Whether the profiler is known to use it only for choosing, timing, checking or reporting kernels. */
bool cutlass_option_is_harmless(const char *name);

/* A value is NULL where the option was not given. */
void add_cutlass_problem(call_counts *calls, const char *const values[CUTLASS_OPTIONS]);

#endif
