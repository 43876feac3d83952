/* How a kernel plugs into Ridgeline. A plug-in is a shared object that defines `ridgeline_kernel`:
 *
 *     RL_KERNEL = {RL_KERNEL_HEADER, .name = "mine", .accepts = "gemm alpha beta", .launch = launch};
 *
 * Build it with -fvisibility=hidden -fno-gnu-unique, or two builds in one run share their statics.
 * No member here ever moves, so a plug-in keeps working with later releases. */
#ifndef RIDGELINE_KERNEL_H
#define RIDGELINE_KERNEL_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RL_ABI_VERSION 1

/* Lets C++ leave a member out of an initializer without a warning, as C does. */
#if defined(__cplusplus) && __cplusplus >= 201402L
#define RL_OPTIONAL = {}
#else
#define RL_OPTIONAL
#endif

/* ---- The problem: one field per case key, defaults resolved ---- */

typedef enum { RL_OP_GEMM, RL_OP_CONV, RL_OP_B2B, RL_OP_GROUPED } rl_op;
typedef enum {
    RL_F16,
    RL_BF16,
    RL_F32,
    RL_TF32, /* only as `mul` */
    RL_E4M3,
    RL_E5M2,
    RL_I8,
    RL_I4, /* only as `b_type`: 0 to 15, two to a byte, the first in the low bits */
    RL_I32,
    RL_FAST, /* only as `acc`: sums of fp8 products that stay in the tensor cores' narrow accumulator */
} rl_type;
typedef enum { RL_LAYOUT_NT, RL_LAYOUT_NN, RL_LAYOUT_TN, RL_LAYOUT_TT } rl_layout;
typedef enum { RL_BATCH_STRIDED, RL_BATCH_POINTERS } rl_batching;
typedef enum { RL_BIAS_MATRIX, RL_BIAS_VECTOR } rl_bias;
typedef enum { RL_ACT_NONE, RL_ACT_RELU, RL_ACT_GELU /* the tanh form */, RL_ACT_SILU } rl_act;
typedef enum { RL_SPLIT_AUTO, RL_SPLIT_SERIAL, RL_SPLIT_PARALLEL, RL_SPLIT_STREAM } rl_split_mode;
typedef enum { RL_FPROP, RL_DGRAD, RL_WGRAD } rl_pass;
typedef enum { RL_NHWC, RL_NCHW } rl_conv_layout;
typedef enum { RL_SHARED_NONE, RL_SHARED_A, RL_SHARED_B } rl_shared;
typedef enum { RL_SCALE_NONE, RL_SCALE_TENSOR, RL_SCALE_ROW, RL_SCALE_BLOCK } rl_scale;
typedef enum { RL_ZERO_POINTS_NO, RL_ZERO_POINTS_YES } rl_zero_points;
typedef enum { RL_RAGGED_M, RL_RAGGED_K } rl_ragged;
typedef enum { RL_SPREAD_EVEN, RL_SPREAD_RANDOM, RL_SPREAD_SKEWED } rl_spread;

enum { RL_SCALE_BLOCK_SIZE = 128, RL_DEFAULT_ZERO_POINT = 8 };

/* result = act(alpha * sum + beta * C). With beta = 0, C holds NaN and must not reach the result. */
typedef struct {
    float alpha, beta;
    rl_bias bias; /* a vector has one value per column or channel, shared by all batch items */
    rl_act act;
} rl_epilogue;

/* What the case demands. A kernel does exactly that or declines. */
typedef struct {
    int64_t count; /* 0: the kernel chooses */
    rl_split_mode mode;
} rl_split;

/* D = epilogue(A B), row-major. The layout's letters are A's and B's; `t` stores A k x m and B n x k. */
typedef struct {
    int64_t m, n, k, batch;
    int64_t lda, ldb, ldd; /* in elements; a matrix C shares ldd */
    int64_t offset;        /* elements by which every pointer is off 256-byte alignment */
    rl_layout layout;
    rl_batching batching;
    rl_epilogue epilogue;
    rl_split split;
    rl_shared shared; /* the operand, with its scales, that serves every batch item */

    /* If set, B has 2n columns, B0 then B1, and D = gate(alpha A B0) * (alpha A B1), without C or `act`. */
    rl_act gate;

    /* An 8-bit element stands for its value times its fp32 scale, in `a_scale` or `b_scale`:
     *
     *               A's scales                                     B's scales
     *     tensor    one                                            one
     *     row       one for each row                               one for each column
     *     block     one for each 1 x 128, stored with m adjacent   one for each 128 x 128, stored as B is
     *               and padded to a multiple of 4
     *
     * An RL_I4 element q stands for (q - zero) * scale. Each column has a scale of `type` and a zero point of
     * RL_I8 for every `group_size` of k; both are stored with n adjacent. Its rows start on whole bytes. */
    rl_type b_type;
    rl_scale scale;
    int64_t group_size;
    rl_zero_points zero_points; /* without them, zero is RL_DEFAULT_ZERO_POINT */
} rl_gemm;

