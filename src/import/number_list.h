/* Sizes and strides as other programs print them: [4,3] or (4, 3). */
#ifndef RIDGELINE_IMPORT_NUMBER_LIST_H
#define RIDGELINE_IMPORT_NUMBER_LIST_H

#include <stdint.h>

enum { NUMBER_LIST_LONGEST = 6 };

typedef struct {
    int count;
    int64_t at[NUMBER_LIST_LONGEST]; /* 0 past the end */
} number_list;

/* Stops at the first thing that is no whole number. */
number_list numbers_in(const char *text);

/* A size too large for a case stays too large, without overflowing. */
static inline int64_t times(int64_t a, int64_t b) {
    int64_t product = 0;
    return __builtin_mul_overflow(a, b, &product) || product > INT64_MAX / 4 ? INT64_MAX / 4 : product;
}

#endif
