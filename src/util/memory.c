#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

#include "util/failure.h"

__attribute__((weak)) void memory_ran_out(void) {
    notice("out of host memory");
    exit(EXIT_ENVIRONMENT);
}

void *allocated(void *memory) {
    if (!memory)
        memory_ran_out();
    return memory;
}

void *allocate_zeroed(size_t count, size_t size) {
    return allocated(calloc(count ? count : 1, size ? size : 1));
}

void *reallocate(void *memory, size_t count, size_t size) {
    return allocated(reallocarray(memory, count ? count : 1, size ? size : 1));
}

void *array_extend(void *array, size_t count, size_t size) {
    /* The capacity is implied: the next power of two. */
    if ((count & (count - 1)) == 0)
        array = reallocate(array, count ? 2 * count : 1, size);
    memset((char *)array + count * size, 0, size);
    return array;
}