/* A GEMM cut into groups along m or k. Group g spans offsets[g] to offsets[g + 1] of that axis, and may be
 * empty. The call's `offsets` are groups + 1 values of int32_t, from 0 to the whole size; any launch may find
 * new ones.
 *
 *     ragged m    A, C and D are whole. Each group has its own B, as a batch item has.
 *     ragged k    A and B are whole. Each group has its own C and D. */
typedef struct {
    rl_gemm gemm; /* the whole sizes, with a batch of 1; rl_problem's `gemm` is the same memory */
    int64_t groups;
    rl_ragged ragged;
    rl_spread spread;  /* how the harness chooses the offsets */
    int64_t size_list; /* the harness's own: it stands for the case's `sizes` */
} rl_grouped;

/* Cross-correlation of x (n, c, h, w) with a filter (k, c / groups, r, s) giving y (n, k, p, q).
 * All are dense, in that order under RL_NCHW and with the second dimension last under RL_NHWC.
 *
 *              a     b       d         a vector C has
 *     fprop    x     filter  y         k values
 *     dgrad    dy    filter  dx        c values
 *     wgrad    dy    x       dfilter   k values
 *
 * The filter as an input is of `filter_type`, other inputs of `type`, C and the result of `out`. */
typedef struct {
    int64_t n, c, h, w, k, r, s, p, q, groups;
    int64_t pad_h, pad_w, stride_h, stride_w, dilation_h, dilation_w;
    rl_pass pass;
    rl_conv_layout layout;
    rl_type filter_type;
    rl_epilogue epilogue;
    rl_split split;

    /* A third axis, outside h: x has d planes, the filter t and y z. All three are 1 in two dimensions. */
    int64_t d, t, z, pad_d, stride_d, dilation_d;
    int64_t pad_h_end, pad_w_end,
        pad_d_end; /* after the last element; pad_h and so on are before the first */
} rl_conv;

/* D0 = epilogue0(A B0), rounded to `type`; D = epilogue1(D0 B1). All are dense and row-major, with
 * B0 stored n0 x k0 and B1 n1 x n0. Every batch item has its own A, B0 and B1. C0 is of `type`. */
typedef struct {
    int64_t m, k0, n0, n1, batch;
    rl_epilogue epilogue0, epilogue1;
} rl_b2b;

typedef struct {
    rl_op op;
    rl_type type; /* the operands in memory */
    rl_type acc;  /* the accumulator */
    rl_type out;  /* the result and its C */
    rl_type mul;  /* what operands may be rounded to before they are multiplied */
    union {
        rl_gemm gemm;
        rl_conv conv;
        rl_b2b b2b;
        rl_grouped grouped;
    };
} rl_problem;

/* 0 for a type that this header does not know. */
static inline size_t rl_type_bits(rl_type type) {
    switch (type) {
    case RL_I4:
        return 4;
    case RL_E4M3:
    case RL_E5M2:
    case RL_I8:
        return 8;
    case RL_F16:
    case RL_BF16:
        return 16;
    case RL_F32:
    case RL_TF32:
    case RL_I32:
    case RL_FAST:
        return 32;
    }
    return 0;
}

/* 0 for RL_I4 too. */
static inline size_t rl_type_bytes(rl_type type) {
    return rl_type_bits(type) / 8;
}

/* Of B. */
static inline int64_t rl_b_columns(const rl_gemm *gemm) {
    return gemm->gate == RL_ACT_NONE ? gemm->n : 2 * gemm->n;
}

static inline bool rl_a_transposed(rl_layout layout) {
    return layout == RL_LAYOUT_TN || layout == RL_LAYOUT_TT;
}

static inline bool rl_b_transposed(rl_layout layout) {
    return layout == RL_LAYOUT_NT || layout == RL_LAYOUT_TT;
}

/* ---- The device and its memory ---- */

/* A suite's `fit` line lowers the capability and the shared memory of a block to those of another card. */
typedef struct {
    char name[96];
    int compute_capability; /* 90 for 9.0 */
    int sm_count;
    size_t shared_bytes_per_block, shared_bytes_per_sm;
    size_t l2_bytes, memory_bytes;
    double clock_hz;                /* the highest SM clock */
    double memory_bytes_per_second; /* theoretical */
} rl_device;

