/* What the programs for cuBLAS and for cuBLASLt have in common. */
#ifndef RIDGELINE_CODE_BLAS_ARGUMENTS_H
#define RIDGELINE_CODE_BLAS_ARGUMENTS_H

#include "baselines/sequence.h"
#include "code/template.h"

typedef struct {
    const char *a, *b, *c, *d;
} tensor_names;

/* Sets the types, the scalars, and each matrix's A_ROWS, A_LD, A_ADDRESS and so on. For a grouped product
 * they are expressions in `group`, `count`, `first` and `size`. */
void blas_set_arguments(variables *all, const product *core, tensor_names names);

/* Appends the sequence's timed passes to LEFT_OUT. */
void blas_note_passes(variables *all, const sequence *steps);

#endif
