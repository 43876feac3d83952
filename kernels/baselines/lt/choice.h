/* All that decides how cuBLASLt computes a case, and the name that holds it. It needs no header of CUDA's. */
#ifndef RIDGELINE_BASELINES_LT_CHOICE_H
#define RIDGELINE_BASELINES_LT_CHOICE_H

#include "baselines/sequence.h"

/* In the order of a name. */
typedef enum {
    LT_ID,
    LT_TILE,
    LT_STAGES,
    LT_CLUSTER,
    LT_INNER_SHAPE,
    LT_SWIZZLE,
    LT_OPTION,
    LT_SPLIT,
    LT_REDUCTION,
    LT_SETTING_COUNT,
} lt_setting;

typedef struct {
    int32_t of[LT_SETTING_COUNT];
} lt_settings;

enum { LT_MOST_STREAMS = 64 };

/* That a call may use. A single one gets more than the usual 32 MiB, so that memory never rules out a split.
 */
static inline size_t lt_most_workspace(int streams) {
    return (size_t)(streams == 0 ? 128 : streams == 1 ? 32 : 4) << 20;
}

/* For one product. */
typedef struct {
    route way;
    lt_settings settings;
    bool
        asks_heuristic; /* each of several calls takes the heuristic's first pick, and `settings` is unused */
    int streams;        /* that several calls are spread over; 0 for a single call */
    size_t workspace_bytes; /* of a single call; no part of the name */
} lt_choice;

typedef struct {
    lt_choice parts[MOST_PRODUCTS];
    int count;
} lt_choices;

/* Such as "acc32-a66t23s35c3". False if it does not fit. */
bool lt_write_name(const lt_choices *chosen, char *name, size_t size);

/* False unless lt_write_name gives just this name. */
bool lt_read_name(const char *name, lt_choices *chosen);

#endif
