/* Plans a product as what cuBLAS or cuBLASLt can take, and the passes before and after that it needs. */
#ifndef RIDGELINE_BASELINES_SEQUENCE_H
#define RIDGELINE_BASELINES_SEQUENCE_H

#include "output.h"
#include "product.h"

/* The choices that give a sequence. */
typedef struct {
    bool classic : 1;        /* the call is cuBLAS's, which has no epilogue and reads C from D */
    bool unfused : 1;        /* the call neither adds a vector nor activates */
    bool converts : 1;       /* fp32 operands are first rounded to `mul` */
    bool widens : 1;         /* sums in fp32, though the case would allow less */
    bool folds : 1;          /* a batch that shares B is one tall product */
    bool pads : 1;           /* sizes and rows are brought to what tensor cores can take */
    bool expands : 1;        /* 8-bit operands are first widened to fp16 */
    bool scales_late : 1;    /* the call writes unscaled sums, and a pass does the rest */
    bool packs_weights : 1;  /* int4 weights are widened once, untimed, and not in each launch */
    bool groups_aligned : 1; /* every group's size is known to be a multiple of the sequence's `row_step` */
} route;

/* Whether the route makes sense for the product, and gives its result. */
bool route_serves(route way, const product *whole);

enum { SCALES_IN_VECTOR = 4 };

/* How a matrix reaches the call. */
typedef enum {
    AS_IT_IS,
    REPEATED /* only pointers to it are made */,
    COPIED,
    TRANSPOSED,
    DEQUANTISED
} staging;

typedef struct {
    product whole;
    product core; /* what is left for the vendor; its c is its d unless it can read C apart */
    staging a, b, a_scale, b_scale;
    bool packs_b;
    /* Where the call scales the rows of groups, each group's scales are cut out, into `cut_scales`. The call
     * takes a multiple of `row_step` rows; if a group has another number, the pass over D needs its
     * `sources`. */
    float *cut_scales;
    row_window *windows;
    bool cuts_scales, maps_rows;
    int64_t row_step;
    output_plan output;
} sequence;

sequence sequence_plan(const product *given, route way, arena *memory);

/* Appends the passes, such as "; copies A; a pass over D". */
void sequence_describe(const sequence *steps, char *notes, size_t size);

#endif
