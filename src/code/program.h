/* A C program that calls a stored winner, checks it and times it. */
#ifndef RIDGELINE_CODE_PROGRAM_H
#define RIDGELINE_CODE_PROGRAM_H

#include <stdio.h>

#include "code/winner.h"

bool program_print(const winner *of, FILE *out, failure *why);

#endif
