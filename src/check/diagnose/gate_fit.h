/* Mistakes in the two sums of a gate, and in how they are rounded. */
#ifndef RIDGELINE_CHECK_DIAGNOSE_GATE_FIT_H
#define RIDGELINE_CHECK_DIAGNOSE_GATE_FIT_H

#include "check/diagnose/evidence.h"

bool blame_gate(const evidence *from, cause *found);

#endif
