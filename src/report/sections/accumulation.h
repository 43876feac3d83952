/* What do narrow and wide accumulators cost in time and in error as K grows? */
#ifndef RIDGELINE_REPORT_SECTIONS_ACCUMULATION_H
#define RIDGELINE_REPORT_SECTIONS_ACCUMULATION_H

#include "report/context.h"

/* Adds nothing unless some cases differ only in `acc`. */
void add_accumulation(report *self);

#endif
