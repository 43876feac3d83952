/* The part of a printed program that calls cuBLASLt. */
#ifndef RIDGELINE_CODE_CALL_CUBLASLT_H
#define RIDGELINE_CODE_CALL_CUBLASLT_H

#include "code/template.h"
#include "code/winner.h"

/* Fails if the stored name is none of cuBLASLt's for the case. */
bool call_cublaslt(variables *all, const winner *of, failure *why);

#endif
