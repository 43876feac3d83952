/* What do int4 weights gain over 16-bit ones? */
#ifndef RIDGELINE_REPORT_SECTIONS_INT4_H
#define RIDGELINE_REPORT_SECTIONS_INT4_H

#include "report/context.h"

/* Adds nothing unless a case with b_type=i4 was timed beside a 16-bit GEMM. */
void add_int4(report *self);

#endif
