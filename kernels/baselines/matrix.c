#include "matrix.h"

static void *take(char *base, size_t *used, size_t bytes) {
    void *piece = base ? base + *used : NULL;
    *used += (size_t)round_up((int64_t)bytes, FULL_ALIGNMENT);
    return piece;
}

void *arena_take(arena *from, size_t bytes) {
    return take(from->scratch, &from->scratch_bytes, bytes);
}

void *arena_take_plan(arena *from, size_t bytes) {
    return take(from->plan, &from->plan_bytes, bytes);
}

static matrix place(arena *from, char *base, size_t *used, const matrix *model, int64_t ld_step) {
    const int64_t element = (int64_t)rl_type_bytes(model->type);
    matrix staged = dense_matrix(NULL, model->type, model->batch, model->rows, model->columns);
    staged.ld = round_up(model->columns, ld_step);
    staged.scattered = model->scattered;
    staged.shared = model->shared;
    const int64_t item = round_up(staged.rows * staged.ld, staged.scattered ? FULL_ALIGNMENT / element : 1);
    staged.batch_stride = staged.shared ? 0 : item;
    if (staged.scattered)
        staged.items = arena_take_plan(from, (size_t)staged.batch * sizeof(void *));
    staged.data = take(base, used, (size_t)((staged.shared ? 1 : staged.batch) * item * element));
    return staged;
}

matrix arena_matrix(arena *from, const matrix *model, int64_t ld_step) {
    return place(from, from->scratch, &from->scratch_bytes, model, ld_step);
}

matrix arena_packed_matrix(arena *from, const matrix *model, int64_t ld_step) {
    return place(from, from->packed, &from->packed_bytes, model, ld_step);
}

void arena_request(const arena *from, rl_candidate *candidate) {
    candidate->scratch_bytes = from->scratch_bytes;
    candidate->plan_bytes = from->plan_bytes;
    candidate->packed_bytes = from->packed_bytes;
}

bool arena_fits(const arena *from, const rl_candidate *candidate) {
    return from->scratch_bytes <= candidate->scratch_bytes && from->plan_bytes <= candidate->plan_bytes &&
           from->packed_bytes <= candidate->packed_bytes;
}

matrix matrix_from(const matrix *of, int64_t item, int64_t row, int64_t column) {
    const int64_t elements = item * of->batch_stride + row * of->ld + (of->repeats_column ? 0 : column);
    const int64_t bytes = elements * (int64_t)rl_type_bytes(of->type), skew = bytes | of->alignment;
    matrix rest = *of;
    rest.data = of->data ? (char *)of->data + bytes : NULL;
    rest.batch -= item;
    rest.rows -= row;
    rest.columns -= column;
    rest.alignment = (int)(skew & -skew);
    return rest;
}
