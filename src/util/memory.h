/* Host allocation. Running out ends the process with EXIT_ENVIRONMENT, so callers never see NULL. */
#ifndef RIDGELINE_UTIL_MEMORY_H
#define RIDGELINE_UTIL_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The callable library replaces it. */
__attribute__((noreturn)) void memory_ran_out(void);

/* Passes on what a function of the C library allocated. */
__attribute__((returns_nonnull)) void *allocated(void *memory);

__attribute__((returns_nonnull)) void *allocate_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *reallocate(void *memory, size_t count, size_t size);

/* Makes room for element `count` of an array that only ever grew through this function, and zeroes it. */
__attribute__((returns_nonnull)) void *array_extend(void *array, size_t count, size_t size);

/* Adds a zeroed element and yields its address. */
#define ARRAY_PUSH(array, count)                                                                             \
    ((array) = array_extend(array, count, sizeof(__typeof__(*(array)))), &(array)[(count)++])

#endif
