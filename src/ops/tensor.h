/* An operation's tensors, as a table. */
#ifndef RIDGELINE_OPS_TENSOR_H
#define RIDGELINE_OPS_TENSOR_H

#include <ridgeline/kernel.h>

enum { MOST_TENSORS = 10 };

/* Every table starts with these rows. */
enum { TENSOR_A, TENSOR_B, TENSOR_C, TENSOR_D, COMMON_TENSORS };

typedef struct {
    const char *name;
    rl_tensor_role role;
    rl_type type;
    size_t member; /* the offset of the rl_tensor in rl_call that also holds it; 0 for none */

    /* One batch item, as the operation's definition indexes it. */
    int rank;
    int64_t sizes[RL_MOST_AXES];
    int order[RL_MOST_AXES]; /* those axes as they lie in memory, outermost first */

    /* As stored: batch items of rows of adjacent elements. */
    int64_t items, rows, columns;
    int64_t row_stride; /* in elements */
    int64_t offset;     /* elements off alignment */
    bool shared;        /* one stored item serves all `items`, as a bias vector does */
    bool scattered;     /* items are reached through an array of pointers */

    int scale, zero_point; /* their rows; 0 for none */
    int64_t scale_block[RL_MOST_AXES];
} tensor_shape;

typedef struct {
    int count;
    tensor_shape rows[MOST_TENSORS];
} tensor_table;

#define CALL_MEMBER(name) offsetof(rl_call, name)

/* In elements, by axis. */
void tensor_strides(const tensor_shape *shape, int64_t strides[RL_MOST_AXES]);

/* Without addresses, and without its scale and zero point. */
rl_named_tensor tensor_described(const tensor_shape *shape);

/* Of the elements alone, without padding. */
double tensor_element_bytes(const tensor_shape *shape);

/* ---- For the operations ---- */

tensor_shape dense_tensor(const char *name, rl_type type, int64_t items, int rank, const int64_t *sizes,
                          const int *order);
tensor_shape dense_matrix(const char *name, rl_type type, int64_t items, int64_t rows, int64_t columns,
                          bool transposed);

/* The C of an epilogue: laid out as its result, or a vector of `length`. */
tensor_shape addend_tensor(const char *name, tensor_shape result, rl_bias bias, int64_t length);

/* D = epilogue(A B, C). */
tensor_table tensor_table_start(tensor_shape a, tensor_shape b, tensor_shape c, tensor_shape d);

/* Returns the new row. */
int tensor_table_add(tensor_table *table, tensor_shape shape, size_t member);

/* One value for each block of a matrix, in items like the matrix's own. Edge blocks may be partial. */
enum { WHOLE_AXIS = 0 };
tensor_shape scale_tensor(const char *name, rl_type type, const tensor_shape *scaled, const int64_t block[2],
                          bool transposed);
void tensor_table_add_scale(tensor_table *table, int operand, tensor_shape scale, const int64_t block[2],
                            size_t member);

#endif
