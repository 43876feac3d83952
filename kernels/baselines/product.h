/* Every operation that the vendor can take for a GEMM, as one or two products of matrices. */
#ifndef RIDGELINE_BASELINES_PRODUCT_H
#define RIDGELINE_BASELINES_PRODUCT_H

#include "matrix.h"

/* d = epilogue(a b), with a and b in the shapes in which they are stored. The batch is d's. */
typedef struct {
    int64_t m, n, k; /* under a gate, n is twice the width of d */
    matrix a, b, c, d;
    bool a_transposed, b_transposed;
    rl_type type, acc, mul;
    rl_epilogue epilogue;
    rl_act gate;

    rl_scale scale;
    matrix a_scale, b_scale, b_zero; /* as kernel.h stores them; those of `row` and `tensor` are one row */
    int64_t group_size;
    bool has_zero_points;

    int64_t
        groups; /* 0 unless it is grouped. The matrices that each group has to itself have as many items. */
    rl_ragged ragged;
} product;

/* Of a gemm or a grouped one. */
product product_of_gemm(const rl_call *call);

/* Fails for a convolution that is no GEMM as it lies in memory. */
int product_of_conv(rl_call *call, product *whole);

/* Takes the intermediate from the scratch. */
void products_of_b2b(const rl_call *call, arena *memory, product halves[2]);

enum { MOST_PRODUCTS = 2 };

/* Of any operation. Returns how many there are, or fails. */
int products_of(rl_call *call, arena *memory, product parts[MOST_PRODUCTS]);

static inline bool product_has_8_bits(const product *of) {
    return rl_type_bytes(of->type) == 1;
}

static inline bool product_is_ragged(const product *of, rl_ragged axis) {
    return of->groups > 0 && of->ragged == axis;
}

static inline bool product_adds_vector(const product *of) {
    return of->epilogue.beta != 0 && of->epilogue.bias == RL_BIAS_VECTOR;
}

/* cuBLAS accumulates in fp16 only when everything, alpha and beta too, is fp16. */
bool product_sums_in_half(const product *of);

/* The ...Ex function of cuBLAS for the product's batching, or its Hgemm twin. */
const char *product_blas_function(const product *core, bool hgemm);

/* Whether a batch that shares B is one tall product, and that product. */
bool product_can_fold(const product *of);
product product_folded(const product *of);

/* One item of a strided batch, with its scales. */
product product_item(const product *of, int64_t item);

/* Neighbouring groups of one size. */
typedef struct {
    int64_t group, count;
    int64_t first, size; /* along the ragged axis */
    int64_t first_in_d;  /* the same as `first`, unless the rows of d lie elsewhere */
} group_run;

/* The run as a batch, with B's scales. A's scales are left whole. */
product product_of_run(const product *of, group_run run);

#endif
