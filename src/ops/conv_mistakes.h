/* The likely errors in a sliding window. */
#ifndef RIDGELINE_OPS_CONV_MISTAKES_H
#define RIDGELINE_OPS_CONV_MISTAKES_H

#include "ops/formula.h"

/* An operation's `mistake`. */
const char *conv_mistake(int index, formula *altered);

#endif
