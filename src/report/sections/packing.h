/* What does the untimed pack step cost? */
#ifndef RIDGELINE_REPORT_SECTIONS_PACKING_H
#define RIDGELINE_REPORT_SECTIONS_PACKING_H

#include "report/context.h"

/* Adds nothing unless a timed kernel packs B. */
void add_packing(report *self);

#endif
