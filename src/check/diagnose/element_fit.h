/* Mistakes in what the bits of a narrow element stand for. */
#ifndef RIDGELINE_CHECK_DIAGNOSE_ELEMENT_FIT_H
#define RIDGELINE_CHECK_DIAGNOSE_ELEMENT_FIT_H

#include "check/diagnose/evidence.h"

bool blame_elements(const evidence *from, cause *found);

#endif
