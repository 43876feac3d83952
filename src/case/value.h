/* The text of one key's value. */
#ifndef RIDGELINE_CASE_VALUE_H
#define RIDGELINE_CASE_VALUE_H

#include "ops/key.h"
#include "ops/size_list.h"
#include "util/failure.h"

enum { VALUE_TEXT_SIZE = SIZE_LIST_TEXT_SIZE };

/* `key` is the name as it was written, for the message. */
bool value_parse(const key_row *row, const char *key, const char *text, double *value, failure *why);
void value_format(const key_row *row, double value, char text[VALUE_TEXT_SIZE]);

#endif
