/* A batch of row-major matrices in device memory, and the division of the harness's buffers among them. */
#ifndef RIDGELINE_BASELINES_MATRIX_H
#define RIDGELINE_BASELINES_MATRIX_H

#include <ridgeline/kernel.h>

enum { FULL_ALIGNMENT = 256 };

/* While candidates are listed there is no memory yet, and only the addresses are NULL. */
typedef struct {
    void *data;
    void *const *items; /* one pointer per batch item, if `scattered` */
    bool scattered;
    rl_type type;
    int64_t batch, rows, columns;
    int64_t ld, batch_stride; /* in elements; 0 repeats one row or one item */
    bool repeats_column;      /* a row is one stored value */
    int alignment;            /* of the pointers, in bytes */
    bool shared;              /* one stored item serves the whole batch */
    int skew;                 /* bytes by which the case puts it past FULL_ALIGNMENT */
} matrix;

static inline int64_t divide_up(int64_t value, int64_t step) {
    return (value + step - 1) / step;
}

static inline int64_t round_up(int64_t value, int64_t step) {
    return divide_up(value, step) * step;
}

static inline matrix dense_matrix(void *data, rl_type type, int64_t batch, int64_t rows, int64_t columns) {
    const matrix dense = {data,    NULL,           false, type,           batch, rows, columns,
                          columns, rows * columns, false, FULL_ALIGNMENT, false, 0};
    return dense;
}

/* `of` from a row and a column of an item on, with the alignment that is left. Not for a scattered one. */
matrix matrix_from(const matrix *of, int64_t item, int64_t row, int64_t column);

/* Whether every row starts on a multiple of `bytes`. */
static inline bool matrix_is_aligned(const matrix *of, int bytes) {
    const int64_t step = bytes * 8 / (int64_t)rl_type_bits(of->type);
    return of->alignment >= bytes && of->ld % step == 0 &&
           (of->batch == 1 || of->scattered || of->batch_stride % step == 0);
}

/* Hands out the harness's buffers piece by piece. Without buffers it only adds up their sizes. */
typedef struct {
    char *scratch, *plan, *packed;
    size_t scratch_bytes, plan_bytes, packed_bytes;
} arena;

static inline arena arena_of(const rl_call *call) {
    const arena all = {(char *)call->scratch, (char *)call->plan, (char *)call->packed, 0, 0, 0};
    return all;
}

void *arena_take(arena *from, size_t bytes);
void *arena_take_plan(arena *from, size_t bytes);

/* Scratch for a copy of `model` whose rows are a multiple of `ld_step` elements apart. */
matrix arena_matrix(arena *from, const matrix *model, int64_t ld_step);

/* The same in the buffer that `pack` fills. */
matrix arena_packed_matrix(arena *from, const matrix *model, int64_t ld_step);

/* Asks for all that has been handed out. */
void arena_request(const arena *from, rl_candidate *candidate);

/* Whether the candidate has asked for as much. */
bool arena_fits(const arena *from, const rl_candidate *candidate);

#endif
