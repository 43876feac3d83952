/* Each sets CALL, HEADER and LIBRARIES for one kind of winner, its operands, and LEFT_OUT if the stored time
 * covers more than the call. A vendor's fails if the stored name is none of its own. */
#ifndef RIDGELINE_CODE_CALLERS_H
#define RIDGELINE_CODE_CALLERS_H

#include "code/template.h"
#include "code/winner.h"

bool call_cublas(variables *all, const winner *of, failure *why);
bool call_cublaslt(variables *all, const winner *of, failure *why);
bool call_cudnn(variables *all, const winner *of, failure *why);
void call_library(variables *all, const winner *of);

#endif
