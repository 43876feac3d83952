/* Mistakes in where the scales are read. */
#ifndef RIDGELINE_CHECK_DIAGNOSE_SCALE_FIT_H
#define RIDGELINE_CHECK_DIAGNOSE_SCALE_FIT_H

#include "check/diagnose/evidence.h"

bool blame_scales(const evidence *from, cause *found);

#endif
