/* Mistakes in where the groups of a grouped GEMM begin and end. */
#ifndef RIDGELINE_CHECK_DIAGNOSE_GROUP_FIT_H
#define RIDGELINE_CHECK_DIAGNOSE_GROUP_FIT_H

#include "check/diagnose/evidence.h"

bool blame_groups(const evidence *from, cause *found);

/* Whether there are such outputs, and all belong to groups with nothing to sum. */
bool lie_in_empty_groups(const evidence *from, const specimen_list *outputs);

#endif
