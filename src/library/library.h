/* A card and the families that are built for it. */
#ifndef RIDGELINE_LIBRARY_LIBRARY_H
#define RIDGELINE_LIBRARY_LIBRARY_H

#include "library/entry.h"
#include "library/winners.h"

struct rl_library {
    rl_device card;
    char *folder; /* of the families */
    winner_list winners;
};

/* The newest first, and last the yardstick that runs any b2b as two GEMMs. Ends with NULL. */
extern const char *const family_names[];

/* The plug-in that the harness measures. It stays loaded. */
const rl_kernel *library_family(const rl_library *library, const char *name, failure *why);

#endif