typedef struct {
    void *data;           /* batch item 0 */
    int64_t batch_stride; /* elements to the next item; 0 if all share one, or if `items` is set */
    void *const *items;   /* batching=pointers: one pointer per item, in device memory; else NULL */
    int64_t item_count;
    size_t item_bytes; /* from the first element of an item to the end of its last */
} rl_tensor;

enum { RL_MOST_AXES = 6 };

typedef enum {
    RL_TENSOR_OPERAND,
    RL_TENSOR_ADDEND, /* the C of an epilogue */
    RL_TENSOR_RESULT,
    RL_TENSOR_SCALE,
    RL_TENSOR_ZERO_POINT,
    RL_TENSOR_OFFSETS,
} rl_tensor_role;

/* A tensor that describes itself, for code that serves any operation. Later releases may append members. */
typedef struct rl_named_tensor rl_named_tensor;
struct rl_named_tensor {
    const char *name; /* "A", "x", "filter" */
    rl_tensor_role role;
    rl_type type;
    rl_tensor memory;
    /* Of one batch item, whatever the layout: A is (m, k), B (k, n) and x (n, c, h, w). Strides count
     * elements. */
    int rank;
    int64_t sizes[RL_MOST_AXES], strides[RL_MOST_AXES];
    /* If set, element (i, j) stands for its value times the scale's (i / scale_block[0], j / scale_block[1]).
     */
    const rl_named_tensor *scale;
    int64_t scale_block[RL_MOST_AXES];
    const rl_named_tensor *zero_point; /* if set, indexed as the scale is, and subtracted before it */
};

/* ---- Candidates: the ways in which a kernel can solve a problem ---- */

/* Chooses the roof that a candidate is measured against. */
typedef enum {
    RL_INSTRUCTION_UNDECLARED, /* the card's best for the precision */
    RL_INSTRUCTION_FFMA,
    RL_INSTRUCTION_MMA_M16N8K8,
    RL_INSTRUCTION_MMA_M16N8K16,
    RL_INSTRUCTION_WGMMA,
    RL_INSTRUCTION_MMA_M16N8K32,
} rl_instruction;

enum {
    RL_IN_PLACE = 1,     /* reads a matrix C from D; the harness copies it there, untimed */
    RL_TRANSFORM = 2,    /* Winograd or FFT: cannot be exact, so it faces the random pass alone */
    RL_ROUNDS_EARLY = 4, /* may round to `out` between the steps of the epilogue, as separate passes do */
    RL_FLUSHES_SUBNORMALS =
        8,             /* may take subnormal inputs or results for 0, as -ftz and --use_fast_math do */
    RL_SATURATES = 16, /* a result that overflows may be the largest number, not infinity */
    RL_HOST_OFFSETS =
        32, /* reads `host_offsets`, which a real caller would have to wait for; reports say so */
};

typedef struct {
    char name[64];            /* stable between runs; unique together with the split */
    int split_k;              /* the split that really runs; 0 or 1 for none */
    rl_split_mode split_mode; /* RL_SPLIT_AUTO if there is no split or its mode is unknown */
    rl_instruction instruction;
    unsigned flags;
    size_t plan_bytes;          /* written by prepare, before the inputs exist, and read-only afterwards */
    size_t scratch_bytes;       /* all bits set before each cold launch; never assume its contents */
    int tile_m, tile_n, tile_k; /* of the equivalent GEMM, for reports; 0 if unknown */
    char notes[160];            /* stored with the result: the algorithm, the numerical notes */
    uint64_t data[16];          /* the plug-in's own; handed back to prepare and launch */
    size_t packed_bytes;        /* if not 0, the kernel's `pack` fills as many */
} rl_candidate;

/* ---- The calls ---- */

typedef struct rl_call rl_call;
struct rl_call {
    const rl_problem *problem;
    const rl_device *device;
    char message[512]; /* see rl_fail */

    /* For list; see rl_offer. */
    void (*offer)(rl_call *call, const rl_candidate *candidate, size_t candidate_size);
    void *harness;

    /* For prepare, launch and release. */
    const rl_candidate *candidate;
    rl_tensor a, b, c, d;
    rl_tensor b1, c1;     /* the second GEMM of b2b, whose B0 and C0 are b and c */
    void *plan, *scratch; /* device memory, 256-byte aligned */
    void *stream;         /* a cudaStream_t that all work must be ordered on; NULL on the host */
    void *state;          /* the plug-in's own: set it in prepare, free it in release */

    /* For emulated kernels. */
    uint64_t seed;          /* chooses the order of warps */
    int64_t bank_conflicts; /* set by launch: extra shared-memory passes in the mainloop; -1 if not counted */

