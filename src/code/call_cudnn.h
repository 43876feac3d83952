/* The part of a printed program that calls cuDNN. */
#ifndef RIDGELINE_CODE_CALL_CUDNN_H
#define RIDGELINE_CODE_CALL_CUDNN_H

#include "code/template.h"
#include "code/winner.h"

/* Fails if the stored name is none of cuDNN's for the case. */
bool call_cudnn(variables *all, const winner *of, failure *why);

#endif
