/* A printed program's tensors, and the reference that checks its result. */
#ifndef RIDGELINE_CODE_OPERANDS_H
#define RIDGELINE_CODE_OPERANDS_H

#include "baselines/product.h"
#include "code/template.h"

/* Each sets TENSORS, TENSOR_LIST, REFERENCE and what else the head and the tail of a program need to know of
 * the computation. With `in_place`, C is what D holds before the call. */
void operands_of_product(variables *all, const product *of, bool in_place);
void operands_of_b2b(variables *all, const product halves[2], bool in_place[2]);
void operands_of_conv(variables *all, const rl_problem *problem, bool in_place);

/* For a grouped product, before its operands. */
void operands_add_offsets(variables *all, const rl_grouped *grouped);

/* The expression for the pointers to a tensor's batch items, which may be NULL; "" if there is no such
 * tensor. */
const char *operands_items(const variables *all, const char *tensor);

/* In C's syntax, and exact. It lasts for a few more calls. */
const char *float_literal(float value);

#endif
