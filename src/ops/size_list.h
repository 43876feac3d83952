/* The lists of `sizes=48+0+72`. A problem has no room for one, so it holds an id that depends on the list
 * alone, and each process keeps the lists that it has read. */
#ifndef RIDGELINE_OPS_SIZE_LIST_H
#define RIDGELINE_OPS_SIZE_LIST_H

#include <stdint.h>

#include "util/failure.h"

enum { SIZE_LIST_TEXT_SIZE = 2048 };

typedef struct {
    int64_t id; /* above 0 */
    int64_t count, total;
    int32_t *sizes;
    char *text; /* canonical */
} size_list;

bool size_list_read(const char *text, int64_t *id, failure *why);

/* Of an id that size_list_read has given in this process. It lasts as long as the process. */
const size_list *size_list_of(int64_t id);

#endif
