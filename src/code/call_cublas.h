/* The part of a printed program that calls cuBLAS. */
#ifndef RIDGELINE_CODE_CALL_CUBLAS_H
#define RIDGELINE_CODE_CALL_CUBLAS_H

#include "code/template.h"
#include "code/winner.h"

/* Fails if the stored name is none of cuBLAS's for the case. */
bool call_cublas(variables *all, const winner *of, failure *why);

#endif
