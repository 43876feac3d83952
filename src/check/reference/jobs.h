/* The work that validation does where the tensors are. steps.h has what each job does. */
#ifndef RIDGELINE_CHECK_REFERENCE_JOBS_H
#define RIDGELINE_CHECK_REFERENCE_JOBS_H

#include "check/reference/address.h"
#include "check/reference/bound.h"

/* What a job finds. It starts as zeros; counts and totals add up, and peaks keep their maximum. */
enum {
    COUNT_WRONG,
    COUNT_UNWRITTEN,
    COUNT_NOT_FINITE,
    COUNT_MARKED_BYTES,
    COUNT_HASH,
    COUNT_FLUSHED,
    COUNT_SATURATED,
    COUNTS
};
enum { TOTAL_EXCESS_SQUARED, TOTAL_ERROR, TOTAL_ERROR_SQUARED, TOTAL_VALUE_SQUARED, TOTALS };
enum { PEAK_EXCESS, PEAK_ERROR, PEAK_WORST, PEAK_FIRST_WRONG, PEAK_FIRST_MARK, PEAKS };
typedef struct {
    uint64_t counts[COUNTS];
    double totals[TOTALS];
    uint64_t peaks[PEAKS]; /* the bits of a double; a ranked index; the complement of an offset */
} tally;

/* A ranked index has a rank in its top bits, so that the maximum of several finds the best one. */
enum { INDEX_BITS = 40 };

typedef struct {
    storage stored;
    int64_t items, rows, columns, row_stride;
} stored_tensor;

typedef enum {
    DRAW_NOTHING,
    DRAW_UNIFORM,  /* in [-1, 1] */
    DRAW_INTEGER,  /* from +-[1, limit], at `density` among zeros */
    DRAW_CONSTANT, /* 1 */
    DRAW_CODE,     /* from 0 to `limit` */
    DRAW_NEAR_ONE, /* uniform in [1/4, 7/4] */
    DRAW_HALF_OR_ONE,
    DRAW_RANGE_ENDS, /* the lowest number of `precision` at `density`, else its largest */
    DRAW_OFFSETS,    /* of groups; no job draws them */
} draw_kind;

/* A value is `scale` times a draw. */
typedef struct {
    draw_kind kind;
    double scale;
    int limit;
    float density;
    rl_type precision;
    bool has_zeros;      /* a uniform draw is 0 half of the time */
    bool has_subnormals; /* else they are raised to the smallest normal number, so that no verdict hangs on
                            luck */
} distribution;

typedef struct {
    stored_tensor tensor;
    distribution values;
    uint64_t seed;
    double least;      /* smaller values are raised to it */
    bool rounds_twice; /* to `precision` first */
} generate_job;

typedef enum { TRANSFER_TO_DENSE, TRANSFER_FROM_DENSE, TRANSFER_COMPARE, TRANSFER_POISON } transfer_kind;

/* Between a tensor's elements, from number `first` on, and a dense array. An int32_t crosses as its bits. */
typedef struct {
    transfer_kind kind;
    stored_tensor tensor;
    int64_t first;
    float *dense;
} transfer_job;

/* Negates some rows, columns and terms. Each mask picks a pattern along its axis, and 0 picks none. Patterns
 * add up as their masks do under exclusive or. */
typedef struct {
    uint64_t masks[AXES];
    int run_bits[AXES]; /* 2^this neighbours along the axis share a sign, which makes flipping quick */
    bool by_item;       /* each item has patterns of its own */
} sign_flips;

/* Applies them to one tensor of a product, whose elements are items of `outer` by `inner`. A step takes a run
 * along `inner`. */
typedef struct {
    placed_product product;
    operand tensor;
    sign_flips flips;
    axis_kind outer, inner;
    region runs;
    int64_t inner_length;
} flip_job;

/* Hashes memory and counts the bytes that are not poison. A step is an aligned word of 8 bytes. */
typedef struct {
    const char *start;
    int64_t bytes;
} digest_job;

/* Adds the sums to zeroed cells. */
typedef struct {
    placed_product product;
    region box;
    cell *cells;
    bool in_fp32; /* enough for integers, and for bounds */
} sum_job;

typedef struct {
    placed_product product;
    region box;
    cell *cells;
    const cell *carried; /* NULL unless A is an intermediate */
    const cell *up;      /* under a gate, the sums with the second half of B */
    rl_act gate;
    rule by;
    bool intermediate;
    rl_type type, mul;
} expect_job;

enum { SURVEY_SIDE = 32, SURVEY_SAMPLES = 16, SMALLEST_TILE = 8, TILE_SIZES = 6 };

typedef struct {
    uint64_t last, first_complement;
} span;

/* Where the wrong outputs lie. It starts as zeros. */
typedef struct {
    span items, loops[2][LOOPS];
    uint64_t residues[2];             /* a bit for each row and column modulo 64 */
    uint64_t item_residues;           /* the same for items */
    uint64_t phases;                  /* a bit for each remainder of a strided window, 8 y + x */
    uint64_t inside_tiles;            /* bit i: some lie in whole tiles of SMALLEST_TILE << i */
    uint64_t samples[SURVEY_SAMPLES]; /* ranked indexes; 0 for none */
    uint64_t map[SURVEY_SIDE * SURVEY_SIDE];
} survey;

typedef struct {
    placed_product product;
    region box;
    const cell *cells;
    rl_type acc;
    float threshold;
    unsigned excuses; /* RL_FLUSHES_SUBNORMALS, RL_SATURATES */
    sign_flips flips; /* of the inputs, since the cells were computed */
    survey *surveyed; /* may be NULL */
} judge_job;

typedef enum { PART_VALUE, PART_STORED, PART_SCALE, PART_ZERO_POINT } factor_part;

/* Copies what one output is made of: its whole row of A and column of B, then its C and its D. */
typedef struct {
    placed_product product;
    position at;
    float *to;
    factor_part part; /* of A and B */
} gather_job;

enum { MOST_PICKS = 192 };

/* Writes `values` to single elements, or reads those elements into `to`. */
typedef struct {
    storage stored;
    int64_t offsets[MOST_PICKS];
    float values[MOST_PICKS];
    float *to;
} pick_job;

#define FOR_EACH_JOB(DO)                                                                                     \
    DO(generate) DO(transfer) DO(flip) DO(digest) DO(expect) DO(judge) DO(gather) DO(pick)

#define JOB_KIND(name) JOB_##name,
typedef enum { FOR_EACH_JOB(JOB_KIND) } job_kind;
#undef JOB_KIND

/* The host's loops or the device module's launches. Each queues its work and returns NULL, or an error. */
typedef struct {
    size_t layout_check; /* BACKEND_LAYOUT */
    const char *(*open)(int device_index);
    const char *(*each)(job_kind kind, const void *job, int64_t steps, tally *into, void *stream);
    const char *(*sum)(const sum_job *job, void *stream);
} backend;

/* Tells a module left over from a build with other jobs. */
#define BACKEND_LAYOUT                                                                                       \
    (sizeof(expect_job) + sizeof(judge_job) + sizeof(pick_job) + sizeof(survey) + sizeof(tally))

#endif
