/* Experiments on what a result depends on besides its inputs. All launch the kernel again. */
#ifndef RIDGELINE_CHECK_DIAGNOSE_STATE_H
#define RIDGELINE_CHECK_DIAGNOSE_STATE_H

#include "check/diagnose/evidence.h"

/* The result changes from launch to launch, or with whether the stream is still busy. */
bool blame_variation(const evidence *from, cause *found);

/* The result comes from an old copy of an input, or is an old result. */
bool blame_stale_inputs(const evidence *from, cause *found);

bool blame_stale_offsets(const evidence *from, cause *found);

#endif
