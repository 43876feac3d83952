/* Finds where a NaN in the result comes from, by taking the poison out of one place after another. */
#ifndef RIDGELINE_CHECK_DIAGNOSE_POISON_H
#define RIDGELINE_CHECK_DIAGNOSE_POISON_H

#include "check/diagnose/evidence.h"

/* All but blame_overflow launch the kernel again. */

bool blame_unwritten(const evidence *from, cause *found);

/* D, an unused C, or the scratch. */
bool blame_poisoned_buffers(const evidence *from, cause *found);

/* Sets `cleaned` to inputs without the guard bands' poison, on which more may be found. */
bool blame_reads_outside(const evidence *from, reference *cleaned, cause *found);

bool blame_overflow(const evidence *from, cause *found);

/* The same as blame_reads_outside for integers, among which there is no NaN. */
bool blame_stray_integers(const evidence *from, cause *found);

#endif
