/* The part of a printed program that calls one of Ridgeline's families, through libridgeline. */
#ifndef RIDGELINE_CODE_CALL_LIBRARY_H
#define RIDGELINE_CODE_CALL_LIBRARY_H

#include "code/template.h"
#include "code/winner.h"

void call_library(variables *all, const winner *of);

#endif
