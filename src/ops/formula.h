/* What an operation computes, as data: one or two sums of products. Validation runs it as the reference.
 *
 *     for each item, row, column:  d = epilogue(sum over k of a * b, c)
 *
 * The row, the column and k each stand for up to four nested loops. */
#ifndef RIDGELINE_OPS_FORMULA_H
#define RIDGELINE_OPS_FORMULA_H

#include "ops/tensor.h"

typedef enum { AXIS_ROW, AXIS_COLUMN, AXIS_SUM, AXES } axis_kind;
enum { LOOPS = 4, MOST_PRODUCTS = 2 };

/* Innermost loop first. An unused loop has size 1 and no name. */
typedef struct {
    int64_t sizes[LOOPS];
    const char *names[LOOPS];
} loop_nest;

/* An offset in elements, and for a sliding window three coordinates that may fall outside the tensor. A
 * tensor with scales has no window, and `x` is then the offset of the element's scale. */
typedef struct {
    int64_t offset, z, y, x;
} place;

/* The element is 0 unless coordinate / divisor is a whole number in [0, extent). */
typedef struct {
    int64_t divisor, extent, stride;
} window;

/* Finds a scale and its zero point: along each axis, (first + index) / block times the step. */
typedef struct {
    int tensor, zero_tensor; /* 0 for none */
    struct {
        int64_t first, block, step;
    } axes[AXES];
} scale_access;

/* Finds an element: the origin, plus each loop's counter times its step. */
typedef struct {
    int tensor; /* its row in the operation's table */
    place origin, steps[AXES][LOOPS];
    int64_t group_stride;
    bool windowed;
    window z, y, x;
    scale_access scale;
} tensor_access;

typedef enum { GATE_HALF, UP_HALF, HALVES } gate_half;

/* d = act(the product with one half of b) * (the product with the other) */
typedef struct {
    rl_act act;                             /* RL_ACT_NONE for no gate */
    int64_t first_columns[HALVES], spacing; /* column j of a half is b's first + j * spacing */
} gating;

/* Cut along the rows, each group has its own item of b. Cut along the sum, each item sums one group. */
typedef struct {
    int64_t groups; /* 0 if no axis is cut */
    axis_kind axis;
    int offsets_tensor;
} ragged_axis;

typedef struct {
    int64_t items;
    bool grouped; /* items are `group_stride` apart in one stored item */
    loop_nest axes[AXES];
    tensor_access a, b, c, d;
    rl_epilogue epilogue;
    gating gate;
    ragged_axis ragged;
} product;

/* With two products, the first one's result, rounded to `type`, is the second one's `a`. */
typedef struct {
    int count;
    product products[MOST_PRODUCTS];
} formula;

#ifndef __cplusplus
int64_t product_extent(const product *of, axis_kind axis);

static inline bool is_gated(const product *of) {
    return of->gate.act != RL_ACT_NONE;
}

static inline const char *item_word(const product *of) {
    return of->grouped || of->ragged.groups ? "group" : "batch item";
}

/* The same with that half's columns as its b. A product without a gate is its own GATE_HALF. */
product half_of(const product *of, gate_half half);

/* Of a matrix in the table, with its scales. The axes are those of its rows and columns by definition. */
tensor_access matrix_access(const tensor_table *table, int tensor, axis_kind rows, axis_kind columns);

/* Row-major A (m x k), B stored n x k, C and D, all dense. */
product matrix_product(int64_t items, int64_t m, int64_t n, int64_t k, rl_epilogue epilogue);

/* Reads a matrix operand as if it were stored the other way round. `outer` is its axis besides k. */
void transpose_operand(const product *of, tensor_access *operand, axis_kind outer);
#endif

#endif