    /* For prepare, launch and release: every tensor of the operation, a to c1 among them. */
    const rl_named_tensor *const *tensors;
    int tensor_count;

    rl_tensor a_scale, b_scale, b_zero, offsets; /* NULL data where the case has none */
    /* With RL_HOST_OFFSETS, a copy on the host. Whenever it changes, the candidate is prepared anew. */
    const int32_t *host_offsets;
    void *packed; /* device memory, 256-byte aligned, that `pack` writes and `launch` reads */
};

typedef enum {
    RL_TARGET_CUDA,
    RL_TARGET_HOST,     /* plain CPU code: validated and timed under --device host */
    RL_TARGET_EMULATED, /* GPU source on the emulator: validated, never timed */
} rl_target;

/* What a kernel is to a run. It is stored with the results, and decides where reports put the kernel. */
typedef enum {
    RL_ROLE_USER,      /* a kernel under test */
    RL_ROLE_FAMILY,    /* one of Ridgeline's own families */
    RL_ROLE_BASELINE,  /* speed-ups are against the fastest correct baseline */
    RL_ROLE_YARDSTICK, /* shown for comparison, but no baseline */
} rl_role;

/* Functions return 0, or rl_fail(...). Only `launch` is required. */
typedef struct rl_kernel {
    uint32_t abi_version, size; /* RL_KERNEL_HEADER */
    const char *name;

    /* Each operation with the keys that the kernel understands, optionally limited to some values:
     * "gemm type=f16,bf16 layout alpha beta; conv pass=fprop pad stride". Sizes need no mention, but can be
     * limited: "m%16 k>=64". A case
     * that sets any other key off its default is declined for the kernel, so no key is ever ignored. A bare
     * key covers the values that it had in the first release; values added since must be named. */
    const char *accepts;
    rl_target target RL_OPTIONAL;
    bool is_baseline RL_OPTIONAL; /* the same as .role = RL_ROLE_BASELINE */

    /* Offers candidates, the default first, or declines by failing. If NULL there is one, "default". */
    int (*list)(rl_call *call) RL_OPTIONAL;
    /* Untimed, so only for what depends on shapes and addresses. Failing skips the candidate. */
    int (*prepare)(rl_call *call) RL_OPTIONAL;
    /* Queues all the work. It is captured as a CUDA graph where it can be, so do not synchronise. */
    int (*launch)(rl_call *call);
    void (*release)(rl_call *call) RL_OPTIONAL;
    /* The libraries in use, as loaded: "cuBLAS 13.1.0". */
    const char *(*versions)(void)RL_OPTIONAL;
    rl_role role RL_OPTIONAL;
    unsigned flags RL_OPTIONAL; /* of every candidate, beside its own */

    /* Queues the rearranging of B, its scales and its zero points into `packed`, for a candidate that has
     * packed_bytes. It sees no other tensor, runs again whenever they change, and is timed apart. */
    int (*pack)(rl_call *call) RL_OPTIONAL;

    /* For more candidates than `list` could offer. Tuning climbs from the fastest so far, the call's
     * `candidate`, through the first, which offers those that differ a little. The second offers an earlier
     * run's winner. */
    int (*list_neighbours)(rl_call *call) RL_OPTIONAL;
    int (*list_named)(rl_call *call, const char *name) RL_OPTIONAL;
} rl_kernel;

static inline void rl_offer(rl_call *call, const rl_candidate *candidate) {
    call->offer(call, candidate, sizeof *candidate);
}

/* NULL if the operation has none of that name. */
static inline const rl_named_tensor *rl_find_tensor(const rl_call *call, const char *name) {
    for (int i = 0; i < call->tensor_count; i++)
        if (strcmp(call->tensors[i]->name, name) == 0)
            return call->tensors[i];
    return NULL;
}

/* Gives the reason that users will read, and returns -1. */
__attribute__((format(printf, 2, 3))) static inline int rl_fail(rl_call *call, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(call->message, sizeof call->message, format, arguments);
    va_end(arguments);
    return -1;
}

__attribute__((visibility("default"))) extern const rl_kernel ridgeline_kernel;

#ifdef __CUDACC__
/* Lets the harness see a launch that CUDA refused, even if the plug-in does not look. */
__attribute__((weak, visibility("default"))) const char *ridgeline_cuda_error(void) {
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}
#endif

#define RL_KERNEL const rl_kernel ridgeline_kernel
#define RL_KERNEL_HEADER .abi_version = RL_ABI_VERSION, .size = sizeof(rl_kernel)

#ifdef __cplusplus
}
#endif
#endif
