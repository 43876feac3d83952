/* What do uneven groups cost against even ones? */
#ifndef RIDGELINE_REPORT_SECTIONS_UNEVEN_GROUPS_H
#define RIDGELINE_REPORT_SECTIONS_UNEVEN_GROUPS_H

#include "report/context.h"

/* Adds nothing unless some timed cases differ only in `spread` or `sizes`, and one of them is even. */
void add_uneven_groups(report *self);

#endif
